package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

const defaultPreset, paperPreset = "sharp", "paper"

var presets = map[string]func(pinn.SystemProblem) pinn.Settings{
	defaultPreset: pinn.SharpSystem,
	"precise":     pinn.PreciseSystem,
	paperPreset:   func(pinn.SystemProblem) pinn.Settings { return pinn.Paper(pinn.Problem{}) },
}

// A job is all that solve has been asked to do.
type job struct {
	name           string
	file           *problem.File
	method, preset string
	resume         bool
	tunesNetwork   bool                              // whether the user has set anything of its training
	settings       pinn.Settings                     // the preset's, adjusted
	adjust         func(pinn.Settings) pinn.Settings // makes the changes of [train] and of the flags
	fingerprint    string
}

func (f *solveFlags) validate(cmd *cobra.Command) error {
	switch {
	case f.method != autoMethod && f.method != networkMethod && f.method != classicalMethod:
		return fmt.Errorf("unknown --method %q; choose auto, network or classical", f.method)
	case f.method == classicalMethod && f.preset == paperPreset:
		return errors.New("--preset paper always delivers the network; leave out one of --preset and --method")
	case presets[f.preset] == nil:
		return fmt.Errorf("unknown --preset %q; choose sharp, precise or paper", f.preset)
	case f.precision == "mixed" && f.preset == "precise":
		return errors.New("--preset precise is always in double precision; leave out --precision")
	case cmd.Flags().Changed("precision") && f.precision != "mixed" && f.precision != "double":
		return fmt.Errorf("unknown --precision %q; choose double or mixed", f.precision)
	}
	return nil
}

func newJob(cmd *cobra.Command, args []string, flags *solveFlags) (*job, error) {
	err := flags.validate(cmd)
	if err != nil {
		return nil, err
	}
	j := &job{method: flags.method, preset: flags.preset, resume: flags.Resume}
	if j.preset == paperPreset {
		j.method = networkMethod
	}
	if len(args) == 0 {
		j.name = "the built-in road"
		j.file, err = builtInRoad(cmd.Context())
	} else {
		j.name = filepath.Base(args[0])
		j.file, err = problem.Load(cmd.Context(), args[0], flags.tables)
	}
	if err != nil {
		return nil, err
	}
	if j.preset == paperPreset && len(j.file.Components()) > 1 {
		return nil, fmt.Errorf("%s: the paper's method is for one equation; give a system --preset sharp or precise",
			j.file.Path)
	}
	j.tunesNetwork = j.file.HasTraining() || flags.Steps > 0 || flags.precision != "" || j.preset != defaultPreset
	preset := presets[j.preset](j.file.Problem)
	j.adjust = func(s pinn.Settings) pinn.Settings {
		s = j.file.Apply(s)
		s.Steps = cmp.Or(flags.Steps, s.Steps)
		s.Compare, s.Bands = true, flags.bands
		if cmd.Flags().Changed("seed") {
			s.Seed = flags.seed
		}
		if flags.precision != "" {
			s.Mixed = flags.precision == "mixed"
		}
		return s
	}
	j.settings = j.adjust(preset)
	if !flags.Resume { // A run that has begun is exempt from the limits of a later release.
		if _, err := j.file.Settings(preset); err != nil {
			return nil, err
		}
	}
	// This is what the user gave. What the preset adds is for the checkpoint to keep.
	j.fingerprint = output.Fingerprint(
		j.file.Fingerprint,
		j.method,
		j.preset,
		flags.precision,
		flags.Steps,
		j.settings.Seed,
	)
	return j, nil
}

// builtInRoad returns road 1 as its boundary readings alone, and as its truth the simulation that they come from.
func builtInRoad(ctx context.Context) (*problem.File, error) {
	road := roads.Problem(1)
	truth, err := roads.FineTruth(ctx, road)
	if err != nil {
		return nil, err
	}
	return &problem.File{
		Path:        roads.Name(1),
		Problem:     pinn.Problem{Problem: roads.WithoutConditions(road), Readings: roads.Boundary(truth)}.System(),
		Scalar:      true,
		Lines:       []problem.Line{{Key: "law", Text: "greenshields"}},
		Truths:      map[string]*problem.Truth{system.ScalarName: problem.TruthOf(truth)},
		Fingerprint: roads.Name(1),
	}, nil
}
