package law_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/law"
)

var (
	steps = law.Piecewise{Breaks: []float64{1, 2}, Values: []float64{10, 20, 40}}
	tent  = law.Sampled{Knots: []float64{0, 1, 3}, Values: []float64{0, 4, 2}}
	unit  = law.Interval{Max: 1}
)

func TestConditionsAtPoints(t *testing.T) {
	for _, c := range []struct {
		condition law.Condition
		at, want  float64
	}{
		{law.Constant(3), 9, 3},
		{steps, -5, 10}, {steps, 1, 20}, {steps, 1.5, 20}, {steps, 2, 40},
		{tent, -1, 0}, {tent, 0.25, 1}, {tent, 1, 4}, {tent, 2, 3}, {tent, 3, 2}, {tent, 9, 2},
	} {
		if got := c.condition.At(c.at); got != c.want {
			t.Errorf("%v at %v: got %v, want %v", c.condition, c.at, got, c.want)
		}
	}
}

func TestMean(t *testing.T) {
	quintic := law.ConditionFunc(func(x float64) float64 { return math.Pow(x, 5) })
	for _, c := range []struct {
		condition  law.Condition
		a, b, want float64
	}{
		{steps, 0.5, 3, 26}, {steps, 1, 2, 20}, {steps, 1.5, 1.5, 20}, {steps, 3, 0.5, 26}, {&steps, 0.5, 3, 26},
		{tent, -1, 4, 2}, {tent, 0.5, 2, 10.0 / 3},
		{quintic, 0, 2, 16.0 / 3},
	} {
		if got := law.Mean(c.condition, c.a, c.b); !(math.Abs(got-c.want) < 1e-13) {
			t.Errorf("%v from %v to %v: got %v, want %v", c.condition, c.a, c.b, got, c.want)
		}
	}
	if got := law.Mean(law.Constant(0.1), 0.3, 0.7); got != 0.1 {
		t.Errorf("a constant came back as %v", got)
	}
}

func TestRange(t *testing.T) {
	p := law.Problem{Flux: law.Burgers{}, Domain: law.Domain{T: unit, X: unit}}
	if lo, hi, err := p.Range(); !math.IsInf(lo, 1) || !math.IsInf(hi, -1) || err != nil {
		t.Errorf("with no conditions: got %v, %v, %v", lo, hi, err)
	}
	// The 5 is narrower than the scan, and the 99 lies beyond the domain.
	p.Initial = law.Piecewise{Breaks: []float64{0.3, 0.30001, 2}, Values: []float64{0, 5, 0, 99}}
	p.Right = law.ConditionFunc(func(t float64) float64 { return -t })
	if lo, hi, err := p.Range(); lo != -1 || hi != 5 || err != nil {
		t.Errorf("got %v, %v, %v; want -1 and 5", lo, hi, err)
	}
	p.Left = law.ConditionFunc(math.Log)
	if _, _, err := p.Range(); err == nil || !strings.Contains(err.Error(), "left state is -Inf at t = 0") {
		t.Errorf("got %v", err)
	}
}

func TestValidate(t *testing.T) {
	nan := math.NaN()
	valid := law.Problem{Flux: law.Burgers{}, Domain: law.Domain{T: unit, X: unit}, Initial: steps, Left: tent}
	if err := valid.Validate(); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(p *law.Problem){
		"no flux":                      func(p *law.Problem) { p.Flux = nil },
		"mobility_ratio is 0":          func(p *law.Problem) { p.Flux = law.BuckleyLeverett{} },
		"mobility_ratio is NaN":        func(p *law.Problem) { p.Flux = law.BuckleyLeverett{MobilityRatio: nan} },
		"viscosity is -1":              func(p *law.Problem) { p.Viscosity = -1 },
		"viscosity is NaN":             func(p *law.Problem) { p.Viscosity = nan },
		"domain t: [0, 0] is empty":    func(p *law.Problem) { p.Domain.T.Max = 0 },
		"domain x: [2, 1] is reversed": func(p *law.Problem) { p.Domain.X.Min = 2 },
		"domain x: [NaN, 1] is not":    func(p *law.Problem) { p.Domain.X.Min = nan },
		"takes no boundary condition":  func(p *law.Problem) { p.Domain.Periodic = true },
		"right state: value 1 is NaN":  func(p *law.Problem) { p.Right = law.Constant(nan) },
		"one more value than breaks":   func(p *law.Problem) { p.Initial = law.Piecewise{} },
		"break 2 (1) is not above": func(p *law.Problem) {
			p.Initial = law.Piecewise{Breaks: []float64{1, 1}, Values: steps.Values}
		},
		"break 1 is NaN": func(p *law.Problem) {
			p.Initial = law.Piecewise{Breaks: []float64{nan, 1}, Values: steps.Values}
		},
		"left state: there must be at": func(p *law.Problem) { p.Left = law.Sampled{} },
		"left state: knot 3 (2) is not a": func(p *law.Problem) {
			p.Left = law.Sampled{Knots: tent.Values, Values: tent.Knots}
		},
	} {
		p := valid
		spoil(&p)
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
