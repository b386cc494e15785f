// Package simulate is the simulate command.
package simulate

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/notice"
)

type simulateFlags struct {
	command.RunFlags
	tables   table.Options
	settings godunov.Settings
}

// Command returns the simulate command.
func Command() *cobra.Command {
	flags := simulateFlags{settings: godunov.DefaultSettings()}
	cmd := &cobra.Command{
		Use:   "simulate PROBLEM.toml",
		Short: "Solve a fully stated problem by finite volumes",
		Long: `Simulate solves a problem by Godunov's method, or a system by HLL's. It needs the initial state, and
uses no readings. With complete, exact conditions it is faster and more accurate
than solve. It estimates its own error from coarser runs, and warns if the grid
is too coarse.`,
		Example: `  stackpinn simulate examples/shock.toml
  stackpinn simulate examples/shock.toml --order 2 --cells 4000 --out fine`,
		Args:              command.Arguments(1, 1),
		ValidArgsFunction: command.CompleteProblemFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			return simulate(cmd, args[0], &flags)
		},
	}
	cmd.Flags().Var((*command.PositiveInt)(&flags.settings.Cells), "cells", "the number of equal cells over x")
	cmd.Flags().IntVar(&flags.settings.Order, "order", 1, "the order `N` of the scheme: 1 is the paper's, and 2 is sharper")
	command.CompleteWith(cmd, "order", "1", "2")
	flags.AddOutput(cmd)
	command.AddTableFlags(cmd, &flags.tables)
	return cmd
}

type simulateSummary struct {
	output.Summary
	Cells       int          `json:"cells"`
	Steps       int          `json:"steps"`
	MassBalance output.Float `json:"mass_balance"`
	Order       int          `json:"order"`
	score                    // of the first component

	Components map[string]score `json:"components,omitempty"`
}

type score struct {
	EstimatedError output.Float `json:"estimated_error"`
	TruthL1        output.Float `json:"relative_l1"`
	TruthL2        output.Float `json:"relative_l2"`
}

func simulate(cmd *cobra.Command, path string, flags *simulateFlags) error {
	if order := flags.settings.Order; order != 1 && order != 2 {
		return fmt.Errorf("--order is %d; give 1 or 2", order)
	}
	if err := flags.settings.Validate(); err != nil {
		return fmt.Errorf("--cells: %w", err)
	}
	file, err := problem.Load(cmd.Context(), path, flags.tables)
	if err != nil {
		return err
	}
	if _, err := file.Simulation(); err != nil {
		return err
	}
	// A refusal should come before the work. But some faults show only while
	// solving, and --force must not have removed anything by then.
	open := sync.OnceValues(func() (*output.Folder, error) {
		return flags.Open(cmd, output.Run{Fingerprint: fingerprint(file, flags.settings), Inputs: file.Paths, Files: solution.Files(file.Components())})
	})
	if !flags.Force {
		if _, err := open(); err != nil {
			return err
		}
	}
	var points []field.Point // those of each component's truth, in turn
	truths := make([][]float64, len(file.Components()))
	for k := range truths {
		var own []field.Point
		own, truths[k] = sampleTruth(file.Component(k), flags.settings)
		points = append(points, own...)
	}
	result, err := assess(cmd.Context(), file, flags.settings, points)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	folder, err := open()
	if err != nil {
		return err
	}
	return presentSimulation(cmd, folder, file, result, flags.settings.Order, truths)
}

// assess gives one equation's result the shape of a system's.
func assess(ctx context.Context, file *problem.File, s godunov.Settings, points []field.Point) (*godunov.SystemResult, error) {
	if file.System != nil {
		return godunov.AssessSystem(ctx, file.System.Problem, s, points)
	}
	a, err := godunov.Assess(ctx, file.Problem.Problem, s, points)
	if err != nil {
		return nil, err
	}
	return &godunov.SystemResult{
		Fields: []*field.Field{a.Field}, Values: [][]float64{a.Values}, Steps: a.Steps, MassBalance: a.MassBalance,
		Errors: []float64{a.Error}, Error: a.Error, Notices: a.Notices,
	}, nil
}

// sampleTruth returns the file's own answer, if it has one. A formula is taken at
// the centres of the cells, or of a part of very many.
func sampleTruth(file *problem.File, s godunov.Settings) (points []field.Point, values []float64) {
	if file.Truth == nil {
		return nil, nil
	}
	const mostCells = 5000
	t, x := file.Problem.Domain.T, file.Problem.Domain.X
	grid := field.New(field.Nodes(t.Min, t.Max, s.Times), field.Centres(x.Min, x.Max, min(s.Cells, mostCells)))
	return file.Truth.Sample(grid.Points())
}

func fingerprint(file *problem.File, s godunov.Settings) string {
	return stored.Digest(file.Fingerprint, stored.Record("godunov.Settings", "Cells", s.Cells, "Times", s.Times, "CFL", s.CFL, "Step", s.Step,
		"SecondOrder", stored.IfSet(s.Order == 2)))
}

// flagAdvice puts the flags into the library's remedies.
var flagAdvice = strings.NewReplacer("use more cells", "raise --cells", "or second order", "or use --order 2")

func presentSimulation(cmd *cobra.Command, folder *output.Folder, file *problem.File, result *godunov.SystemResult, order int, truths [][]float64) error {
	d, cells := file.Problem.Domain, len(result.Fields[0].X)
	if err := solution.Save(folder, file.Components(), result.Fields...); err != nil {
		return err
	}
	var (
		run      report.Table
		pictures []command.Picture
	)
	run.Add("cells", strconv.Itoa(cells))
	run.Add("order", strconv.Itoa(order))
	run.Add("time steps", strconv.Itoa(result.Steps))
	run.Add("error in the mass balance", command.Percent(result.MassBalance))
	scores, first := map[string]score{}, 0
	for k, name := range file.Components() {
		c, u := solution.Component{Name: name, Index: k}, result.Fields[k]
		pictures = append(pictures,
			command.Picture{Name: c.File(solution.FieldPNG), Caption: "The mean of " + name + " in each cell.", Figure: solution.DomainMaps(d, figure.Panel{Field: u, Scale: &figure.Scale{Label: name}})},
			c.Profiles(d, u, nil))
		of, l1, l2 := solution.Of(file, c), math.NaN(), math.NaN()
		run.Add("estimated error"+of+", relative L1", command.Percent(result.Errors[k]))
		if truth := truths[k]; len(truth) > 0 {
			values := result.Values[k][first:][:len(truth)]
			l1, l2, first = field.RelativeL1(values, truth), field.RelativeL2(values, truth), first+len(truth)
			run.Add("error"+of+" against the truth, relative L1", command.Percent(l1))
			run.Add("error"+of+" against the truth, relative L2", command.Percent(l2))
		}
		scores[name] = score{output.Float(result.Errors[k]), output.Float(l1), output.Float(l2)}
	}
	figures, err := command.SavePictures(folder, pictures...)
	if err != nil {
		return err
	}
	if err := command.PrintTables(cmd, run); err != nil {
		return err
	}

	parameters := make(map[string]float64)
	for _, param := range file.Params() {
		parameters[param.Name] = param.Value
	}
	notices := slices.Concat(file.Notices, result.Notices)
	for i := range notices {
		notices[i].Text = flagAdvice.Replace(notices[i].Text)
	}
	if len(file.Problem.Readings) > 0 || file.System != nil && len(file.System.Readings) > 0 {
		notices.Notef(notice.UnusedInput, "simulate uses no readings and fits no parameters; solve does both")
	}
	method, summary := "Godunov's finite-volume method", simulateSummary{
		Summary: command.NewSummary(cmd, parameters, 0, notices),
		Cells:   cells, Steps: result.Steps, MassBalance: output.Float(result.MassBalance), Order: order, score: scores[file.Components()[0]],
	}
	if file.System != nil {
		method, summary.Components = "Finite volumes, with the flux of Harten, Lax and van Leer", scores
	}
	return command.Finish(cmd, folder, report.Report{
		Title:    "Simulation of " + filepath.Base(file.Path),
		Subtitle: method,
		Sections: []report.Section{
			{Title: "Solution", Figures: figures},
			{Title: "How it was made", Tables: []report.Table{solution.ProblemTable(file), run}},
		},
	}, summary)
}
