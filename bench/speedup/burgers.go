package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/bench/internal/suite"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
)

func truthFile() string { return filepath.Join(os.Getenv("STACKPINN_DATA"), "burgers", "truth.csv") }

func (b *bench) burgersTask() (task, error) {
	t := task{path: filepath.Join(b.root, "examples", "burgers.toml")}
	if os.Getenv("STACKPINN_DATA") == "" {
		return t, errors.New("viscous Burgers needs its truth; set STACKPINN_DATA to the public data's folder")
	}
	columns, _, err := table.ReadFloats(context.Background(), truthFile(), table.Options{}, "t", "x", "u")
	if err != nil {
		return t, err
	}
	for i := range columns[0] {
		t.points = append(t.points, field.Point{T: columns[0][i], X: columns[1][i]})
	}
	t.truth = columns[2]
	return t, nil
}

// script returns the script's time and error after each iteration. It stops at the goal or the given time.
func (b *bench) script(ctx context.Context, seed int, seconds, goal float64) (curve runs, err error) {
	out, err := suite.Output(ctx, "", *python, filepath.Join(b.root, "bench", "peers", "gauss_newton.py"),
		truthFile(), "20,20,20,20", "2500", fmt.Sprint(seconds), fmt.Sprint(goal), fmt.Sprint(seed))
	if err != nil {
		return curve, err
	}
	for line := range strings.Lines(string(out)) {
		var iteration, spent, relativeL2 float64
		if _, err := fmt.Sscan(line, &iteration, &spent, &relativeL2); err != nil {
			return curve, fmt.Errorf("the script printed %q: %w", line, err)
		}
		curve.seconds, curve.errors = append(curve.seconds, spent), append(curve.errors, relativeL2)
	}
	return curve, nil
}

func (b *bench) burgers(ctx context.Context) error {
	const goal, patience = 1e-5, 180
	t, err := b.burgersTask()
	if err != nil {
		return err
	}
	var trained, script, solved, released runs
	for seed := 1; seed <= *rounds; seed++ {
		if _, err := t.train(ctx, &trained, pinn.Sharp, seed); err != nil {
			return err
		}
		if *python != "" {
			curve, err := b.script(ctx, seed, patience, goal)
			if err != nil {
				return err
			}
			last := len(curve.seconds) - 1
			script.add("the script", curve.seconds[last], curve.errors[last])
		}
		if *release != "" {
			if err := errors.Join(b.solve(ctx, &solved, b.binary, t, seed), b.solve(ctx, &released, *release, t, seed)); err != nil {
				return err
			}
		}
	}
	b.row("Burgers: relative L2", "%.1e", trained.errors, "1e-5")
	b.row("  training", "%.1f s", trained.seconds, "")
	b.row("  the script, until it first reaches 1e-5", "%.1f s", script.seconds, "")
	b.row("  its relative L2 then", "%.1e", script.errors, "")
	b.ratio("  training over the script", trained.seconds, script.seconds, "0.5")
	b.row("  a run of solve", "%.1f s", solved.seconds, "")
	b.row("  the release's", "%.1f s", released.seconds, "")
	b.row("  its relative L2", "%.1e", released.errors, "")
	b.ratio("  solve over the release's", solved.seconds, released.seconds, "0.5")
	return nil
}

func (b *bench) precise(ctx context.Context) error {
	t, err := b.burgersTask()
	var r runs
	for seed := 1; seed <= *rounds && err == nil; seed++ {
		_, err = t.train(ctx, &r, pinn.Precise, seed)
	}
	b.row("Burgers, precise: relative L2", "%.1e", r.errors, "1e-7")
	b.row("  training", "%.0f s", r.seconds, "300 s")
	return err
}

// inverse fits both coefficients to scattered readings, as in Raissi, Perdikaris and
// Karniadakis (2019). The noise is a share of the truth's standard deviation.
func (b *bench) inverse(ctx context.Context, noise float64, draws int, convectionGoal, viscosityGoal string) error {
	const (
		count = 2000
		keys  = "flux = 'c*u^2/2'\nc = 0.001\nviscosity = 'exp(-6)'\nfit = ['c', 'viscosity']"
	)
	t, err := b.burgersTask()
	if err != nil {
		return err
	}
	var r runs
	var convection, viscosity []float64
	deviation := noise * stat.StdDev(t.truth, nil)
	for seed := 1; seed <= draws; seed++ {
		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		var readings []law.Reading
		for _, i := range rng.Perm(len(t.truth))[:count] {
			readings = append(
				readings,
				law.Reading{T: t.points[i].T, X: t.points[i].X, U: t.truth[i] + deviation*rng.NormFloat64()},
			)
		}
		if t.path, err = b.pose("inverse", keys, law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Min: -1, Max: 1}}, readings); err != nil {
			return err
		}
		model, err := t.train(ctx, &r, pinn.Sharp, seed)
		if err != nil {
			return err
		}
		fitted := model.Parameters()
		log.Print("fitted ", fitted)
		convection = append(convection, 100*math.Abs(fitted["c"]-1))
		viscosity = append(viscosity, 100*math.Abs(fitted["viscosity"]/(0.01/math.Pi)-1))
	}
	b.row(
		fmt.Sprintf("inverse Burgers, %g %% noise: error of the convection", 100*noise),
		"%.2g %%",
		convection,
		convectionGoal,
	)
	b.row("  error of the viscosity", "%.2g %%", viscosity, viscosityGoal)
	b.row("  training", "%.1f s", r.seconds, "")
	return nil
}

// plot draws error against time. Our schedules depend on a run's length, so each of our points is a whole run.
func (b *bench) plot(ctx context.Context) error {
	const seed, scriptSeconds = 1, 90
	t, err := b.burgersTask()
	if err != nil {
		return err
	}
	chart := figure.Chart{
		Title: "Viscous Burgers",
		X:     figure.Axis{Label: "seconds", Log: true},
		Y:     figure.Axis{Label: "relative L2 error", Log: true},
	}
	for _, line := range []struct {
		name    string
		preset  func(pinn.Problem) pinn.Settings
		lengths []float64 // as shares of the preset's iterations
	}{{"sharp", pinn.Sharp, []float64{0.125, 0.25, 0.5, 0.75, 1, 2}}, {"precise", pinn.Precise, []float64{0.125, 0.375, 1.25}}} {
		var r runs
		for _, length := range line.lengths {
			if _, err := t.train(ctx, &r, func(p pinn.Problem) pinn.Settings {
				s := line.preset(p)
				s.GaussNewton.Iterations = int(length * float64(s.GaussNewton.Iterations))
				return s
			}, seed); err != nil {
				return err
			}
		}
		chart.Series = append(chart.Series, figure.Series{Name: line.name, X: r.seconds, Y: r.errors})
	}
	if *python != "" {
		curve, err := b.script(ctx, seed, scriptSeconds, 0)
		if err != nil {
			return err
		}
		chart.Series = append(chart.Series, figure.Series{Name: "NumPy script", X: curve.seconds, Y: curve.errors})
	}
	var picture bytes.Buffer
	if err := chart.WritePNG(&picture); err != nil {
		return err
	}
	return os.WriteFile(*plot, picture.Bytes(), 0o644)
}
