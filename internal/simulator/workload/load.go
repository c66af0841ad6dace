package workload

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fairlead/internal/limit"
	"fairlead/internal/simulator/recording"
	"fairlead/internal/snapshot"
	"fairlead/queues"
)

// loadGCPercent keeps the heap near the size of the jobs. At the default it would double what the limits allow.
const loadGCPercent = 30

// gcPercentLock makes each Load restore the process's own setting.
var gcPercentLock sync.Mutex

// Load reads any of the formats, which it tells apart by content, and makes the changes.
func Load(path string, changes WhatIf) (*Scenario, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	gcPercentLock.Lock()
	defer gcPercentLock.Unlock()
	defer debug.SetGCPercent(debug.SetGCPercent(loadGCPercent))
	return Read(filepath.Base(path), file, changes)
}

// Read is Load for an open file.
func Read(name string, file io.Reader, changes WhatIf) (*Scenario, error) {
	s := &Scenario{Name: name}
	s.Cluster.Scheduler = queues.Scheduler(strings.ToLower(changes.Scheduler))
	if err := s.read(file); err != nil {
		return nil, fmt.Errorf("%s: %w", strings.TrimSpace(name+" "+parenthesised(s.Kind)), err)
	}
	if len(s.leaves) == 0 {
		return nil, fmt.Errorf("%s (%s) has no work to simulate", name, s.Kind)
	}
	for _, path := range s.leaves {
		if strings.ContainsFunc(path, func(r rune) bool { return r == ',' || r < ' ' }) || strings.Contains(path+".", "..") {
			return nil, fmt.Errorf("%s: %q cannot name a queue: it has a comma, a control character or an empty part", name, path)
		}
	}
	return s, s.alter(changes)
}

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

// plainText undoes gzip, and UTF-16 or a byte order mark.
func plainText(file io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(file)
	file = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if file, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop))), nil
}

// input is the text of a file, of which the head has been read ahead.
type input struct {
	// Reader starts at the beginning of the head.
	io.Reader
	head []byte
}

func readHead(text io.Reader) (input, error) {
	text = limit.Bytes(text, maxFileSize)
	data, err := io.ReadAll(io.LimitReader(text, maxHeadSize+1))
	switch {
	case err != nil:
		return input{}, err
	case len(data) <= maxHeadSize && len(bytes.TrimSpace(data)) == 0:
		return input{}, errors.New("it is empty")
	case bytes.IndexByte(head(data), 0) >= 0:
		return input{}, errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark; save it as UTF-8")
	}
	return input{io.MultiReader(bytes.NewReader(data), text), data}, nil
}

func (s *Scenario) read(file io.Reader) error {
	text, err := plainText(file)
	if err != nil {
		return err
	}
	if start, _ := text.Peek(len(recording.Prefix)); string(start) == recording.Prefix {
		s.Kind = "recording"
		return s.readRecording(text)
	}
	in, err := readHead(text)
	if err != nil {
		return err
	}
	var read func(*Scenario, input) error
	if s.Kind, read = detect(in.head); read != nil {
		return read(s, in)
	}
	const unknown = "this is not a scenario, problem, snapshot or recording, nor an SLS, Rumen, SWIM or Alibaba trace"
	if len(in.head) > maxHeadSize {
		return fmt.Errorf("%s, as far as the limit of %s on a scenario or problem", unknown, limit.FormatSize(maxHeadSize))
	}
	return errors.New(unknown + "; see fairlead simulate --help")
}

// maxKeys is how many keys are looked at to tell a format.
const maxKeys = 1000

var (
	topLevelKey = regexp.MustCompile(`(?m)(?:^|\r)["']?(\w+)["']?[ \t]*:`)
	jsonKey     = regexp.MustCompile(`([\w.]+)["']?\s*:`)
)

// keysOf lists the keys of the first JSON object, or the top-level ones of YAML. In broken JSON or flow YAML it lists
// the first few at any depth, so that the right reader can say what is wrong.
func keysOf(data []byte) (keys []string) {
	pattern := topLevelKey
	if start := bytes.TrimLeft(data, "[ \t\r\n"); bytes.HasPrefix(start, []byte("{")) {
		if keys, err := listJSONKeys(start); err == nil || len(data) > maxHeadSize && errors.Is(err, io.ErrUnexpectedEOF) {
			return keys
		}
		pattern = jsonKey
	}
	for _, match := range pattern.FindAllSubmatch(data, maxKeys) {
		keys = append(keys, string(match[1]))
	}
	return keys
}

// listJSONKeys returns the keys of the object that data starts with, up to any error.
func listJSONKeys(data []byte) (keys []string, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err = decoder.Token()
	for err == nil && decoder.More() && len(keys) < maxKeys {
		var key json.Token
		if key, err = decoder.Token(); err == nil {
			keys, err = append(keys, fmt.Sprint(key)), decoder.Decode(new(json.RawMessage))
		}
	}
	return keys, err
}

func detect(data []byte) (kind string, read func(*Scenario, input) error) {
	keys, header := keysOf(data), bytes.ReplaceAll(bytes.ToLower(head(data)), []byte(" "), []byte("_"))
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(wanted, strings.ToLower(key)) })
	}
	switch {
	case has("jobid"):
		return "Rumen trace", (*Scenario).readRumen
	case has("job.tasks", "job.start.ms", "num.nodes"):
		return "SLS trace", (*Scenario).readSLS
	case has("workloads"):
		return "SLS workload", (*Scenario).readSynth
	case has("recording"):
		return "recording", func(s *Scenario, in input) error { return s.readRecording(in) }
	case has("fairlead_snapshot", "info", "site", "apps"):
		return "snapshot", (*Scenario).readSnapshot
	case has("jobs"):
		return "scenario", (*Scenario).readScenario
	case bytes.Contains(header, []byte("creation_time")):
		return "Alibaba GPU trace", (*Scenario).readAlibabaPods
	case has("rack") || bytes.Contains(header, []byte("cpu_milli")) && !bytes.Contains(header, []byte("num_gpu")):
		return "list of nodes", func(*Scenario, input) error {
			return errors.New("it has no work to simulate; name a trace, and give this file to --nodes")
		}
	case bytes.Contains(header, []byte("cpu_milli")):
		return "Alibaba GPU trace", (*Scenario).readAlibabaPods
	case has("nodes", "queues"):
		return "problem", (*Scenario).readProblem
	case isSWIM(data):
		return "SWIM trace", (*Scenario).readSWIM
	}
	return "", nil
}

func (s *Scenario) readSnapshot(in input) error {
	snap, err := snapshot.Read(in)
	if err != nil {
		return err
	}
	return s.fromSnapshot(snap)
}

func (s *Scenario) scheduler() queues.Scheduler { return cmp.Or(s.Cluster.Scheduler, queues.Capacity) }
