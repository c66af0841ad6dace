package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fairlead/internal/testbed"
)

// stillDraining is the exit code of a release that has done all it can for now.
const stillDraining = 3

// sample is one command, one cycle or one request.
type sample struct {
	wall, cpu time.Duration
	peakKiB   int
	// replies is the bytes read from the ResourceManager, or from the endpoint.
	replies int
}

func (b *bench) fairlead(binary string, args ...string) *exec.Cmd {
	return testbed.Fairlead(b.ctx, binary, b.dir, args...)
}

// once runs a command under GNU time, because a child's own peak memory starts at that of this large process.
func (b *bench) once(args ...string) (s sample, err error) {
	peakFile := filepath.Join(b.dir, "peak")
	cmd := b.fairlead("time", append([]string{"-q", "-f", "%M", "-o", peakFile, b.binary}, args...)...)
	var log bytes.Buffer
	cmd.Stderr = &log
	start := time.Now()
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != stillDraining {
		return s, fmt.Errorf("fairlead %s: %w\n%s", strings.Join(args, " "), err, &log)
	}
	s.wall, s.cpu = time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	peak, err := os.ReadFile(peakFile)
	if err == nil {
		_, err = fmt.Sscan(string(peak), &s.peakKiB)
	}
	return s, err
}

// repeat prints a row for several samples. One more is taken first, while replies are being prepared.
func (b *bench) repeat(input, name string, take func() (sample, error)) error {
	if !b.rows.MatchString(name) {
		return nil
	}
	if _, err := take(); err != nil {
		return err
	}
	var samples []sample
	for start := time.Now(); b.wantsMore(samples, start); {
		next, err := take()
		if err != nil {
			return err
		}
		samples = append(samples, next)
	}
	b.report(input, name, samples...)
	return nil
}

// wantsMore settles for three samples of anything slow.
func (b *bench) wantsMore(samples []sample, start time.Time) bool {
	return len(samples) < b.runs && (len(samples) < 3 || time.Since(start) < 15*time.Second)
}

func (b *bench) report(input, name string, samples ...sample) {
	if !b.rows.MatchString(name) {
		return
	}
	var walls, cpus []time.Duration
	var peakKiB, replies int
	for _, s := range samples {
		walls, cpus = append(walls, s.wall), append(cpus, s.cpu)
		peakKiB, replies = max(peakKiB, s.peakKiB), max(replies, s.replies)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	middle := len(samples) / 2
	fmt.Printf("| %s | `%s` | %s | %s to %s | %s | %s | %s |\n", input, name, seconds(walls[middle]), seconds(walls[0]), seconds(walls[len(walls)-1]),
		seconds(cpus[middle]), amount(float64(peakKiB)/1024, "MiB"), volume(replies))
}

func seconds(d time.Duration) string {
	if d < 100*time.Millisecond {
		return amount(1000*d.Seconds(), "ms")
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func volume(length int) string {
	if length < 1e6 {
		return amount(math.Ceil(float64(length)/1e3), "kB")
	}
	return amount(float64(length)/1e6, "MB")
}

// amount leaves blank what was not measured.
func amount(value float64, unit string) string {
	switch {
	case value == 0:
		return ""
	case value < 10:
		return fmt.Sprintf("%.2g %s", value, unit)
	}
	return fmt.Sprintf("%.0f %s", value, unit)
}
