package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"fairlead/internal/console"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
)

// writeFile replaces a file in one step with what render writes. The inputs are files that it must not destroy.
func writeFile(path string, mode fs.FileMode, render func(io.Writer) error, inputs ...string) error {
	if err := checkReplaceable(path, inputs); err != nil {
		return err
	}
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}
	return renameio.WriteFile(path, content.Bytes(), mode)
}

func checkReplaceable(path string, inputs []string) error {
	target, err := os.Lstat(path)
	if err != nil {
		return nil //nolint:nilerr // A missing file is fine, and the write reports anything else.
	}
	// Renaming over /dev/stdout or the like would replace it.
	if !target.Mode().IsRegular() {
		return errors.New("it is not a regular file; give another name")
	}
	for _, input := range inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return errors.New("it is also an input, and would be lost; give another name")
		}
	}
	return nil
}

// print writes a command's result to stdout: the value as JSON, or whatever table prints.
func (a *app) print(cmd *cobra.Command, value any, table func(*console.Printer)) error {
	if a.output == "json" {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
	p := console.New(cmd.OutOrStdout())
	table(p)
	return p.Flush()
}
