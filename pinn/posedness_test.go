package pinn

import (
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
)

func TestWhatAGoodFitWouldHideIsWarnedOf(t *testing.T) {
	for want, spoil := range map[string]func(*Problem){
		"from [0.2, 0.9] to [0.2, 9999]": func(p *Problem) { p.Readings[50].U = 9999 },
		"from [0.2, 0.9] to [-99, 0.9]":  func(p *Problem) { p.Readings[50].U = -99 },
		"many solutions":                 func(p *Problem) { p.Readings = p.Readings[:1] },
		"give an initial state":          func(p *Problem) { p.Readings, p.Left = nil, law.Constant(0.2) },
		"use the strong form":            func(p *Problem) { p.Viscosity = 0.1 },
	} {
		p := sensed("shock-upstream", 61, 0, 0.45, 1)
		s := tiny(Sharp(p), 1)
		spoil(&p)
		if got := mustTrain(t, p, s, Hooks{}).Verdict.Warnings; !says(got, want) {
			t.Errorf("no warning has %q: %q", want, got)
		}
	}
}

func TestOrdinaryProblemsRaiseNoDoubt(t *testing.T) {
	problems := map[string]Problem{"sensors": sensed("shock-upstream", 61, 0, 0.45, 1)}
	for _, c := range cases.All() {
		problems[c.Name] = problemOf(c.Name)
	}
	for name, p := range problems {
		o, err := newObjective(p, tiny(Sharp(p), 1))
		if err != nil {
			t.Fatal(err)
		}
		if got := o.checkPosedness(); got != nil {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestATraceOfViscosityDoesNotSmoothALinearLaw(t *testing.T) {
	for _, c := range []struct {
		viscosity float64
		right     law.Condition
		want      Form
	}{
		{1e-9, nil, Potential},
		{1e-5, nil, Strong},
		{1e-5, law.Constant(0), Potential},
		{1e-2, law.Constant(0), Strong},
	} {
		p := problemOf("corner-mismatch")
		p.Flux = law.FluxFunc(func(u dual.Number) dual.Number { return u })
		p.Viscosity, p.Right = c.viscosity, c.right
		if got := Sharp(p).Form; got != c.want {
			t.Errorf("viscosity %g, right end %v: %s form", c.viscosity, c.right, got)
		}
	}
}
