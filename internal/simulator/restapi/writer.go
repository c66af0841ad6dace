package restapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

const pieceSize = 1 << 20

// writer builds one reply about a snapshot.
type writer struct {
	bytes.Buffer
	// written holds what came before the buffer's content. Pieces spare a reply of gigabytes from being copied as it grows.
	written [][]byte
	*snapshot.Snapshot
	// others names the resources besides memory and vcores. Every amount lists them all, even at zero.
	others []string
	total  yarnclient.Resources
}

func newWriter(snap *snapshot.Snapshot) *writer {
	w := &writer{Snapshot: snap}
	for _, node := range snap.Nodes {
		w.total = w.total.Plus(node.Total)
	}
	w.others = slices.Sorted(maps.Keys(w.total.Other))
	return w
}

// put writes text, with the JSON of the next value in place of each @.
func (w *writer) put(text string, values ...any) {
	for _, value := range values {
		before, after, _ := strings.Cut(text, "@")
		w.WriteString(before)
		switch text = after; value := value.(type) {
		case yarnclient.Resources:
			w.resources(value)
		case func():
			value()
		default:
			encoded, _ := json.Marshal(value) // Only strings and finite numbers are given.
			w.Write(encoded)
		}
	}
	w.WriteString(text)
}

// each is a value for put: the array of what describe writes for each item.
func each[T any](w *writer, items []T, describe func(T)) func() {
	return func() {
		w.WriteByte('[')
		for i, item := range items {
			if i > 0 {
				w.WriteByte(',')
			}
			if describe(item); w.Len() > pieceSize {
				w.written = append(w.written, bytes.Clone(w.Bytes()))
				w.Reset()
			}
		}
		w.WriteByte(']')
	}
}

func (w *writer) resources(r yarnclient.Resources) {
	const row = `{"attributes":{},"maximumAllocation":9223372036854775807,"minimumAllocation":0,"name":%q,"resourceType":"COUNTABLE","units":%q,"value":%d}`
	fmt.Fprintf(w, `{"memory":%d,"vCores":%d,"resourceInformations":{"resourceInformation":[`+row+","+row,
		r.MemoryMB, r.VCores, yarnclient.Memory, "Mi", r.MemoryMB, yarnclient.VCores, "", r.VCores)
	for _, name := range w.others {
		fmt.Fprintf(w, ","+row, name, "", r.Other[name])
	}
	w.WriteString("]}}")
}

// usages is a value for put: the usage by partition of a queue, a user or an application.
func (w *writer) usages(rows []yarnclient.QueueUsage) func() {
	return func() {
		w.put(`{"resourceUsagesByPartition":@}`, each(w, rows, func(u yarnclient.QueueUsage) {
			w.put(`{"partitionName":@,"used":@,"reserved":@,"pending":@,"amUsed":@,"amLimit":@,"userAmLimit":@}`,
				u.Partition, u.Used.Plus(u.Reserved), u.Reserved, u.Pending, u.AMUsed, u.AMLimit, u.AMLimit)
		}))
	}
}
