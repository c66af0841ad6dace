package store_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/store"
	"fairlead/queues"
)

func TestRESTWriteEndsAppliedOrAsItWas(t *testing.T) {
	hangUp := func() { panic(http.ErrAbortHandler) }
	tests := map[string]struct {
		kind, version string
		onPut         func(f *fakeRM, w http.ResponseWriter, apply func())
		wantErr       string
		wantPuts      []int
	}{
		"a plain write is one batch": {wantPuts: []int{5}},
		"no answer, but applied":     {onPut: func(_ *fakeRM, _ http.ResponseWriter, apply func()) { apply(); hangUp() }, wantPuts: []int{5}},
		"no answer, and not applied": {onPut: func(*fakeRM, http.ResponseWriter, func()) { hangUp() }, wantErr: "as they were", wantPuts: []int{5, 0}},
		"200 and nothing stored":     {onPut: func(*fakeRM, http.ResponseWriter, func()) {}, wantErr: "reads back as", wantPuts: []int{5}},
		"stored but not running": {
			onPut:   func(f *fakeRM, _ http.ResponseWriter, apply func()) { apply(); f.running = halves() },
			wantErr: "runs root.a with capacity 50", wantPuts: []int{5, 5},
		},
		"3.3 refuses late and leaves the queues changed": {
			version: "3.3.6", wantErr: "refused the change", wantPuts: []int{5, 0},
			onPut: func(f *fakeRM, w http.ResponseWriter, apply func()) {
				apply()
				f.stored = halves()
				http.Error(w, "Failed to re-init queues", http.StatusBadRequest)
			},
		},
		"200 but not persisted": {
			onPut:   func(f *fakeRM, _ http.ResponseWriter, apply func()) { f.losesWrites = true; apply() },
			wantErr: "has not persisted it", wantPuts: []int{5, 5},
		},
		"no answer, applied but not persisted": {
			onPut: func(f *fakeRM, _ http.ResponseWriter, apply func()) {
				f.losesWrites = true
				apply()
				f.losesWrites = false
				hangUp()
			},
			wantErr: "as they were", wantPuts: []int{5, 0, 5},
		},
		"400 from persisting an applied update": {
			wantErr: "as they were", wantPuts: []int{5, 5},
			onPut: func(f *fakeRM, w http.ResponseWriter, apply func()) {
				f.losesWrites = true
				apply()
				http.Error(w, "No space left on device", http.StatusBadRequest)
			},
		},
		"the zk log is full": {
			kind: "zk", wantErr: "max-logs", wantPuts: []int{5},
			onPut: func(_ *fakeRM, w http.ResponseWriter, _ func()) {
				http.Error(w, "ConnectionLoss", http.StatusServiceUnavailable)
			},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			rm := newFakeRM(t, max(test.kind, "memory"), halves())
			if test.version != "" {
				rm.version = test.version
			}
			if test.onPut != nil {
				rm.onPut = func(w http.ResponseWriter, apply func()) { test.onPut(rm, w, apply) }
			}
			err := rm.open(store.Options{}).Write(t.Context(), seventyThirty(t))
			wantError(t, err, test.wantErr)
			want := halves()
			if err == nil {
				want = want.With(seventyThirty(t))
			}
			rm.mu.Lock()
			defer rm.mu.Unlock()
			if diff := cmp.Diff([]any{want, want, test.wantPuts, false}, []any{rm.stored, rm.running, rm.puts, errors.Is(err, store.ErrUnsettled)}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWriteRefusesBeforeSending(t *testing.T) {
	rm := newFakeRM(t, "memory", halves())
	s := rm.open(store.Options{})
	stale := []queues.Change{{Queue: "root.a", Property: "capacity", Old: "40", New: "70"}}
	if err := s.Write(t.Context(), stale); !errors.Is(err, store.ErrConflict) {
		t.Errorf("a stale change gave %v", err)
	}
	wantError(t, s.Write(t.Context(), []queues.Change{{Queue: "root.a", Property: "capacity", Old: "50", New: "70"}}), "adds up to 120")
	wantError(t, s.Validate(t.Context(), seventyThirty(t)), "")
	if len(rm.puts) > 0 {
		t.Errorf("sent updates of %v keys", rm.puts)
	}
}

func TestAnInterruptedWriteCanBeRepeated(t *testing.T) {
	rm := newFakeRM(t, "fs", halves().With(seventyThirty(t)))
	wantError(t, rm.open(store.Options{}).Write(t.Context(), seventyThirty(t)), "")
	if rm.persisted != 1 {
		t.Errorf("the values were in memory only, and %d updates were persisted", rm.persisted)
	}
}

func TestOutOfReachSettingsAreInferred(t *testing.T) {
	for kind, why := range map[string]string{"file": "--hadoop-conf", "memory": "only an administrator"} {
		rm := newFakeRM(t, kind, halves())
		rm.denied = true
		s := rm.open(store.Options{})
		settings, err := s.Read(t.Context())
		wantError(t, err, "")
		if settings["root.queues"] != "a,b" || settings["root.b.capacity"] != "50" || !strings.Contains(s.ReadOnly(t.Context()), why) || !s.IsInferred() {
			t.Errorf("%s: read %v, read-only because %q", kind, settings, s.ReadOnly(t.Context()))
		}
		if err := s.Write(t.Context(), seventyThirty(t)); !errors.Is(err, store.ErrReadOnly) {
			t.Errorf("%s: a write gave %v", kind, err)
		}
	}
}
