package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/output"
	"github.com/stackpinn/stackpinn/internal/table"
)

// runFlags are the flags of the commands that write a results folder.
type runFlags struct {
	output.Options
	out   string
	steps int // zero unless given
}

// addOutput adds --out and --force.
func (f *runFlags) addOutput(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.out, "out", "results/"+cmd.Name(), "write the results to `DIR`")
	cmd.Flags().BoolVar(&f.Force, "force", false, "replace the results of an earlier run in that folder")
	cmd.MarkFlagDirname("out")
}

// addTraining adds --out, --force, --resume and --steps, whose help text is given.
func (f *runFlags) addTraining(cmd *cobra.Command, stepsUsage string) {
	f.addOutput(cmd)
	f.Resumable = true
	cmd.Flags().BoolVar(&f.Resume, "resume", false, "continue an interrupted run")
	cmd.Flags().Var((*positiveInt)(&f.steps), "steps", stepsUsage)
}

// addShard adds --shard.
func (f *runFlags) addShard(cmd *cobra.Command) {
	cmd.Flags().Var(&f.Shard, "shard", "compute share I of N, counted from 1; a last call with --resume assembles them")
}

// open claims the results folder for a run that writes summary.json, report.html
// and the given files. See output.Run for the fingerprint and the patterns.
func (f *runFlags) open(cmd *cobra.Command, fingerprint string, files ...string) (*output.Folder, error) {
	if err := cmd.Context().Err(); err != nil {
		return nil, err // after Ctrl-C, --force must remove nothing
	}
	return output.Open(f.out, output.Run{
		Command:     cmd.Name(),
		Fingerprint: fingerprint,
		Files:       append([]string{summaryFile, reportFile}, files...),
	}, f.Options)
}

// addTableFlags adds --decimal and --sheet, for a command that reads tables.
func addTableFlags(cmd *cobra.Command, options *table.Options) {
	cmd.Flags().StringVar(&options.Decimal, "decimal", "", "the decimal `MARK`, point or comma, where a table leaves it in doubt")
	cmd.Flags().StringVar(&options.Sheet, "sheet", "", "the `NAME` of the sheet to read in a workbook")
	completeWith(cmd, "decimal", "point", "comma")
	completeWith(cmd, "sheet")
}

// addDateOrderFlag adds --date-order, for a command whose tables may hold dates.
func addDateOrderFlag(cmd *cobra.Command, options *table.Options) {
	cmd.Flags().StringVar(&options.DateOrder, "date-order", "", "the `ORDER` of a date such as 03/04/2024: dmy, mdy or ymd")
	completeWith(cmd, "date-order", "dmy", "mdy", "ymd")
}

// A positiveInt is a flag value that refuses zero and less.
type positiveInt int

func (n *positiveInt) Set(text string) error {
	v, err := strconv.Atoi(text)
	if err != nil || v < 1 {
		return errors.New("give a whole number of at least 1")
	}
	*n = positiveInt(v)
	return nil
}

func (n *positiveInt) String() string { return strconv.Itoa(int(*n)) }
func (n *positiveInt) Type() string   { return "N" }

// completeWith makes the shell offer these values for a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// completeProblemFile makes the shell offer TOML files.
func completeProblemFile(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"toml"}, cobra.ShellCompDirectiveFilterFileExt
}
