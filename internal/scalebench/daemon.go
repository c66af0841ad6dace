package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	// warmCycles are left out, as are cycles that write and the one after, in which the mock prepares new replies.
	warmCycles = 2
	maxCycles  = 60
	clockTick  = 10 * time.Millisecond
)

// daemon is a running fairlead, followed through its log.
type daemon struct {
	*exec.Cmd
	log *json.Decoder
	url string
}

// daemon times a cycle from its first request to the log's line about its plan, which follows the saving of state.
func (s *site) daemon(args []string) error {
	name := strings.TrimSuffix(strings.Join(args, " "), " 0")
	if !s.rows.MatchString(name) {
		return nil
	}
	d := &daemon{Cmd: s.fairlead(s.binary, slices.Concat(s.flags, args, []string{"--interval", "2s", "--log-level", "debug", "--log-format", "json"})...)}
	log, err := d.StderrPipe()
	if err != nil {
		return err
	}
	s.rm.take(time.Now())
	if err := d.Start(); err != nil {
		return err
	}
	defer func() { _, _ = d.Process.Kill(), d.Wait() }() // Killing it leaves the steering in place.
	d.log = json.NewDecoder(log)
	samples, err := s.steadyCycles(d)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	s.report(s.name, name, samples...)
	if s.thorough && d.url != "" && slices.Contains(args, "--apply") {
		return s.endpoints(d)
	}
	return nil
}

func (s *site) steadyCycles(d *daemon) (samples []sample, err error) {
	var last sample
	for cycle, skip, start := 0, warmCycles, time.Now(); s.wantsMore(samples, start); cycle++ {
		if cycle == maxCycles {
			return nil, errors.New("the daemon keeps writing")
		}
		planned, err := d.awaitPlan()
		if err != nil {
			return nil, err
		}
		now, err := d.usage()
		if err != nil {
			return nil, err
		}
		switch asked := s.rm.take(planned); {
		case asked.write:
			skip = warmCycles
		case skip > 0:
			skip--
		default:
			samples = append(samples, sample{planned.Sub(asked.time), now.cpu - last.cpu, now.peakKiB, asked.bytes})
		}
		last = now
	}
	return samples, nil
}

func (d *daemon) awaitPlan() (time.Time, error) {
	for {
		var line struct {
			Time    time.Time `json:"@timestamp"`
			Level   string    `json:"@level"`
			Message string    `json:"@message"`
			URL     string    `json:"url"`
			Error   string    `json:"error"`
		}
		switch err := d.log.Decode(&line); {
		case err != nil:
			return time.Time{}, fmt.Errorf("reading the log: %w", err)
		case line.Level == "error":
			return time.Time{}, fmt.Errorf("%s: %s", line.Message, line.Error)
		case line.Message == "listening":
			d.url = line.URL
		case line.Message == "planned":
			return line.Time, nil
		}
	}
}

// usage is the processor time and the peak memory since the daemon started.
func (d *daemon) usage() (s sample, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.Process.Pid))
	if err != nil {
		return s, err
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.Process.Pid))
	if err != nil {
		return s, err
	}
	const userField = 13
	_, peak, _ := bytes.Cut(status, []byte("VmHWM:"))
	var user, system int64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userField:userField+2], " ")+string(peak), &user, &system, &s.peakKiB)
	s.cpu = time.Duration(user+system) * clockTick
	return s, err
}

// endpoints asks for everything once after each cycle, since the daemon keeps its answers until the next.
func (s *site) endpoints(d *daemon) error {
	paths := []string{"/", "/healthz", "/readyz", "/metrics"}
	for name := range strings.FieldsSeq("summary queues hints explain?subject=q1 timeline nodes plan policies history history/1 schedule") {
		paths = append(paths, "/api/v1/"+name)
	}
	samples := map[string][]sample{}
	for range s.runs {
		if _, err := d.awaitPlan(); err != nil {
			return err
		}
		for _, path := range paths {
			taken, err := s.get(d, path)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			samples[path] = append(samples[path], taken)
		}
	}
	for _, path := range paths {
		s.report(s.name, "run --apply --listen: GET "+path, samples[path]...)
	}
	return nil
}

func (s *site) get(d *daemon, path string) (sample, error) {
	start := time.Now()
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, d.url+path, nil)
	if err != nil {
		return sample{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return sample{}, err
	}
	defer response.Body.Close()
	length, err := io.Copy(io.Discard, response.Body)
	if wall := time.Since(start); err == nil && response.StatusCode == http.StatusOK {
		used, err := d.usage()
		return sample{wall: wall, peakKiB: used.peakKiB, replies: int(length)}, err
	}
	return sample{}, errors.Join(errors.New(response.Status), err)
}
