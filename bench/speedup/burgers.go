package main

import (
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
	var trained, script runs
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
	}
	b.row("Burgers: relative L2", "%.1e", trained.errors)
	b.row("  training", "%.1f s", trained.seconds)
	b.row("  the script, until it first reaches 1e-5", "%.1f s", script.seconds)
	b.row("  its relative L2 then", "%.1e", script.errors)
	b.ratio("  training over the script", trained.seconds, script.seconds)
	return nil
}

func (b *bench) precise(ctx context.Context) error {
	t, err := b.burgersTask()
	var r runs
	for seed := 1; seed <= *rounds && err == nil; seed++ {
		_, err = t.train(ctx, &r, pinn.Precise, seed)
	}
	b.row("Burgers, precise: relative L2", "%.1e", r.errors)
	b.row("  training", "%.0f s", r.seconds)
	return err
}

// inverse fits both coefficients to scattered readings, as in Raissi, Perdikaris and
// Karniadakis (2019). The noise is a share of the truth's standard deviation.
func (b *bench) inverse(ctx context.Context, noise float64) error {
	const count = 2000
	t, err := b.burgersTask()
	if err != nil {
		return err
	}
	var r runs
	var convection, viscosity []float64
	deviation := noise * stat.StdDev(t.truth, nil)
	for seed := 1; seed <= *rounds; seed++ {
		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		var readings []law.Reading
		for _, i := range rng.Perm(len(t.truth))[:count] {
			u := t.truth[i] + deviation*rng.NormFloat64()
			readings = append(readings, law.Reading{T: t.points[i].T, X: t.points[i].X, U: u})
		}
		if t.path, err = b.poseInverse(readings); err != nil {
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
	b.row(fmt.Sprintf("inverse Burgers, %g %% noise: error of the convection", 100*noise), "%.2g %%", convection)
	b.row("  error of the viscosity", "%.2g %%", viscosity)
	b.row("  training", "%.1f s", r.seconds)
	return nil
}

// poseInverse writes the problem with its readings, and returns its path.
func (b *bench) poseInverse(readings []law.Reading) (string, error) {
	const problem = `
[law]
flux = "c*u^2/2"
c = 0.001
viscosity = "exp(-6)"
fit = ["c", "viscosity"]

[domain]
t = [0, 1]
x = [-1, 1]

[readings]
file = "inverse.csv"
`
	table := []byte("t,x,u\n")
	for _, r := range readings {
		table = fmt.Appendf(table, "%v,%v,%v\n", r.T, r.X, r.U)
	}
	path := filepath.Join(b.scratch, "inverse")
	err := errors.Join(os.WriteFile(path+".csv", table, 0o644), os.WriteFile(path+".toml", []byte(problem), 0o644))
	return path + ".toml", err
}
