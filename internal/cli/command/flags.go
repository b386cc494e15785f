package command

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
)

// RunFlags are the flags of the commands that write a results folder.
type RunFlags struct {
	output.Options
	Out   string
	Steps int // zero unless given
}

// AddOutput adds --out and --force.
func (f *RunFlags) AddOutput(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Out, "out", "results/"+cmd.Name(), "write the results to `DIR`")
	cmd.Flags().BoolVar(&f.Force, "force", false, "replace the results of an earlier run in that folder")
	cmd.MarkFlagDirname("out")
}

// AddTraining adds --out, --force, --resume and --steps, whose help text is given.
func (f *RunFlags) AddTraining(cmd *cobra.Command, stepsUsage string) {
	f.AddOutput(cmd)
	f.Resumable = true
	cmd.Flags().BoolVar(&f.Resume, "resume", false, "continue an interrupted run")
	cmd.Flags().Var((*PositiveInt)(&f.Steps), "steps", stepsUsage)
}

// AddShard adds --shard.
func (f *RunFlags) AddShard(cmd *cobra.Command) {
	cmd.Flags().Var(&f.Shard, "shard", "compute share I of N, counted from 1; a last call with --resume assembles them")
}

// Open claims the results folder for the command's run, whose files also include
// summary.json and report.html.
func (f *RunFlags) Open(cmd *cobra.Command, run output.Run) (*output.Folder, error) {
	if opened, ok := cmd.Context().Value(openedKey{}).(*atomic.Bool); ok {
		opened.Store(true)
	}
	return output.Open(cmd.Context(), f.Out, completed(cmd, run), f.Options)
}

// Check reports why Open would fail, and changes nothing. A command whose input can fail
// late calls it before the work and Open after, so that --force removes nothing in vain.
func (f *RunFlags) Check(cmd *cobra.Command, run output.Run) error {
	return output.Check(cmd.Context(), f.Out, completed(cmd, run), f.Options)
}

func completed(cmd *cobra.Command, run output.Run) output.Run {
	run.Command = cmd.Name()
	run.Files = append([]string{SummaryFile, ReportFile}, run.Files...)
	return run
}

type openedKey struct{}

// WatchFolder returns a context for a command, and a function that reports
// whether the command has begun to open its results folder.
func WatchFolder(ctx context.Context) (_ context.Context, opened func() bool) {
	flag := new(atomic.Bool)
	return context.WithValue(ctx, openedKey{}, flag), flag.Load
}

// AddTableFlags adds --decimal and --sheet, for a command that reads tables.
func AddTableFlags(cmd *cobra.Command, options *table.Options) {
	cmd.Flags().StringVar(&options.Decimal, "decimal", "",
		"the decimal `MARK`, point or comma, where a table leaves it in doubt")
	cmd.Flags().StringVar(&options.Sheet, "sheet", "", "the `NAME` of the sheet to read in a workbook")
	CompleteWith(cmd, "decimal", "point", "comma")
	CompleteWith(cmd, "sheet")
}

// AddDateOrderFlag adds --date-order, for a command whose tables may hold dates.
func AddDateOrderFlag(cmd *cobra.Command, options *table.Options) {
	cmd.Flags().StringVar(&options.DateOrder, "date-order", "",
		"the `ORDER` of a date such as 03/04/2024: dmy, mdy or ymd")
	CompleteWith(cmd, "date-order", "dmy", "mdy", "ymd")
}

// A PositiveInt is a flag value that refuses zero and less.
type PositiveInt int

func (n *PositiveInt) Set(text string) error {
	v, err := strconv.Atoi(text)
	if err != nil || v < 1 {
		return errors.New("give a whole number of at least 1")
	}
	*n = PositiveInt(v)
	return nil
}

func (n *PositiveInt) String() string { return strconv.Itoa(int(*n)) }
func (n *PositiveInt) Type() string   { return "N" }

// CompleteWith makes the shell offer these values for a flag.
func CompleteWith(cmd *cobra.Command, flag string, values ...string) {
	cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// CompleteProblemFile makes the shell offer TOML files.
func CompleteProblemFile(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"toml"}, cobra.ShellCompDirectiveFilterFileExt
}
