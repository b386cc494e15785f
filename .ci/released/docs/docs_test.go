// Package docs_test holds the Go code of the release's README and manual.
package docs_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/repro"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
	"github.com/stackpinn/stackpinn/traffic"
	"github.com/stackpinn/stackpinn/train"
)

// The README's call, on readings of a fan whose free speed is 1.5.
func TestREADME(t *testing.T) {
	ctx := t.Context()
	var readings []law.Reading
	for _, p := range field.New(field.Nodes(0, 2, 11), field.Nodes(0, 5, 6)).Points() {
		readings = append(readings, law.Reading{T: p.T, X: p.X, U: (0.8 - 0.12*p.X + 0.18*p.T) / (1 + 0.36*p.T)})
	}

	result, err := pinn.Solve(ctx, pinn.Problem{
		Problem: law.Problem{
			Flux:   lwr.Greenshields{FreeSpeed: 1, JamDensity: 1},
			Domain: law.Domain{T: law.Interval{Max: 2}, X: law.Interval{Max: 5}},
		},
		Readings: readings, // []law.Reading{{T: 0.1, X: 2.5, U: 0.4}, …}
		Fit:      []string{"free_speed"},
	})

	if err != nil {
		t.Fatal(err)
	}
	u := make([]float64, 1)
	result.Model.Predict(u, []field.Point{{T: 1, X: 0.5}})
	if want := 0.92 / 1.36; !(math.Abs(u[0]-want) < 0.01) {
		t.Errorf("u(1, 0.5) is %g, want %g", u[0], want)
	}
}

// The call of docs/library.md under Levenberg–Marquardt. That page's other code is in
// ../stack/example_fisher_test.go.
func Example_resampling() {
	ctx := context.Background()
	line := stack.NewResidualTerm("line", nil, mlp.Value, func(r []dual.Number, s *stack.Sample) {
		r[0] = dual.Shift(-s.Points[0].X, s.Jets[0].U)
	})
	draw := func(_ []float64, _ int, rng *rand.Rand) {
		line.Points = nil
		for range 32 {
			line.Points = append(line.Points, field.Point{X: rng.Float64()})
		}
	}
	net := stack.New(stack.Waves{{X: 1}}, 1, stack.Network(1, []int{4}, 1))
	loss := stack.NewLoss(net, 0, line)
	state := train.State{Params: make([]float64, loss.Len())}
	net.Init(state.Params, stack.Start{}, 1)

	problem, err := loss.LeastSquares()
	check(err)
	lm, err := optim.NewLevenbergMarquardt(loss.Len())
	check(err)
	_, err = train.RunLeastSquares(ctx, &state, problem, lm,
		train.Resampling{Every: 20, Draw: draw}, train.Settings{Steps: 200})
	check(err)

	fmt.Printf("%.3f\n", loss.Model(state.Params).Predict([]field.Point{{X: 0.5}}, mlp.Value)[0].U)
	// Output: 0.500
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// The names that the manual gives in its prose, and that no example uses.
var _ = []any{
	congestion.NewRoad,
	dual.Const, dual.HuberRoot, dual.Max,
	fourdvar.Sample,
	godunov.Reference, godunov.Solve, godunov.SolveSystem, new(godunov.Tape),
	new(law.Flux),
	mlp.None, (*mlp.Network).NewMixedPass, (*mlp.Pass).Jacobian,
	new(optim.LeastSquares), (*optim.LevenbergMarquardt).Step, (*optim.LevenbergMarquardt).Covariance,
	optim.Converged, optim.Stalled, optim.IterationLimit, optim.Stopped,
	pinn.Load, (*pinn.Model).Save, pinn.Paper, pinn.SolveSystem, new(pinn.GaussNewton), pinn.Hooks{}.Resume,
	pinn.Verdict{}.Terms, pinn.Verdict{}.Distance,
	repro.Run.Problem, repro.Run.Settings,
	sensor.Points, sensor.ReadCounts, sensor.ReadTruth, new(sensor.Set).Source,
	stack.Howard, new(stack.InputMap), new(stack.Kinked), new(stack.Anchor),
	new(stack.Stage), new(stack.MixedStage), new(stack.Pass), stack.RowPass.BackwardRows,
	stack.Load, (*stack.Stack).Load, (*stack.Model).Save,
	(*stack.Loss).CheckGradient, (*stack.Loss).Terms, new(stack.Loss).Mixed, new(stack.Loss).Penalty,
	(*stack.Sample).Lift, (*stack.Sample).Slope, new(stack.Sample).Stage,
	stack.ResidualTerm{Count: 1, Group: 1, Weight: 1, Weights: nil, Threshold: 0, PerStage: nil, Prepare: nil},
	new(system.Law), new(system.Custom), new(system.Euler), system.Riemann,
	traffic.Calibrate, traffic.LoadCalibration, (*traffic.Calibration).Apply,
	traffic.Compare, traffic.Fold.Validate, traffic.Load,
	(*traffic.Model).Band, (*traffic.Model).Detectors, (*traffic.Model).Fill,
	(*traffic.Model).Grid, (*traffic.Model).Notices,
}
