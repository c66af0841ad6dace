package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/controller"
	"fairlead/internal/report"
)

// conclude ends a command that may write. Its JSON always has the outcome, but its text appears only on success:
// after an error, the cause on stderr is all that may be said.
func (a *app) conclude(cmd *cobra.Command, document any, cause error, text func(*console.Printer)) error {
	if cause != nil {
		text = func(*console.Printer) {}
	}
	return cmp.Or(cause, a.print(cmd, document, text))
}

// releaseResult is the JSON of release, undo and a daemon's stop.
type releaseResult struct {
	controller.Conclusion
	controller.Result
}

// concludeRelease prints success, the text of a release that is complete, unless cause or draining labels make it untrue.
func (a *app) concludeRelease(cmd *cobra.Command, result controller.Result, cause error, success string) error {
	err := a.conclude(cmd, releaseResult{result.Conclude(cause), result}, cause, func(p *console.Printer) {
		report.Report{Printer: p}.Draining(result.Draining)
		if result.SettingsUnread && success == releasedText {
			success = "No scheduler setting was left changed from this state directory. The settings themselves could not be read."
		}
		if len(result.Draining) > 0 {
			success = "The release is not complete. Run fairlead release again to finish it."
		}
		if result.HintsCleared {
			success = "The hints are cleared. " + success
		}
		p.Headingf("%s", success)
	})
	if err == nil && len(result.Draining) > 0 {
		return exitDraining
	}
	return err
}
