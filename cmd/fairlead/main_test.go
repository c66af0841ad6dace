package main

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// fairlead runs a command line in this process.
func fairlead(t *testing.T, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs strings.Builder
	code = execute(t.Context(), args, strings.NewReader(""), &out, &errs)
	return out.String(), errs.String(), code
}

func TestVersionAsJSON(t *testing.T) {
	stdout, _, code := fairlead(t, "version", "--output", "json")
	var got build
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 || got.Go != runtime.Version() {
		t.Errorf("code %d, error %v, output %s", code, err, stdout)
	}
}

func TestMisuseSaysWhatToDo(t *testing.T) {
	for args, want := range map[string]string{
		"version --output xml":     "use table or json",
		"version --log-level loud": "use debug, info",
		"version --nope":           "see fairlead version --help",
		"solve":                    "Usage: fairlead solve FILE",
		"workflow plan":            "see fairlead workflow plan --help",
		"doctor http://rm.invalid": "with --rm",
		"help versiom":             "Did you mean",
		"help config nope":         `unknown command "nope" for "fairlead config"`,
		"versiom":                  "Did you mean",
	} {
		stdout, stderr, code := fairlead(t, strings.Fields(args)...)
		if code != 1 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: code %d, stdout %q, stderr %q", args, code, stdout, stderr)
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Short == "" || cmd.Example == "" {
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			check(child)
		}
	}
	check(newRoot())
}
