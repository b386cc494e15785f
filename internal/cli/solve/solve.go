// Package solve is the solve command.
package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/train"
)

const solveCheckpointFile = "checkpoint.json"

var (
	presets       = map[string]func(pinn.Problem) pinn.Settings{"sharp": pinn.Sharp, "precise": pinn.Precise, "paper": pinn.Paper}
	systemPresets = map[string]func(pinn.SystemProblem) pinn.Settings{"sharp": pinn.SharpSystem, "precise": pinn.PreciseSystem}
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
	cmd.Flags().StringVar(&flags.preset, "preset", "sharp", "the `METHOD`: sharp, precise to spend minutes on accuracy, or paper for the one in the paper")
	cmd.Flags().StringVar(&flags.precision, "precision", "", "the `ARITHMETIC` of Adam's and SOAP's steps: double, or mixed for float32 layers (default: the preset's)")
	cmd.Flags().Uint64Var(&flags.seed, "seed", 1, "draw the first weights and the points from seed `N`")
	cmd.Flags().BoolVar(&flags.bands, "bands", false, "store a 90 % band with the model, and say where one more sensor would help most")
	command.CompleteWith(cmd, "preset", "sharp", "precise", "paper")
	command.CompleteWith(cmd, "precision", "double", "mixed")
	flags.AddTraining(cmd, "train for at most N steps, in place of the preset's or the file's number")
	command.AddTableFlags(cmd, &flags.tables)
	return cmd
}

// A solveJob is all that solve has been asked to do.
type solveJob struct {
	name    string
	file    *problem.File
	truth   *field.Field // on a grid; it only scores the result, and may be nil
	notices notice.List  // those known before training

	preset preset
	steps  int     // zero unless given
	seed   *uint64 // nil unless given
	mixed  *bool   // likewise
	bands  bool
}

// settings returns the preset with the changes of [train] and of the flags.
func (job solveJob) settings() pinn.Settings {
	s := job.file.Apply(job.preset.Settings)
	s.Steps, s.Seed = cmp.Or(job.steps, s.Steps), *cmp.Or(job.seed, &s.Seed)
	s.Mixed = *cmp.Or(job.mixed, &s.Mixed)
	s.Compare, s.Bands = true, job.bands
	return s
}

func solve(cmd *cobra.Command, args []string, flags *solveFlags) error {
	job, err := newSolveJob(cmd, args, flags)
	if err != nil {
		return err
	}
	begun, same := job.begunIn(flags.Out)
	if same && flags.Resume {
		if begun.fingerprint() != job.fingerprint() {
			begun.notices.Notef(notice.EarlierDefaults, "the preset %s has changed since this run began; it keeps the settings that it began with", job.preset.Name)
		}
		job = begun
	} else if _, err := job.file.Settings(job.preset.Settings); err != nil {
		return err
	}
	folder, err := flags.Open(cmd, output.Run{
		Fingerprint: job.fingerprint(),
		Formerly:    []string{begun.fingerprint()},
		Inputs:      job.file.Paths,
		Files:       slices.Concat([]string{command.ModelFile, solveCheckpointFile, presetFile}, solution.Files(job.file.Components()), pictureFiles(job.file.Components())),
	})
	if err != nil {
		return err
	}
	result, err := job.train(cmd, folder, flags.Resume)
	if result == nil {
		return err
	}
	if err := folder.Write(command.ModelFile, result.Model.Save); err != nil {
		return err
	}
	if err != nil {
		return fmt.Errorf("%s: %w (rate in [train]) and start afresh with --force; the last good model is %s", job.file.Path, err, folder.Path(command.ModelFile))
	}
	return newSolveOutcome(job, result).present(cmd, folder)
}

func newSolveJob(cmd *cobra.Command, args []string, flags *solveFlags) (job solveJob, err error) {
	settings, ok := presets[flags.preset]
	if !ok {
		return job, fmt.Errorf("unknown --preset %q; choose sharp, precise or paper", flags.preset)
	}
	switch {
	case flags.precision == "mixed" && flags.preset == "precise":
		return job, errors.New("--preset precise is always in double precision; leave out --precision")
	case flags.precision == "mixed" || flags.precision == "double":
		job.mixed = new(flags.precision == "mixed")
	case cmd.Flags().Changed("precision"):
		return job, fmt.Errorf("unknown --precision %q; choose double or mixed", flags.precision)
	}
	if len(args) == 0 {
		job.name = "the built-in road"
		job.file, job.truth, err = builtInRoad(cmd.Context())
	} else {
		job.name = filepath.Base(args[0])
		job.file, err = problem.Load(cmd.Context(), args[0], flags.tables)
	}
	if err != nil {
		return job, err
	}
	job.notices = slices.Clip(job.file.Notices)
	job.steps, job.bands = flags.Steps, flags.bands
	if p := job.file.System; p == nil {
		job.preset = preset{flags.preset, settings(job.file.Problem)}
	} else if settings, ok := systemPresets[flags.preset]; ok {
		job.preset = preset{flags.preset, settings(*p)}
	} else {
		return job, fmt.Errorf("%s: the paper's method is for one equation; give a system --preset sharp or precise", job.file.Path)
	}
	if cmd.Flags().Changed("seed") {
		job.seed = &flags.seed
	}
	return job, nil
}

// builtInRoad returns road 1 as its boundary readings alone, and the simulation that they come from.
func builtInRoad(ctx context.Context) (*problem.File, *field.Field, error) {
	road := roads.Problem(1)
	truth, err := roads.FineTruth(ctx, road)
	if err != nil {
		return nil, nil, err
	}
	return &problem.File{
		Path:        roads.Name(1),
		Law:         "greenshields",
		Problem:     pinn.Problem{Problem: roads.WithoutConditions(road), Readings: roads.Boundary(truth)},
		Fingerprint: roads.Name(1),
	}, truth, nil
}

// train runs the job with checkpoints in folder. Like pinn.Train, it returns
// both a result and an error if training diverges.
func (job solveJob) train(cmd *cobra.Command, folder *output.Folder, resume bool) (*pinn.Result, error) {
	checkpoint, err := folder.Read(solveCheckpointFile)
	switch {
	case err != nil:
		return nil, err
	case checkpoint != nil:
		cmd.PrintErrln("continuing from", folder.Path(solveCheckpointFile))
	case resume:
		cmd.PrintErrf("no checkpoint in %s; starting afresh\n", folder.Path("."))
	}
	command.Tell(cmd, job.notices) // now, while the user can still stop and mend the input

	bar := command.NewProgress(cmd.ErrOrStderr(), "step")
	defer bar.Close()
	var saveErr error
	savePreset := sync.OnceValue(func() error { return folder.Write(presetFile, job.preset.save) })
	result, err := job.trainWith(cmd.Context(), pinn.Hooks{
		Resume: checkpoint,
		Checkpoint: func(data []byte) error {
			// Not before there is a checkpoint: a run that fails at once leaves the folder free.
			if saveErr = folder.WriteBytes(solveCheckpointFile, data); saveErr == nil {
				saveErr = savePreset()
			}
			return saveErr
		},
		Progress: func(p train.Progress) {
			bar.Update(p.Step, p.Steps, fmt.Sprintf("loss %.2e", p.Loss))
			if p.Step == p.Steps && job.settings().LBFGS > 0 {
				bar.Printf("finishing with up to %d iterations of L-BFGS", job.settings().LBFGS)
			}
		},
	})
	switch {
	case result != nil || saveErr != nil || errors.Is(err, context.Canceled):
		return result, err
	case checkpoint != nil:
		return nil, fmt.Errorf("%s: %w with --force", folder.Path(solveCheckpointFile), err)
	}
	return nil, fmt.Errorf("%s: %w", job.file.Path, err)
}

func (job solveJob) trainWith(ctx context.Context, hooks pinn.Hooks) (*pinn.Result, error) {
	if job.file.System != nil {
		return pinn.TrainSystem(ctx, *job.file.System, job.settings(), hooks)
	}
	return pinn.Train(ctx, job.file.Problem, job.settings(), hooks)
}
