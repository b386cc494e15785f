// Package solve is the solve command.
package solve

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
)

type solveFlags struct {
	command.RunFlags
	tables         table.Options
	method, preset string
	precision      string
	seed           uint64
	bands          bool
}

// Command returns the solve command.
func Command() *cobra.Command {
	var flags solveFlags
	cmd := &cobra.Command{
		Use:   "solve [PROBLEM.toml]",
		Short: "Solve a conservation law or a system from its conditions and readings",
		Long: `Solve estimates a law's solution from an initial condition, boundary conditions
and readings, in any mix. It also fits unknown parameters and functions.

It has two methods: a stacked-residual network, and a classical one. The classical
one is finite volumes if the conditions fix the solution, and 4D-Var otherwise.
Solve delivers the estimate that its checks trust more, and says which. It trains
no network where 4D-Var leaves nothing to gain.

The checks need no truth. A [truth] in the file only scores the result. If the
estimate fails the checks, solve writes its results and exits with 3.

With no file it trains on the initial and boundary values of a built-in road, and
scores each stage against a simulation.`,
		Example: `  stackpinn solve
  stackpinn solve examples/sensors.toml --out fit
  stackpinn solve examples/sensors.toml --out fit --resume --bands
  stackpinn solve examples/river.toml --bands --out river
  stackpinn solve examples/dam-break.toml --method classical --out dam
  stackpinn solve examples/burgers.toml --method network --preset precise --out burgers
  stackpinn solve --preset paper --seed 2 --out paper`,
		Args:              command.Arguments(0, 1),
		ValidArgsFunction: command.CompleteProblemFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			return solve(cmd, args, &flags)
		},
	}
	cmd.Flags().StringVar(&flags.method, "method", autoMethod,
		"which estimate to deliver, by `NAME`: auto for the one that the checks trust more, network or classical")
	command.CompleteWith(cmd, "method", autoMethod, networkMethod, classicalMethod)
	cmd.Flags().StringVar(&flags.preset, "preset", defaultPreset,
		"the network's `SETTINGS`: sharp, precise to spend minutes on accuracy, or paper for the one in the paper")
	cmd.Flags().StringVar(&flags.precision, "precision", "",
		"the `ARITHMETIC` of Adam's and SOAP's steps: double, or mixed for float32 layers (default: the preset's)")
	cmd.Flags().Uint64Var(&flags.seed, "seed", 1, "draw the first weights and the points from seed `N`")
	cmd.Flags().BoolVar(&flags.bands, "bands", false,
		"store a 90 % band with the model, and say where one more sensor would help most")
	command.CompleteWith(cmd, "preset", "sharp", "precise", "paper")
	command.CompleteWith(cmd, "precision", "double", "mixed")
	flags.AddTraining(cmd, "train for at most N steps, in place of the preset's or the file's number")
	command.AddTableFlags(cmd, &flags.tables)
	command.AddDateOrderFlag(cmd, &flags.tables)
	return cmd
}

func solve(cmd *cobra.Command, args []string, flags *solveFlags) error {
	j, err := newJob(cmd, args, flags)
	if err != nil {
		return err
	}
	run := output.Run{Fingerprint: j.fingerprint, Recognise: j.recognises, Inputs: j.file.Paths,
		Files: resultFiles(j.file)}
	if err := flags.Check(cmd, run); err != nil {
		return err
	}
	command.Tell(cmd, j.file.Notices) // now, while the user can still stop and mend the input

	r, err := j.solveFirst(cmd)
	if err != nil {
		return err
	}
	folder, err := flags.Open(cmd, run)
	if err != nil {
		return err
	}
	stored, err := storedModel(folder)
	if err != nil {
		return fmt.Errorf("%w; or remove it, and --resume makes it again", err)
	}
	if j.needsNetwork(folder, stored, r.delivered) {
		j.settings.Bands = j.settings.Bands || stored != nil && stored.HasBand()
		r, err = j.trainAndChoose(cmd, folder, stored, r.delivered)
	}
	switch {
	case errors.Is(err, errWouldTrain):
		return j.leave(cmd, folder, stored)
	case err != nil:
		return err
	case stored != nil:
		if err := keep(cmd, folder, stored, r.delivered); err != nil {
			return err
		}
	}
	if stored == nil || r.delivered.Model.HasBand() != stored.HasBand() {
		if err := folder.Write(command.ModelFile, r.delivered.Model.WithFormulas(j.file.Formulas()).Save); err != nil {
			return err
		}
	}
	return newOutcome(j, r).present(cmd, folder)
}
