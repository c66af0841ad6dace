// Package recording stores what a daemon observes, for the simulator to replay.
//
// A recording is a series of gzip members, each one JSON line, so that it can be read with zcat and appended to
// after a crash. The first line that a daemon writes holds a whole snapshot; later ones hold only applications.
package recording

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
	"time"

	"github.com/gofrs/flock"

	"fairlead/internal/limit"
	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

const version = 1

// Prefix is how every line of a recording begins.
const Prefix = `{"recording":`

const (
	// maxFrame holds a snapshot of 470,000 applications and 125,000 nodes.
	maxFrame = 256 << 20
	// maxFileSize is where a Writer stops, so that a forgotten recording cannot fill the disk.
	maxFileSize = 4 << 30
	// maxContentSize bounds the decompressed text, which is read a frame at a time.
	maxContentSize = 256 << 30
)

// Frame is one observation. decodeFrame repeats its keys.
type Frame struct {
	Version int              `json:"recording"`
	Time    time.Time        `json:"time"`
	Apps    []yarnclient.App `json:"apps"`
	// Cluster is the rest of the snapshot, in the first frame after the daemon starts.
	Cluster *snapshot.Snapshot `json:"cluster,omitempty"`
}

// Writer appends to a recording.
type Writer struct {
	file          *os.File
	lock          *flock.Flock
	size, maxSize int64
	described     bool
}

// Open creates a recording, or continues one after dropping a later frame that a crash cut short.
func Open(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, lock: flock.New(path), maxSize: maxFileSize}
	if locked, err := w.lock.TryLock(); !locked {
		return nil, errors.Join(cmp.Or(err, fmt.Errorf("another fairlead is recording to %s; name another file", path)), w.Close())
	}
	if w.size, err = wholeFrames(file); err == nil {
		err = file.Truncate(w.size)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s is not a recording that can be continued (%w); name another file", path, err), w.Close())
	}
	return w, nil
}

// wholeFrames returns the length of the file up to the end of its last complete frame.
func wholeFrames(file *os.File) (size int64, err error) {
	buffered := bufio.NewReader(file)
	var member gzip.Reader
	for {
		if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
			return size, nil
		}
		err := skipFrame(&member, buffered)
		if size > 0 && errors.Is(err, io.ErrUnexpectedEOF) {
			return size, nil
		} else if err != nil {
			return 0, err
		}
		if size, err = file.Seek(0, io.SeekCurrent); err != nil {
			return 0, err
		}
		size -= int64(buffered.Buffered())
	}
}

func skipFrame(member *gzip.Reader, from *bufio.Reader) error {
	if err := member.Reset(from); err != nil {
		return err
	}
	member.Multistream(false)
	start := make([]byte, len(Prefix))
	if _, err := io.ReadFull(member, start); err != nil {
		return err
	}
	if string(start) != Prefix {
		return errors.New("it holds something else")
	}
	_, err := io.Copy(io.Discard, limit.Bytes(member, maxFrame))
	return err
}

// Add appends one observation. If it fails, the recording is as it was.
func (w *Writer) Add(snap *snapshot.Snapshot) error {
	if w.size >= w.maxSize {
		return fmt.Errorf("%s has reached the limit of %s; restart with another --record file", w.file.Name(), limit.FormatSize(w.maxSize))
	}
	frame := Frame{Version: version, Time: snap.Time, Apps: snap.Apps}
	if !w.described {
		cluster := *snap
		cluster.Apps, frame.Cluster = nil, &cluster
	}
	var buffer bytes.Buffer
	member := gzip.NewWriter(&buffer)
	if err := errors.Join(json.NewEncoder(member).Encode(frame), member.Close()); err != nil {
		return err
	}
	if _, err := w.file.WriteAt(buffer.Bytes(), w.size); err != nil {
		return errors.Join(err, w.file.Truncate(w.size))
	}
	w.size, w.described = w.size+int64(buffer.Len()), true
	return nil
}

// Close closes the file.
func (w *Writer) Close() error { return errors.Join(w.file.Close(), w.lock.Close()) }

// Read visits the frames of a recording that has been decompressed. A last frame that is still being written,
// or was cut short, is left out.
func Read(r io.Reader, visit func(Frame) error) error {
	limits := limit.JSON{MaxBytes: maxContentSize, MaxRecordBytes: maxFrame, MaxValues: snapshot.MaxValues, MaxItems: snapshot.MaxItems}
	decoder := json.NewDecoder(limits.NewReader(r))
	for count := 1; ; count++ {
		frame, err := decodeFrame(decoder)
		switch {
		case count > 1 && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
			return nil
		case err != nil:
			return fmt.Errorf("frame %d: %w", count, err)
		case frame.Version != version:
			return fmt.Errorf("the recording has version %d and this fairlead reads version %d; upgrade it", frame.Version, version)
		}
		if err := visit(frame); err != nil {
			return fmt.Errorf("frame %d: %w", count, err)
		}
	}
}

// decodeFrame takes one application at a time, so that the decoder never holds the text of a whole frame.
func decodeFrame(decoder *json.Decoder) (frame Frame, err error) {
	fields := map[any]any{"recording": &frame.Version, "time": &frame.Time, "cluster": &frame.Cluster}
	err = decodeEach(decoder, '{', func() error {
		switch key, err := decoder.Token(); {
		case err != nil:
			return err
		case key == "apps":
			return decodeEach(decoder, '[', func() error {
				frame.Apps = append(frame.Apps, yarnclient.App{})
				return decoder.Decode(&frame.Apps[len(frame.Apps)-1])
			})
		case fields[key] != nil:
			return decoder.Decode(fields[key])
		}
		return decoder.Decode(new(json.RawMessage))
	})
	return frame, err
}

// decodeEach calls decodeItem for each item of the next value, which is null or starts with bracket.
func decodeEach(decoder *json.Decoder, bracket json.Delim, decodeItem func() error) error {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return err
	}
	if token != bracket {
		return fmt.Errorf("expected %q, not %.40v", bracket, token)
	}
	for err == nil && decoder.More() {
		err = decodeItem()
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return err
}
