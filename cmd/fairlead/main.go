// Command fairlead steers a YARN ResourceManager towards fair shares.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"fairlead/internal/console"
)

// exitCode ends a command that has already said all it has to say.
type exitCode int //nolint:errname // It is a result, carried as an error only to get through cobra.

//nolint:errname // As above.
const (
	exitFailure  exitCode = 1
	exitPending  exitCode = 2
	exitDraining exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() { os.Exit(execute(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// execute runs one command line and returns its exit code.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	p := console.New(stderr)
	for line := range strings.SplitSeq("fairlead: "+strings.TrimSpace(err.Error()), "\n") {
		p.Linef("%s", strings.ReplaceAll(line, "\t", "  "))
	}
	_ = p.Flush() // there is nowhere left to report a failure
	return int(exitFailure)
}
