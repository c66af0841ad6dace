package store

import (
	"strings"
	"testing"

	"fairlead/queues"
)

func TestSnapshotsKeepEveryAllocationElementThatIsRead(t *testing.T) {
	for prefix, elements := range map[string]string{"root.a.": queueElements, "": topElements} {
		for element := range strings.FieldsSeq(elements) {
			if !queues.IsKnownKey(prefix + element) {
				t.Errorf("%s is not among the known keys", prefix+element)
			}
		}
	}
}
