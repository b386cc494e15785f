// Package solve is the solve command.
package solve

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
)

type solveFlags struct {
	command.RunFlags
	tables            table.Options
	preset, precision string
	seed              uint64
	bands             bool
}

// Command returns the solve command.
func Command() *cobra.Command {
	var flags solveFlags
	cmd := &cobra.Command{
		Use:   "solve [PROBLEM.toml]",
		Short: "Train a network on a conservation law or a system, and its readings",
		Long: `Solve trains a stacked-residual network on any mix of conditions and readings,
fits the law's unknown parameters, and judges the result without the truth. A fully
stated problem is also checked against finite volumes, after training. A [truth]
in the file scores the result, and never trains it.

Whenever readings decide the answer, it also runs 4D-Var, the classical method, and
says which did better. The model leans on that where the readings leave the state
open; lean = false in [train] turns this off.

With no file it simulates a built-in road, trains on the readings at the first
time and the two ends, and scores each stage against the simulation.`,
		Example: `  stackpinn solve
  stackpinn solve examples/sensors.toml --out fit
  stackpinn solve examples/sensors.toml --out fit --resume --bands
  stackpinn solve examples/burgers.toml --preset precise --out burgers
  stackpinn solve --preset paper --seed 2 --out paper`,
		Args:              command.Arguments(0, 1),
		ValidArgsFunction: command.CompleteProblemFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			return solve(cmd, args, &flags)
		},
	}
	cmd.Flags().StringVar(&flags.preset, "preset", "sharp",
		"the `METHOD`: sharp, precise to spend minutes on accuracy, or paper for the one in the paper")
	cmd.Flags().StringVar(&flags.precision, "precision", "",
		"the `ARITHMETIC` of Adam's and SOAP's steps: double, or mixed for float32 layers (default: the preset's)")
	cmd.Flags().Uint64Var(&flags.seed, "seed", 1, "draw the first weights and the points from seed `N`")
	cmd.Flags().BoolVar(&flags.bands, "bands", false,
		"store a 90 % band with the model, and say where one more sensor would help most")
	command.CompleteWith(cmd, "preset", "sharp", "precise", "paper")
	command.CompleteWith(cmd, "precision", "double", "mixed")
	flags.AddTraining(cmd, "train for at most N steps, in place of the preset's or the file's number")
	command.AddTableFlags(cmd, &flags.tables)
	return cmd
}

func solve(cmd *cobra.Command, args []string, flags *solveFlags) error {
	j, err := newJob(cmd, args, flags)
	if err != nil {
		return err
	}
	names := j.file.Components()
	folder, err := flags.Open(cmd, output.Run{
		Fingerprint: j.fingerprint,
		Recognise:   j.recognises,
		Inputs:      j.file.Paths,
		Files: slices.Concat([]string{command.ModelFile, checkpointFile}, solution.Files(names),
			pictureFiles(names)),
	})
	if err != nil {
		return err
	}
	stored, err := storedModel(folder)
	if err != nil {
		return fmt.Errorf("%w; or remove it, and --resume takes it from the checkpoint", err)
	}
	j.settings.Bands = j.settings.Bands || stored != nil && stored.HasBand()
	command.Tell(cmd, j.file.Notices) // now, while the user can still stop and mend the input

	network, err := j.train(cmd, folder, flags.Resume)
	switch {
	case errors.Is(err, errWouldTrain):
		return j.leave(cmd, folder, stored)
	case network == nil:
		return err
	case err != nil:
		if err := folder.Write(command.ModelFile, network.Model.Save); err != nil {
			return err
		}
		return fmt.Errorf("%s: %w (rate in [train]) and start afresh with --force; the last good model is %s",
			j.file.Path, err, folder.Path(command.ModelFile))
	}
	if stored != nil && network.Steps == network.ResumedFrom {
		if err := keep(stored, network, folder); err != nil {
			return err
		}
	}
	if network.Model != stored {
		if err := folder.Write(command.ModelFile, network.Model.Save); err != nil {
			return err
		}
	}
	return newOutcome(j, network, network).present(cmd, folder)
}
