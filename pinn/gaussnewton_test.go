package pinn

import (
	"context"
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
	"github.com/stackpinn/stackpinn/train"
)

// convection is Burgers' flux times its one parameter.
type convection law.Param

func (c convection) Params() []law.Param { return []law.Param{law.Param(c)} }

func (convection) Eval(u dual.Number, params []dual.Number) dual.Number {
	return dual.Mul(params[0], law.Burgers{}.Eval(u, nil))
}

// briefly gives a viscous problem a network and iterations that take a moment.
func briefly(p Problem) Settings {
	s := Sharp(p)
	s.BaseWidths, s.GaussNewton.Iterations, s.GaussNewton.FirstPoints, s.GaussNewton.Points = []int{8, 8}, 80, 150, 300
	s.Compare, s.Lean = false, false
	return s
}

func TestGaussNewtonSolvesAViscousFront(t *testing.T) {
	p, truth := problemOf("viscous-front"), cases.Named("viscous-front").Truth(21, 100)
	r := mustTrain(t, p, briefly(p), Hooks{})
	if e := field.RelativeL2(estimate(r, truth), truth.U); !(e < 5e-5) || r.Iterations != r.Steps || len(warnings(r.Verdict)) > 0 {
		t.Errorf("relative L2 %g after %d iterations in %d steps; warnings %q", e, r.Iterations, r.Steps, warnings(r.Verdict))
	}
	s := briefly(p)
	s.GaussNewton.Goal = 0.01
	if r := mustTrain(t, p, s, Hooks{}); !r.Converged || r.Steps >= 80 {
		t.Errorf("an easy goal took %d iterations", r.Steps)
	}
}

func TestViscosityIsFitted(t *testing.T) {
	p := sensed("viscous-front", 21, field.Nodes(-1, 1, 11)...)
	p.Flux, p.Viscosity, p.Fit = convection{Name: "c", Value: 0.001}, 0.01, []string{"viscosity", "c"}
	r := mustTrain(t, p, briefly(p), Hooks{})
	got := r.Model.Parameters()
	if math.Abs(got["c"]-1) > 1e-3 || math.Abs(got["viscosity"]/0.1-1) > 2e-3 || r.Model.Viscosities()[0] != got["viscosity"] || len(warnings(r.Verdict)) > 0 {
		t.Errorf("fitted %v, with the warnings %q", got, warnings(r.Verdict))
	}

	for i, at := range p.Readings {
		p.Readings[i].U = at.X / (1 + at.T) // which solves the law under any viscosity
	}
	if v := mustTrain(t, p, briefly(p), Hooks{}).Verdict; !v.Notices.Has(notice.UndeterminedParameter) || !says(warnings(v), "viscosity cannot") {
		t.Errorf("straight profiles gave the warnings %q", warnings(v))
	}

	p.Viscosity = 0
	if err := p.Validate(); err == nil || !strings.Contains(err.Error(), "first guess") {
		t.Errorf("from zero: error %v", err)
	}
	p.Flux, p.Fit = convection{Name: "viscosity", Value: 2}, []string{"viscosity"}
	if m := mustTrain(t, p, tiny(Sharp(p), 3), Hooks{}).Model; math.Abs(m.Parameters()["viscosity"]-2) > 1 {
		t.Errorf("the flux's own parameter went from 2 to %v", m.Parameters())
	}
}

func TestGaussNewtonResumesToTheSameBits(t *testing.T) {
	for _, optimizer := range []Optimizer{LevenbergMarquardt, SOAP} {
		p := mixed()
		s := tiny(Sharp(p), 10)
		s.Optimizer, s.Threads = optimizer, 1
		s.GaussNewton = GaussNewton{Iterations: 10, Finish: true, FirstPoints: 30, Points: 90, ConditionPoints: 32, RedrawEvery: 3, Focus: 0.5}
		want := mustTrain(t, p, s, Hooks{})
		if last := want.History[len(want.History)-1]; want.Iterations != 10 || last.Step != want.Steps || want.Verdict.HeldBack == 0 {
			t.Fatalf("%s: %d iterations, %d steps, last report %+v", optimizer, want.Iterations, want.Steps, last)
		}
		s.Threads = 2
		for _, stop := range []int{want.Steps - 8, want.Steps - 4, want.Steps - 2, 9} {
			ctx, cancel := context.WithCancel(t.Context())
			var last []byte
			_, err := Train(ctx, p, s, Hooks{
				Checkpoint: func(data []byte) error { last = data; return nil },
				Progress: func(at train.Progress) {
					if at.Step == stop {
						cancel()
					}
				},
			})
			if cancel(); !errors.Is(err, context.Canceled) {
				t.Fatalf("%s: error %v", optimizer, err)
			}
			got := mustTrain(t, p, s, Hooks{Resume: last})
			if got.ResumedFrom != stop || saved(t, got.Model) != saved(t, want.Model) || !slices.Equal(got.History, want.History) || !slices.Equal(got.Verdict.Terms, want.Verdict.Terms) {
				t.Errorf("%s: stopped at step %d, and resumed from %d to another result", optimizer, stop, got.ResumedFrom)
			}
		}
	}
}

func TestWhereGaussNewtonIsTheDefault(t *testing.T) {
	front, corner := problemOf("viscous-front"), problemOf("viscous-front")
	corner.Left = law.Constant(0)
	step := problemOf("shock-speed")
	step.Viscosity = 0.1
	for i, p := range []Problem{front, corner, step, problemOf("periodic")} {
		if s := Sharp(p); (s.optimizer() == LevenbergMarquardt) != (i == 0) || s.Mixed == (i == 0) || Precise(p).Mixed {
			t.Errorf("problem %d gets %s, mixed %t", i, s.optimizer(), s.Mixed)
		}
	}
	s := Sharp(front)
	s.BaseWidths = []int{64, 64, 64, 64}
	if err := s.Validate(); err != nil || s.optimizer() != SOAP {
		t.Errorf("a large network gets %s, and the error %v", s.optimizer(), err)
	}
	s.Optimizer = LevenbergMarquardt
	if err := s.Validate(); err == nil || !strings.Contains(err.Error(), "the limit is 8192") {
		t.Errorf("error %v", err)
	}
}

func TestEachTermsLossIsReported(t *testing.T) {
	p := mixed()
	r := mustTrain(t, p, tiny(Sharp(p), 5), Hooks{})
	var names []string
	for _, term := range r.Verdict.Terms {
		if names = append(names, term.Name); !(term.Loss > 0) {
			t.Errorf("%+v", term)
		}
	}
	if want := []string{"law", "readings", "initial", "left", "right", "tracks", "guesses"}; !slices.Equal(names, want) {
		t.Errorf("terms %q, want %q", names, want)
	}
}
