package pinn

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// everyTerm has a flux that varies and jumps, a source in the state, and a parameter to fit in each.
func everyTerm(viscosity float64, left, right law.EndKind) Problem {
	p := sensed("shock-upstream", 41, 0.2, 0.7)
	p.Initial, p.Viscosity, p.Fit = law.Piecewise{Breaks: []float64{0.5}, Values: []float64{0.8, 0.2}}, viscosity, []string{"v", "r"}
	p.Flux = &law.Function{BreaksX: []float64{0.4}, Parameters: []law.Param{{Name: "v", Value: 1, Positive: true}},
		At: func(u, t, x dual.Number, params []dual.Number) dual.Number {
			f := dual.Mul(dual.Mul(params[0], dual.Shift(2, dual.Mul(t, dual.Sin(x)))), dual.Mul(u, dual.Shift(1, dual.Neg(u))))
			if x.Real < 0.4 {
				return dual.Neg(f)
			}
			return f
		}}
	p.Source = &law.Function{Parameters: []law.Param{{Name: "r", Value: -0.5}},
		At: func(u, t, x dual.Number, params []dual.Number) dual.Number {
			return dual.Mul(dual.Mul(params[1], dual.Add(t, x)), dual.Mul(u, u))
		}}
	if p.LeftKind, p.RightKind = left, right; left > law.Wall {
		p.Left, p.Right = law.Constant(0.1), law.Constant(-0.1)
	}
	return p
}

func ringOf(p Problem) Problem {
	p.Domain.Periodic, p.Left, p.Right, p.LeftKind, p.RightKind = true, nil, nil, law.GivenState, law.GivenState
	return p
}

func sourceOf(f func(u, t, x dual.Number) dual.Number) *law.Function {
	return &law.Function{At: func(u, t, x dual.Number, _ []dual.Number) dual.Number { return f(u, t, x) }}
}

func mustObjective(t *testing.T, p Problem, s Settings) *objective {
	t.Helper()
	o, err := newObjective(p, s)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestTheScaleComesFromTheLaw(t *testing.T) {
	filling := problemOf("still-burgers")
	filling.Left, filling.LeftKind = law.Constant(2e6), law.GivenFlux
	for name, c := range map[string]struct {
		p      Problem
		lo, hi float64
	}{
		"walls":            {problemOf("kynch"), 0, 1},
		"a queue":          {problemOf("speed-limit"), 0.3, 0.88},
		"a narrow source":  {problemOf("on-ramp"), 0.1, 0.168},
		"an empty domain":  {filling, 0, 2000},
		"a bounded growth": {problemOf("reaction"), 0, 1},
	} {
		got, err := c.p.states()
		if slack := 0.06 * (c.hi - c.lo); err != nil || math.Abs(got.Min-c.lo) > slack || math.Abs(got.Max-c.hi) > slack {
			t.Errorf("%s: states %v, error %v; want about [%g, %g]", name, got, err, c.lo, c.hi)
		}
	}
}

func TestOnlyAProblemThatStaysSmoothGetsGaussNewton(t *testing.T) {
	damped := func(rate float64) Problem {
		p := problemOf("periodic") // which breaks unless the rate is above 2π
		p.Source = sourceOf(func(u, _, _ dual.Number) dual.Number { return dual.Scale(-rate, u) })
		return p
	}
	for name, c := range map[string]struct {
		p    Problem
		want Optimizer
	}{
		"manufactured": {problemOf("manufactured"), Auto}, "reaction": {problemOf("reaction"), Auto}, "strongly damped": {damped(9), Auto},
		"weakly damped": {damped(5), SOAP}, "on-ramp": {problemOf("on-ramp"), SOAP}, "walls": {problemOf("kynch"), SOAP},
	} {
		if got := Sharp(c.p).Optimizer; got != c.want {
			t.Errorf("%s: optimizer %s, want %s", name, got, c.want)
		}
	}
}

func TestANarrowSourceCountsInFull(t *testing.T) {
	const from, width = 0.4, 1e-5
	p := problemOf("on-ramp")
	p.Source = sourceOf(func(_, _, x dual.Number) dual.Number {
		if x.Real < from || x.Real > from+width {
			return dual.Number{}
		}
		return dual.Const(0.05 / width)
	})
	p.Source.BreaksX = []float64{from, from + width}
	o := mustObjective(t, p, tiny(Sharp(p), 1))
	for x, want := range map[float64]float64{0.39: 0, 0.41: 0.05} {
		if got := o.integral.alongTrack(0, o.frame.point(1, x)) * o.frame.Unit / o.frame.speed(); math.Abs(got-want) > 1e-9 {
			t.Errorf("the source adds a flow of %g up to x = %g, want %g", got, x, want)
		}
	}
	if got := o.states.Max; math.Abs(got-0.168) > 0.01 {
		t.Errorf("the states reach %g, want about 0.168", got)
	}
}

// With all weights zero, the model is the mean state alone, which decays as exp(rt).
func TestTheMeanOfARingFollowsTheSource(t *testing.T) {
	p := problemOf("periodic")
	p.Readings, p.Fit = []law.Reading{{T: 1, X: 0.5, U: 0.1}}, []string{"r"}
	p.Source = &law.Function{Parameters: []law.Param{{Name: "r", Value: -2}},
		At: func(u, _, _ dual.Number, params []dual.Number) dual.Number { return dual.Mul(params[0], u) }}
	o := mustObjective(t, p, tiny(Sharp(p), 1))
	params := o.start()
	clear(params[:o.stack.Len()])
	m, err := Load(strings.NewReader(saved(t, o.model(params))))
	if err != nil {
		t.Fatal(err)
	}
	want := 0.5 * math.Exp(-2)
	if got := m.Field(1, []float64{1}, []float64{0.3}).U[0]; math.Abs(got/want-1) > 1e-3 {
		t.Errorf("the mean at t = 1 is %g, want %g", got, want)
	}
	time := o.frame.point(1, 0).T
	ofRate := law.Sampled{Knots: o.integral.times, Values: o.integral.gains[1]}.At(time) * o.frame.Unit / (shiftGain * o.flux.fitted[0].unit)
	if math.Abs(ofRate/want-1) > 1e-3 {
		t.Errorf("its derivative in r is %g, want %g", ofRate, want)
	}
	if got := o.massBalance(params); got > 1e-3 {
		t.Errorf("the mass balance is off by %g", got)
	}
}

func TestAnOpenEndHoldsItsStateWhileWavesEnter(t *testing.T) {
	p := problemOf("shock-upstream")
	p.Left, p.LeftKind = nil, law.Open
	o := mustObjective(t, p, tiny(Sharp(p), 1))
	inside := slices.Concat(slices.Repeat([]float64{o.frame.scale(0.3)}, 300), slices.Repeat([]float64{o.frame.scale(0.9)}, endKnots-300))
	e := o.data.ends[0]
	e.update(o.flux, o.flux.riemann(o.data.states, true), inside)
	if held := o.frame.unscale(e.states[299]); math.Abs(held-0.2) > 1e-12 || !e.imposes[299] || slices.Contains(e.imposes[300:], true) {
		t.Errorf("the end holds %g; want 0.2, until the queue arrives and leaves through it", held)
	}
}

func TestAModelTakesTheLowestVersion(t *testing.T) {
	for name, want := range map[string]string{"on-ramp": "1", "kynch": "1", "speed-limit": "2"} {
		o := mustObjective(t, problemOf(name), tiny(Sharp(problemOf(name)), 1))
		if text := strings.Join(strings.Fields(saved(t, o.model(o.start()))), ""); !strings.Contains(text, `"version":`+want) {
			t.Errorf("%s is not of version %s: %.60s", name, want, text)
		}
	}
}

func TestALaggedSourceResumesWithTheSameBits(t *testing.T) {
	p := ringOf(everyTerm(0, law.Wall, law.Wall))
	s := tiny(Sharp(p), 30)
	var checkpoints [][]byte
	want := mustTrain(t, p, s, Hooks{Checkpoint: func(data []byte) error { checkpoints = append(checkpoints, data); return nil }})
	if got := mustTrain(t, p, s, Hooks{Resume: checkpoints[3]}); saved(t, got.Model) != saved(t, want.Model) {
		t.Error("the resumed model differs")
	}
	p.Source = &law.Function{Parameters: p.Source.Parameters, At: func(u, _, _ dual.Number, _ []dual.Number) dual.Number { return u }}
	if _, err := Train(t.Context(), p, s, Hooks{Resume: checkpoints[3]}); !errors.Is(err, ErrChanged) {
		t.Errorf("another source gave error %v", err)
	}
}

func TestALawOfEachKind(t *testing.T) {
	for name, steps := range map[string]int{"on-ramp": 500, "speed-limit": 1800, "manufactured": 24, "outlet": 500} {
		t.Run(name, func(t *testing.T) {
			c := cases.Named(name)
			r, truth := trainBriefly(t, problemOf(name), steps), c.Truth(51, 200)
			e := field.RelativeL1(estimate(r, truth), truth.U)
			if t.Logf("relative L1 %.2g, distance %.2g", e, r.Verdict.Distance); !(e < 0.02) || !(r.Verdict.Distance < rightDistance) || r.Verdict.Warnings != nil {
				t.Errorf("relative L1 %g, distance %g, warnings %q", e, r.Verdict.Distance, r.Verdict.Warnings)
			}
		})
	}
}

func TestARampsFlowIsFittedFromASensorDownstream(t *testing.T) {
	p := problemOf("on-ramp")
	ramp := p.Source
	p.Readings, p.Fit = sensed("on-ramp", 41, 0.8).Readings, []string{"share"}
	p.Source = &law.Function{BreaksX: ramp.BreaksX, Parameters: []law.Param{{Name: "share", Value: 0.3, Positive: true}},
		At: func(u, t, x dual.Number, params []dual.Number) dual.Number {
			return dual.Mul(params[0], ramp.At(u, t, x, nil))
		}}
	r := trainBriefly(t, p, 600)
	if got := r.Model.Parameters()["share"]; math.Abs(got-1) > 0.02 || r.Verdict.Notices.Has(notice.UndeterminedParameter) {
		t.Errorf("the share is %g, want 1; warnings %q", got, r.Verdict.Warnings)
	}
}
