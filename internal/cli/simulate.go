package cli

import (
	"fmt"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/figure"
	"github.com/stackpinn/stackpinn/internal/output"
	"github.com/stackpinn/stackpinn/internal/problem"
	"github.com/stackpinn/stackpinn/internal/report"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/internal/table"
)

type simulateFlags struct {
	runFlags
	tables   table.Options
	settings godunov.Settings
}

func newSimulateCommand() *cobra.Command {
	flags := simulateFlags{settings: godunov.DefaultSettings()}
	cmd := &cobra.Command{
		Use:   "simulate PROBLEM.toml",
		Short: "Solve a fully stated problem by finite volumes",
		Long: `Simulate solves a problem by Godunov's method. It needs the initial state, and
uses no readings. With complete, exact conditions it is faster and more accurate
than solve.`,
		Example: `  stackpinn simulate examples/shock.toml
  stackpinn simulate examples/shock.toml --cells 4000 --out fine`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeProblemFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			return simulate(cmd, args[0], &flags)
		},
	}
	cmd.Flags().Var((*positiveInt)(&flags.settings.Cells), "cells", "the number of equal cells over x")
	flags.addOutput(cmd)
	addTableFlags(cmd, &flags.tables)
	return cmd
}

type simulateSummary struct {
	output.Summary
	Cells       int          `json:"cells"`
	Steps       int          `json:"steps"`
	MassBalance output.Float `json:"mass_balance"`
	Notes       []string     `json:"notes"`
}

func simulate(cmd *cobra.Command, path string, flags *simulateFlags) error {
	if err := flags.settings.Validate(); err != nil {
		return fmt.Errorf("--cells: %w", err)
	}
	file, err := problem.Load(path, flags.tables)
	if err != nil {
		return err
	}
	p, err := file.Simulation()
	if err != nil {
		return err
	}
	// A refusal should come before the work. But some faults show only while
	// solving, and --force must not have removed anything by then.
	open := sync.OnceValues(func() (*output.Folder, error) {
		return flags.open(cmd, stored.Fingerprint(file.Fingerprint, flags.settings), solutionFiles...)
	})
	if !flags.Force {
		if _, err := open(); err != nil {
			return err
		}
	}
	result, err := godunov.Solve(cmd.Context(), p, flags.settings)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	folder, err := open()
	if err != nil {
		return err
	}
	return presentSimulation(cmd, folder, file, result)
}

func presentSimulation(cmd *cobra.Command, folder *output.Folder, file *problem.File, result *godunov.Result) error {
	p, cells := file.Problem, len(result.Field.X)
	if err := saveSolution(folder, result.Field); err != nil {
		return err
	}
	figures, err := savePictures(folder,
		picture{fieldPNG, "The mean of u in each cell.", domainMaps(p.Domain, figure.Panel{Field: result.Field, Scale: &figure.Scale{Label: "u"}})},
		profiles(p.Domain, result.Field, nil))
	if err != nil {
		return err
	}

	var run report.Table
	run.Add("cells", strconv.Itoa(cells))
	run.Add("time steps", strconv.Itoa(result.Steps))
	run.Add("error in the mass balance", percent(result.MassBalance))
	if err := printTables(cmd, run); err != nil {
		return err
	}

	parameters := make(map[string]float64)
	for _, param := range p.Flux.Params() {
		parameters[param.Name] = param.Value
	}
	notes := joined(file.Notes, result.Notes)
	if len(p.Readings) > 0 {
		notes = append(notes, "simulate uses no readings and fits no parameters; solve does both")
	}
	return finish(cmd, folder, report.Report{
		Title:    "Simulation of " + filepath.Base(file.Path),
		Subtitle: "Godunov's finite-volume method",
		Notes:    notes,
		Sections: []report.Section{
			{Title: "Solution", Figures: figures},
			{Title: "How it was made", Tables: []report.Table{problemTable(file), run}},
		},
	}, simulateSummary{
		Summary:     newSummary(cmd, parameters, 0),
		Cells:       cells,
		Steps:       result.Steps,
		MassBalance: output.Float(result.MassBalance),
		Notes:       notes,
	})
}
