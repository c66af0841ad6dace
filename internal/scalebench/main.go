// Command scalebench times fairlead's commands and endpoints, through the binary, on small and large input.
// It is itself the ResourceManager, so that serving costs the measured process nothing. It needs GNU time.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"
)

// bench is one run of the program.
type bench struct {
	ctx    context.Context
	binary string
	// dir holds the inputs and the state folders.
	dir    string
	runs   int
	inputs *regexp.Regexp
	rows   *regexp.Regexp
	hold   bool
}

func main() {
	b := &bench{}
	flag.StringVar(&b.binary, "binary", "bin/fairlead", "the `program` to measure")
	flag.IntVar(&b.runs, "runs", 5, "`number` of times that each figure is taken; three will do for a slow one")
	flag.BoolVar(&b.hold, "hold", false, "keep serving the first cluster once it is measured, for a profiler")
	inputs := flag.String("inputs", "", "only inputs that match this `pattern`: "+inputNames())
	rows := flag.String("rows", "", "only commands that match this `pattern`")
	flag.Parse()
	if err := b.run(*inputs, *rows); err != nil {
		fmt.Fprintln(os.Stderr, "scalebench:", err)
		os.Exit(1)
	}
}

func inputNames() (names string) {
	for _, size := range sizes() {
		names += size.name + ", "
	}
	return names + "files"
}

func (b *bench) run(inputs, rows string) (err error) {
	if b.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if b.inputs, err = regexp.Compile("^(" + inputs + ")"); err != nil {
		return err
	}
	if b.rows, err = regexp.Compile(rows); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "scalebench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	fmt.Println("| Input | Command | Wall, median | Least to most | CPU, median | Peak memory | Replies |\n|---|---|--:|--:|--:|--:|--:|")
	for _, size := range sizes() {
		if b.inputs.MatchString(size.name) {
			if err := b.cluster(size); err != nil {
				return fmt.Errorf("%s: %w", size.name, err)
			}
		}
	}
	if b.inputs.MatchString("files") {
		return b.files()
	}
	return nil
}
