// Package cli is the stackpinn command line, one folder to a command.
//
// Results go to a command's standard output and messages to its standard error.
// A command returns its error, and Main prints it.
package cli

import (
	"fmt"
	"os"
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stackpinn/stackpinn/internal/cli/calibrate"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/inspect"
	"github.com/stackpinn/stackpinn/internal/cli/predict"
	"github.com/stackpinn/stackpinn/internal/cli/reconstruct"
	"github.com/stackpinn/stackpinn/internal/cli/repro"
	"github.com/stackpinn/stackpinn/internal/cli/simulate"
	"github.com/stackpinn/stackpinn/internal/cli/solve"
)

// Main runs the command named by the process's arguments and returns its exit status.
func Main() int { return execute(newRootCommand(), os.Args[1:]) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "stackpinn",
		Short: "Reconstruct shock waves and road traffic from sparse readings",
		Long: `Stackpinn reconstructs the state of roads, rivers, pipes and other conservation laws
from sparse readings. It uses a stacked-residual physics-informed neural network,
finite volumes and 4D-Var.`,
		Example: `  stackpinn solve                             train on the built-in road
  stackpinn solve problem.toml --out fit      train on your own problem
  stackpinn predict fit points.csv            evaluate the trained model
  stackpinn simulate problem.toml             solve by finite volumes
  stackpinn reconstruct readings.csv          estimate traffic between detectors
  stackpinn repro                             rerun the paper's experiment`,
		Version:       command.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(solve.Command(), simulate.Command(), repro.Command(), reconstruct.Command(), calibrate.Command(),
		predict.Command(), inspect.Command())
	for _, cmd := range root.Commands() {
		readIntegersAsDecimal(cmd)
	}
	refuseUnknownTopics(root)
	return root
}

// refuseUnknownTopics makes an unknown word after help or completion an error.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
	completion, _, _ := root.Find([]string{"completion"})
	// Cobra checks the arguments only of what it can run.
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

// A decimal is an integer flag that ignores leading zeros, which pflag takes for octal.
type decimal struct{ pflag.Value }

var (
	integerType  = regexp.MustCompile(`^u?int\d*$`)
	leadingZeros = regexp.MustCompile(`^([-+]?)0[0_]*(\d)`)
)

func (d decimal) Set(text string) error {
	return d.Value.Set(leadingZeros.ReplaceAllString(text, "$1$2"))
}

func readIntegersAsDecimal(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if integerType.MatchString(flag.Value.Type()) {
			flag.Value = decimal{flag.Value}
		}
	})
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}
