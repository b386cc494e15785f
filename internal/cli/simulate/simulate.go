// Package simulate is the simulate command.
package simulate

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/system"
)

const (
	defaultScheme = "default"
	paperScheme   = "paper"
)

type simulateFlags struct {
	command.RunFlags
	tables    table.Options
	tolerance float64
	cells     int // zero to refine
	order     int
	scheme    string
}

// Command returns the simulate command.
func Command() *cobra.Command {
	var flags simulateFlags
	cmd := &cobra.Command{
		Use:   "simulate PROBLEM.toml",
		Short: "Solve a fully stated problem by finite volumes",
		Long: `Simulate solves a conservation law or a system by finite volumes. It needs the
initial state, and uses no readings. It refines its grid until the estimated error
of each component is within the tolerance, as a share of that component's variation,
or until about a minute's work is spent.

It exits with 3, after writing its results, if they are not accurate enough.`,
		Example: `  stackpinn simulate examples/shock.toml
  stackpinn simulate examples/dam-break.toml --tolerance 0.002 --out fine
  stackpinn simulate examples/shock.toml --cells 4000 --out fixed
  stackpinn simulate examples/shock.toml --scheme paper --out paper`,
		Args:              command.Arguments(1, 1),
		ValidArgsFunction: command.CompleteProblemFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			return simulate(cmd, args[0], &flags)
		},
	}
	cmd.Flags().Float64Var(&flags.tolerance, "tolerance", 0.01,
		"the error to reach, as a `SHARE` of each component's variation")
	cmd.Flags().Var((*command.PositiveInt)(&flags.cells), "cells", "solve on N equal cells, and do not refine")
	cmd.Flags().IntVar(&flags.order, "order", 2, "the order `N` of the scheme, 1 or 2")
	cmd.Flags().StringVar(&flags.scheme, "scheme", defaultScheme,
		"the scheme's `NAME`: paper is that of the paper, at first order and on 500 cells unless given")
	command.CompleteWith(cmd, "order", "1", "2")
	command.CompleteWith(cmd, "scheme", defaultScheme, paperScheme)
	flags.AddOutput(cmd)
	command.AddTableFlags(cmd, &flags.tables)
	command.AddDateOrderFlag(cmd, &flags.tables)
	return cmd
}

// A plan is the work that the flags ask for.
type plan struct {
	settings  godunov.Settings // under refine, its cells are only the places of the results
	refine    bool
	tolerance float64
}

func newPlan(cmd *cobra.Command, flags *simulateFlags) (plan, error) {
	// A grid that the user chose fails only if it is clearly too coarse.
	const toleranceOfAGivenGrid = 0.02
	p := plan{settings: godunov.DefaultSettings(), tolerance: flags.tolerance}
	s := &p.settings
	s.Order, s.Paper = flags.order, flags.scheme == paperScheme
	switch {
	case flags.order != 1 && flags.order != 2:
		return p, fmt.Errorf("--order is %d; give 1 or 2", flags.order)
	case !(flags.tolerance > 0 && flags.tolerance < 1):
		return p, fmt.Errorf("--tolerance is %g; give a share above 0 and below 1, such as 0.01 for 1 %%",
			flags.tolerance)
	case !s.Paper && flags.scheme != defaultScheme:
		return p, fmt.Errorf("unknown --scheme %q; choose default or paper", flags.scheme)
	case s.Paper && flags.order != 1 && cmd.Flags().Changed("order"):
		return p, errors.New("--scheme paper is of first order; leave out --order")
	case s.Paper:
		s.Order = 1
	}
	if flags.cells > 0 {
		s.Cells = flags.cells
	}
	p.refine = flags.cells == 0 && !s.Paper
	if !p.refine && !cmd.Flags().Changed("tolerance") {
		p.tolerance = toleranceOfAGivenGrid
	}
	if err := s.Validate(); err != nil {
		return p, fmt.Errorf("--cells: %w", err)
	}
	return p, nil
}

func simulate(cmd *cobra.Command, path string, flags *simulateFlags) error {
	plan, err := newPlan(cmd, flags)
	if err != nil {
		return err
	}
	file, err := problem.Load(cmd.Context(), path, flags.tables)
	if err != nil {
		return err
	}
	p, err := file.Simulation()
	if err != nil {
		return err
	}
	if plan.settings.Paper && len(file.Components()) > 1 {
		return fmt.Errorf("%s: the paper's scheme is for one equation; leave out --scheme", path)
	}
	// Some faults show only while solving, and --force must not have removed anything by then.
	run := output.Run{
		Fingerprint: output.Fingerprint(file.Fingerprint, flags.tolerance, flags.cells, flags.order, flags.scheme),
		Inputs:      file.Paths,
		Files:       solution.Files(solution.Names(file)),
	}
	if err := flags.Check(cmd, run); err != nil {
		return err
	}
	o := &outcome{plan: plan, file: file}
	o.points = o.sampleTruths()
	o.SystemResult, err = plan.solve(cmd, p, o.points)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	folder, err := flags.Open(cmd, run)
	if err != nil {
		return err
	}
	return o.present(cmd, folder)
}

func (p plan) solve(cmd *cobra.Command, stated system.Problem, points []field.Point) (*godunov.SystemResult, error) {
	bar := &gridProgress{cmd: cmd, start: time.Now()}
	defer bar.close()
	if !p.refine {
		p.settings.Progress = bar.update
		return godunov.AssessSystem(cmd.Context(), stated, p.settings, points)
	}
	accuracy := godunov.Accuracy{
		Error:    p.tolerance,
		Updates:  godunov.MinuteOfUpdates,
		Order:    p.settings.Order,
		Progress: bar.update,
	}
	return godunov.Refine(cmd.Context(), stated, accuracy, points)
}

// gridProgress shows a bar for each grid, once the work has lasted long enough to wonder about.
type gridProgress struct {
	cmd   *cobra.Command
	start time.Time
	cells int
	bar   *command.Progress
}

func (g *gridProgress) update(p godunov.Progress) {
	const patience = 2 * time.Second
	if time.Since(g.start) < patience {
		return
	}
	if p.Cells != g.cells {
		g.close()
		g.cells = p.Cells
		g.bar = command.NewProgress(g.cmd.ErrOrStderr(), fmt.Sprintf("%d cells, time", p.Cells))
	}
	detail := ""
	if !math.IsNaN(p.Error) {
		detail = "error so far " + command.Percent(p.Error)
	}
	g.bar.Update(int(100*p.Done), 100, detail)
}

func (g *gridProgress) close() {
	if g.bar != nil {
		g.bar.Close()
	}
}
