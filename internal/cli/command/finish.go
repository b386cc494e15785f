package command

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/notice"
)

// ErrFailedChecks ends a command whose results are all written, and are not to be relied on.
var ErrFailedChecks = errors.New("the result is written, but it failed its checks; see the warnings")

// NewSummary returns the part of summary.json that all commands share.
func NewSummary(
	cmd *cobra.Command,
	parameters map[string]float64,
	resumedFrom int,
	notices notice.List,
) output.Summary {
	if parameters == nil {
		parameters = map[string]float64{}
	}
	return output.Summary{
		Command: cmd.Name(), Version: Version(), Parameters: parameters, ResumedFromStep: resumedFrom,
		// JSON would write a nil list as null.
		Warnings: append([]string{}, notices.Texts(notice.Warning)...),
		Notes:    append([]string{}, notices.Texts(notice.Note)...),
		Notices:  append(notice.List{}, notices...),
	}
}

// Finish ends a run. It writes the report, headed by the summary's notices, then
// the summary, whose presence marks the results complete. It prints the notices,
// but for those already told, and the report's path.
func Finish(
	cmd *cobra.Command,
	folder *output.Folder,
	page report.Report,
	summary interface{ Shared() output.Summary },
	told ...notice.Notice,
) error {
	shared := summary.Shared()
	page.Warnings, page.Notes = shared.Warnings, shared.Notes
	page.Footer = fmt.Sprintf("Made by %s, version %s.", cmd.CommandPath(), Version())
	if err := folder.Write(ReportFile, page.WriteHTML); err != nil {
		return err
	}
	if err := folder.WriteJSON(SummaryFile, summary); err != nil {
		return err
	}
	Tell(
		cmd,
		slices.DeleteFunc(slices.Clone(shared.Notices), func(n notice.Notice) bool { return slices.Contains(told, n) }),
	)
	cmd.PrintErrln("report:", folder.Path(ReportFile))
	return nil
}

// Tell prints the warnings, then the notes.
func Tell(cmd *cobra.Command, notices notice.List) {
	for _, level := range []notice.Level{notice.Warning, notice.Note} {
		for _, text := range notices.Texts(level) {
			cmd.PrintErrf("%s: %s\n", level, text)
		}
	}
}
