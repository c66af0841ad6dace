package testbed

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// signalWriter reports each write, which takeTurn makes once it has to wait.
type signalWriter chan struct{}

func (w signalWriter) Write(text []byte) (int, error) {
	w <- struct{}{}
	return len(text), nil
}

func TestTurnsComeInOrderOfArrival(t *testing.T) {
	const waiters = 3
	dir := t.TempDir()
	endFirst, err := takeTurn(t.Context(), dir, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan int)
	for i := range waiters {
		waiting := make(signalWriter, waiters)
		go func() {
			end, err := takeTurn(t.Context(), dir, waiting)
			if err != nil {
				t.Error(err)
				return
			}
			served <- i
			end()
		}()
		<-waiting
	}
	endFirst()
	for want := range waiters {
		if got := <-served; got != want {
			t.Errorf("turn %d went to caller %d", want, got)
		}
	}
}

func TestGivingUpDoesNotEndAnotherTurn(t *testing.T) {
	dir := t.TempDir()
	end, err := takeTurn(t.Context(), dir, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer end()
	for range 2 {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := takeTurn(ctx, dir, io.Discard)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v, want to wait until the deadline", err)
		}
	}
}

func TestMissingToolsAreNamed(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for _, want := range []string{"java is not on the PATH: install a JDK", "mvn is not on the PATH: install Apache Maven"} {
		if _, err := Start(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if err := os.WriteFile(filepath.Join(bin, "java"), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

func TestADaemonThatExitsIsReportedWithItsLog(t *testing.T) {
	c := layOut(t.TempDir(), nil, Options{}.withDefaults())
	if err := c.writeConfiguration(); err != nil {
		t.Fatal(err)
	}
	err := c.startDaemon(t.Context(), "rm", []string{"echo", "address in use"}, func(context.Context) bool { return false })
	c.processes[0].kill()
	if err == nil || !strings.Contains(err.Error(), "rm exited") || !strings.Contains(err.Error(), "address in use") {
		t.Errorf("got %v", err)
	}
}

func TestNestedWeightsBecomePercentages(t *testing.T) {
	got := capacityProperties([]Queue{{Path: "a.x", Weight: 4}, {Path: "a.y"}, {Path: "a", Weight: 3}, {Path: "b"}})
	for key, want := range map[string]string{
		"root.queues": "a,b", "root.a.queues": "x,y",
		"root.a.capacity": "75", "root.b.capacity": "25", "root.a.x.capacity": "80", "root.a.y.capacity": "20",
	} {
		if got[CapacityPrefix+key] != want {
			t.Errorf("%s is %q, want %q", key, got[CapacityPrefix+key], want)
		}
	}
}

func TestUsageSinceSumsAQueuesApplications(t *testing.T) {
	app := func(containerSeconds float64) AppUsage {
		return AppUsage{Queue: "a", ContainerSeconds: containerSeconds, ResourceSeconds: map[string]float64{VCores: 2 * containerSeconds}}
	}
	earlier := Usage{Seconds: 4, Apps: []AppUsage{app(8)}}
	later := Usage{Seconds: 12, Apps: []AppUsage{app(32), app(16)}}
	got := later.Since(earlier)["a"]
	if diff := cmp.Diff(Held{Containers: 5, Resources: map[string]float64{VCores: 10}}, got); diff != "" {
		t.Error(diff)
	}
	if share := got.DominantShare(Nodes{Count: 5, Size: Size{VCores: 8, MemoryMB: 1024}}); share != 0.25 {
		t.Errorf("the dominant share is %v, want 0.25", share)
	}
}
