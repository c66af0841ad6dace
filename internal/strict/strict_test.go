package strict

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type testFile struct {
	Name   string              `yaml:"name"`
	Queues map[string]testFile `yaml:"queues"`
	Items  []testFile          `yaml:"items"`
}

func TestKeysAreFoundByPath(t *testing.T) {
	const text = `queues:
  root.a: &shared
    name: one
  root.a.name:
    <<: *shared
    items: {name: }
items:
  - name: two
  - *shared
`
	var file testFile
	d, err := Decode("file", []byte(text), &file)
	if err != nil || d.Err() != nil {
		t.Fatal(err, d.Err())
	}
	for key, expected := range map[string]int{
		"queues.root.a": 2, "queues.root.a.name.name": 3, "queues.root.a.name.items[0].name": 6, "items[0].name": 8, "items[1]": 9,
		"name": 0, "queues.root": 0, "items[2]": 0, "items[0].queues": 0, "": 0,
	} {
		if got := d.Line(key); got != expected {
			t.Errorf("%s is on line %d, expected %d", key, got, expected)
		}
	}
	if d.Given("queues.root.a.name.items[0].name") || d.Given("name") || !d.Given("items[1].name") {
		t.Error("Given must be true only for a key with a value")
	}
	if d.Check(false, "items[0].queues", "missing"); !strings.Contains(d.Err().Error(), "file:8: items[0].queues: missing") {
		t.Errorf("got %v, expected the line of items[0]", d.Err())
	}
}

func countNodes(node *yaml.Node) int {
	count := 1
	for _, child := range node.Content {
		count += countNodes(child)
	}
	return count
}

// FuzzDecode also checks that countEntries bounds what the parser allocates.
func FuzzDecode(f *testing.F) {
	for _, text := range []string{
		"{a,b,c,d}", "[a: ,b: ,c: ,d: ]", "- - - - - a", "? \n? \n? \n? \n", "a:\nb:\nc:\nd:\n", "-\n-\n-\n-\n-", "[[[[[[]]]]]]",
		"items: &a [{items: *a}]", "&a {<<: [*a, *a]}", "&a {queues: {b: *a}}",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if d, err := (Format{MaxBytes: 1 << 20, MaxEntries: 1000}).Decode("file", text, new(testFile)); err == nil && d.root != nil && text[0] < 0xfe {
			if nodeCount, entryCount := countNodes(d.root), countEntries(text); nodeCount > 4*entryCount+1 {
				t.Errorf("%d nodes from %d entries", nodeCount, entryCount)
			}
		}
	})
}
