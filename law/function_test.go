package law_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

func reacting() law.Problem {
	return law.Problem{
		Flux:   law.BuckleyLeverett{MobilityRatio: 3},
		Domain: law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Max: 1}},
		Source: &law.Function{
			Parameters: []law.Param{{Name: "rate", Value: 5}},
			At: func(_, _, _ dual.Number, params []dual.Number) dual.Number {
				return dual.Div(params[1], params[0])
			},
		},
	}
}

func TestFluxAndSourceShareParameters(t *testing.T) {
	p, half := reacting(), dual.Const(0.5)
	params := law.Values(p.Params())
	if f, s := p.FluxFunction().At(half, half, half, params).Real,
		p.Source.At(half, half, half, params).Real; f != 0.25 || s != 5.0/3 {
		t.Errorf("a flux of %v and a source of %v", f, s)
	}
	if p.FluxVaries() || p.KeepsRange() {
		t.Error("a source must leave the flux uniform, and the range free")
	}
	if got := law.Bind(p.Source)(half).Real; !math.IsNaN(got) {
		t.Errorf("a function of t and x has the value %v without them", got)
	}
}

func TestFaultySourcesAndEnds(t *testing.T) {
	for want, spoil := range map[string]func(p *law.Problem){
		"set At":                        func(p *law.Problem) { p.Source.At = nil },
		"rising order":                  func(p *law.Problem) { p.Source.BreaksX = []float64{2, 1} },
		"rate is NaN":                   func(p *law.Problem) { p.Source.Parameters[0].Value = math.NaN() },
		"declares mobility_ratio again": func(p *law.Problem) { p.Source.Parameters[0].Name = "mobility_ratio" },
		"takes no value":                func(p *law.Problem) { p.Left, p.LeftKind = law.Constant(0), law.Wall },
		"needs a value":                 func(p *law.Problem) { p.RightKind = law.GivenGradient },
		"unknown kind":                  func(p *law.Problem) { p.RightKind = 9 },
		"takes no boundary":             func(p *law.Problem) { p.Domain.Periodic, p.LeftKind = true, law.Open },
	} {
		p := reacting()
		spoil(&p)
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
