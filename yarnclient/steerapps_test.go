package yarnclient

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestFinishedAppsKeepsOnlyTagsForFairlead(t *testing.T) {
	var asked string
	rm := newFakeRM(t, true, func(w http.ResponseWriter, r *http.Request) {
		asked = r.URL.Query().Get("finishedTimeBegin")
		fmt.Fprint(w, `{"apps":{"app":[
			{"user":"bob","queue":"a","applicationTags":"oozie-1","startedTime":1000,"finishedTime":9000},
			{"user":"ann","queue":"a","name":"load","applicationTags":"x,FairLead.job=w/j","progress":100.0,"startedTime":1000,"finishedTime":5000}]}}`)
	})
	got, next, err := clientOf(rm).FinishedApps(t.Context(), []Queue{{Path: "root.a", Leaf: true}}, time.UnixMilli(500))
	want := []FinishedApp{{
		Tagged: Tagged{Tags: []string{"fairlead.job=w/j"}, Name: "load", Launched: time.Unix(1, 0), Progress: 1},
		User:   "ann", Queue: "root.a", Finished: time.Unix(5, 0),
	}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" || asked != "501" || next.Unix() != 9 {
		t.Errorf("asked from %s, next from %s, %v\n%s", asked, next, err, diff)
	}
}

func TestMaySubmitNamesTheRightThatItNeeds(t *testing.T) {
	rm := newFakeRM(t, true, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no access", http.StatusForbidden) })
	if _, err := clientOf(rm).MaySubmit(t.Context(), "ann", "root.b"); err == nil || !strings.Contains(err.Error(), "acl_administer_queue") {
		t.Errorf("got %v", err)
	}
}

func TestMaySubmitAsksForXML(t *testing.T) {
	rm := newFakeRM(t, true, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "application/xml" {
			http.Error(w, "MessageBodyWriter not found", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintf(w, `<?xml version="1.0"?><rmQueueAclInfo><allowed>%t</allowed></rmQueueAclInfo>`, r.URL.Query().Get("user") == "ann")
	})
	for user, expected := range map[string]bool{"ann": true, "bob": false} {
		if allowed, err := clientOf(rm).MaySubmit(t.Context(), user, "root.b"); allowed != expected || err != nil {
			t.Errorf("%s: got %v, %v", user, allowed, err)
		}
	}
}
