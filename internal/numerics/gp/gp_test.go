package gp

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
)

var freeway = Covariance{
	Mean: 30, Spread: 10, Noise: 0.02,
	Waves: Kernel{0.16, 30, 1000, -0.2}, Trend: Kernel{0.25, 240, 1500, -0.2},
	Platoons: Kernel{0.02, 30, 200, 0.1}, Standing: Kernel{0.03, 3000, 300, 0}, Bias: Kernel{0.007, 600, 1, 0},
}

// waves are seen by three stations, and move upstream at 0.24 s/m.
func waves() (observed []Observation) {
	for t := 0.0; t < 600; t += 30 {
		for x := 0.0; x <= 1000; x += 500 {
			observed = append(observed, Observation{t, x, 28 + 12*math.Sin((t+0.24*x)/47), 1 + x/1000})
		}
	}
	return observed
}

func TestLikelihoodGradient(t *testing.T) {
	l := Likelihood{Patches: [][]Observation{waves()}, Prior: freeway, Threads: 1}
	rng, logs := rand.New(rand.NewPCG(1, 1)), make([]float64, noiseAt+1)
	for i := range logs {
		logs[i] = 0.4 * rng.NormFloat64()
	}
	for _, l.Timing = range []bool{true, false} {
		got := make([]float64, len(logs))
		l.evaluate(got, logs)
		want := fd.Gradient(nil, func(x []float64) float64 { return l.evaluate(slices.Clone(x), x) }, logs, &fd.Settings{Formula: fd.Central, Step: 1e-5})
		if !floats.EqualApprox(got, want, 1e-7) {
			t.Errorf("timing %v:\ngot  %.6f\nwant %.6f", l.Timing, got, want)
		}
	}
}

func TestMaximize(t *testing.T) {
	l := Likelihood{Patches: [][]Observation{waves()}, Prior: freeway, Threads: 2, Timing: true}
	fit, err := l.Maximize(t.Context())
	if err != nil || math.Abs(fit.Waves.Pace+0.24) > 0.01 || fit.PaceEvidence() < 2 {
		t.Errorf("pace %g and error %v, want -0.24, timed", fit.Waves.Pace, err)
	}
	l.Patches[0][7].Value = math.NaN()
	if _, err := l.Maximize(t.Context()); !errors.Is(err, ErrSingular) {
		t.Errorf("a likelihood of NaN gave %v", err)
	}
}

// Conditioning on the rest is the long way to a leave-one-out residual, and needs the variance.
func TestVarianceAgreesWithLeaveOneOut(t *testing.T) {
	c, observed := freeway, waves()
	c.Bias.Variance = 0
	var all, rest Posterior
	if err := errors.Join(all.Condition(&c, observed), rest.Condition(&c, observed[1:])); err != nil {
		t.Fatal(err)
	}
	at := field.Point{T: observed[0].T, X: observed[0].X}
	residual := observed[0].Value - rest.At(&c, at, at.X)
	want := residual * residual / (rest.Variances([]field.Point{at})[0] + c.Spread*c.Spread*c.NoiseOf(observed[0]))
	if got := all.LeaveOneOut()[0]; math.Abs(got/want-1) > 1e-8 {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestLeaveGroupsOut(t *testing.T) {
	c, observed := freeway, waves()
	at, groups := field.Point{T: observed[0].T, X: observed[0].X}, []float64(nil)
	var others []Observation
	for _, o := range observed {
		if groups = append(groups, o.X); o.X != at.X {
			others = append(others, o)
		}
	}
	var all, rest Posterior
	if err := errors.Join(all.Condition(&c, observed), rest.Condition(&c, others)); err != nil {
		t.Fatal(err)
	}
	residuals, variances, err := all.LeaveGroupsOut(groups)
	residual := observed[0].Value - rest.At(&c, at, at.X)
	variance := rest.Variances([]field.Point{at})[0] + c.Spread*c.Spread*(c.NoiseOf(observed[0])+c.Bias.Variance)
	if err != nil || math.Abs(residuals[0]/residual-1) > 1e-6 || math.Abs(variances[0]/variance-1) > 1e-6 {
		t.Errorf("got %g, %g, %v; want %g, %g", residuals[0], variances[0], err, residual, variance)
	}
}
