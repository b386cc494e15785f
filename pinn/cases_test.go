package pinn

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/internal/pinn/verdict"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// trainBriefly trains the defaults for a small share of their steps and points.
// The command in bench/accuracy runs them in full.
func trainBriefly(t *testing.T, p Problem, steps int, changes ...func(*Settings)) *Result {
	if testing.Short() || kernel.Active() == kernel.Portable {
		t.Skip("training to accuracy needs vector kernels, and is not short")
	}
	t.Parallel()
	s := Sharp(p)
	s.Steps, s.StopEarly, s.PhysicsPoints, s.DataPoints, s.Threads = steps, false, 256, 128, 1
	s.Compare = false
	for _, change := range changes {
		change(&s)
	}
	return mustTrain(t, p, s, Hooks{})
}

func estimate(r *Result, like *field.Field) []float64 {
	return r.Model.Field(r.Model.Stages()-1, like.T, like.X).U
}

func TestACaseOfEachKind(t *testing.T) {
	for name, steps := range map[string]int{
		"metres-and-seconds": 700, "bounds": 700, "fan-burgers": 1200, "cubic-flux": 1500,
		"outflow-end": 500, "jam-entering": 900, "still-burgers": 20, "periodic": 1200,
		"viscous-front": 500, "unknown-speed-from-below": 1200, "undetermined-speed": 300,
	} {
		t.Run(name, func(t *testing.T) {
			c := cases.Named(name)
			r := trainBriefly(t, problemOf(name), steps, func(s *Settings) {
				s.GaussNewton.Points = 800
				if name == "jam-entering" {
					s.EndShare = 0 // with it, about half the seeds need the full run to let a shock in from a corner
				}
			})
			truth := c.Truth(51, 200)
			e := field.RelativeL1(estimate(r, truth), truth.U)
			if t.Logf("relative L1 %.2g", e); !(e < 0.02) {
				t.Errorf("relative L1 is %g", e)
			}
			for param, want := range c.Fitted {
				if got := r.Model.Parameters()[param]; math.Abs(got/want-1) > 0.01 {
					t.Errorf("%s is %g, want %g", param, got, want)
				}
			}
			v := r.Verdict
			if v.Notices.Has(notice.IdleEnd) != (c.IdleEnd != "") || v.Notices.Has(notice.UndeterminedParameter) != (len(c.Fit) > len(c.Fitted)) {
				t.Error(v.Notices)
			}
		})
	}
}

// The default optimizer amplifies rounding, so the two models agree only as those of two seeds do.
func TestOtherUnitsGiveAsGoodAModel(t *testing.T) {
	var fields [2][]float64
	t.Run("train", func(t *testing.T) {
		for i, name := range []string{"metres-and-seconds", "kilometres-and-hours"} {
			t.Run(name, func(t *testing.T) {
				fields[i] = estimate(trainBriefly(t, problemOf(name), 700), cases.Named(name).Truth(21, 100))
			})
		}
	})
	if fields[0] == nil || fields[1] == nil {
		t.Skip("the models were not trained")
	}
	floats.Scale(1000, fields[0])
	if e := field.RelativeL1(fields[0], fields[1]); !(e < 0.005) {
		t.Errorf("the models differ by %g", e)
	}
}

func TestARoadFromItsBoundary(t *testing.T) {
	p := Problem{Problem: roads.WithoutConditions(roads.Problem(1))}
	truth, err := roads.Truth(t.Context(), roads.Problem(1))
	if err != nil {
		t.Fatal(err)
	}
	p.Readings = roads.Boundary(truth)
	// The paper's method scores about 14 % in full.
	e := field.RelativeL2(estimate(trainBriefly(t, p, 2500), truth), truth.U)
	if t.Logf("relative L2 %.3f", e); !(e < 0.06) {
		t.Errorf("relative L2 is %g", e)
	}
}

func TestSensorsBeatInterpolation(t *testing.T) {
	places := []float64{-1, -0.6, -0.2, 0.2, 1}
	r := trainBriefly(t, sensed("shock-speed", 101, places...), 1000)
	c := cases.Named("shock-speed")
	truth := c.Truth(51, 200)
	var interpolated []float64
	for _, p := range truth.Points() {
		line := law.Sampled{Knots: places}
		for _, x := range places {
			line.Values = append(line.Values, c.Exact(p.T, x))
		}
		interpolated = append(interpolated, line.At(p.X))
	}
	ratio := field.RMSE(estimate(r, truth), truth.U) / field.RMSE(interpolated, truth.U)
	if t.Logf("ratio %.2f", ratio); !(ratio < 0.6) {
		t.Errorf("the error is %g of interpolation's", ratio)
	}
}

func TestALawOfEachKind(t *testing.T) {
	for name, steps := range map[string]int{"on-ramp": 500, "speed-limit": 1800, "manufactured": 24, "outlet": 500} {
		t.Run(name, func(t *testing.T) {
			c := cases.Named(name)
			r, truth := trainBriefly(t, problemOf(name), steps), c.Truth(51, 200)
			e := field.RelativeL1(estimate(r, truth), truth.U)
			if t.Logf("relative L1 %.2g, distance %.2g", e, r.Verdict.Distance); !(e < 0.02) || !(r.Verdict.Distance < verdict.Right) || warnings(r.Verdict) != nil {
				t.Errorf("relative L1 %g, distance %g, warnings %q", e, r.Verdict.Distance, warnings(r.Verdict))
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
		t.Errorf("the share is %g, want 1; warnings %q", got, warnings(r.Verdict))
	}
}
