package store

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"

	"fairlead/config/hadoop"
	"fairlead/queues"
)

// ReadFile reads a local capacity-scheduler.xml or allocation file, telling which it is by its content.
func ReadFile(path string) (queues.Scheduler, queues.Settings, error) {
	raw, _, err := readLocal(path)
	if err != nil {
		return "", nil, err
	}
	root, err := rootElement(path, raw)
	if err != nil {
		return "", nil, err
	}
	if root == "allocations" {
		a, err := parseAllocations(path, raw)
		if err != nil {
			return "", nil, err
		}
		return queues.Fair, a.settings, a.checkPlacement()
	}
	settings, err := capacityFile{}.parse(path, raw)
	if err != nil {
		return "", nil, err
	}
	for key := range settings {
		if !strings.HasPrefix(key, "$") {
			return queues.Capacity, settings, nil
		}
	}
	return "", nil, fmt.Errorf("%s is not a scheduler's file: its root element is <%s>, not <allocations>, and it has no %s* property",
		path, root, queues.CapacityPrefix)
}

func rootElement(path string, raw []byte) (name string, err error) {
	document, err := hadoop.NewDocument(path, raw)
	if err != nil {
		return "", err
	}
	found := errors.New("found")
	err = document.Walk(func(token xml.Token, _ hadoop.Span) error {
		if start, ok := token.(xml.StartElement); ok {
			name = start.Name.Local
			return found
		}
		return nil
	})
	if errors.Is(err, found) {
		return name, nil
	}
	return "", err
}
