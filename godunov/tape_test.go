package godunov_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/system"
)

func TestTangentsAreTheDifferencesOfReplays(t *testing.T) {
	unit := law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Max: 1}}
	ring := unit
	ring.Periodic = true
	road := system.FromScalar(law.Problem{Flux: lwr.Greenshields{FreeSpeed: 1, JamDensity: 2}}).Law
	channel := system.ShallowWater{Gravity: 1, Manning: 0.5,
		Bed:   law.Sampled{Knots: []float64{0, 1}, Values: []float64{0.1, 0}},
		Width: law.ConditionFunc(func(x float64) float64 { return 2 + x })}
	for name, c := range map[string]struct {
		system.Problem
		left, right []string
	}{
		"road":         {system.Problem{Law: road, Domain: unit}, []string{"u"}, []string{"u"}},
		"viscous ring": {system.Problem{Law: road, Domain: ring, Viscosity: 0.02}, nil, nil},
		"channel":      {system.Problem{Law: channel, Domain: unit}, []string{"q"}, []string{"h"}},
		"gas": {system.Problem{Law: system.Euler{Gamma: 1.4}, Domain: unit}, []string{"density", "pressure"},
			[]string{"pressure"}},
	} {
		var all []*godunov.Free
		state := func(names []string) (s system.State) {
			for _, name := range names {
				free := &godunov.Free{Span: unit.T}
				for i := range 6 {
					value := 0.5 + 0.03*float64(i)
					if name == "q" || name == "velocity" {
						value /= 3
					}
					free.Values, free.Inputs = append(free.Values, value), append(free.Inputs, 6*len(all)+i)
				}
				if s == nil {
					s = system.State{}
				}
				s[name], all = free, append(all, free)
			}
			return s
		}
		p := c.Problem
		p.Initial, p.Left.State, p.Right.State = state(system.Names(p.Law)), state(c.left), state(c.right)
		points := field.New(field.Nodes(0, 1, 7), []float64{0, 0.37, 0.9}).Points()
		for order := 1; order <= 2; order++ {
			tape, err := godunov.Record(t.Context(), p, godunov.Scheme{Cells: 30, Order: order}, points, 1e6)
			if err != nil {
				t.Fatal(name, err)
			}
			weights, derivatives := make([][]float64, len(tape.Values)), make([][]float64, 6*len(all))
			for k := range weights {
				weights[k] = slices.Repeat([]float64{float64(k + 1)}, len(points))
			}
			for i := range derivatives {
				derivatives[i] = make([]float64, len(points))
			}
			_, err = tape.Tangents(t.Context(), weights, func(point int, inputs []int, slopes []float64) {
				for i, input := range inputs {
					derivatives[input][point] = slopes[i]
				}
			})
			if err != nil {
				t.Fatal(name, err)
			}
			var missed, whole float64
			for input, got := range derivatives {
				const step = 1e-6
				value := &all[input/6].Values[input%6]
				*value += step
				changed, _ := tape.Replay(t.Context(), p, points)
				*value -= step
				for i := range points {
					want := 0.0
					for k := range changed {
						want += weights[k][i] * (changed[k][i] - tape.Values[k][i]) / step
					}
					missed, whole = math.Hypot(missed, got[i]-want), math.Hypot(whole, want)
				}
			}
			if !(missed < 0.03*whole) {
				t.Errorf("%s, order %d: the tangents miss by %.2g of %.2g", name, order, missed, whole)
			}
		}
	}
}

func TestATapeGivesUpOnFastWaves(t *testing.T) {
	p := system.FromScalar(law.Problem{
		Flux: lwr.Greenshields{FreeSpeed: 1e6, JamDensity: 1}, Initial: law.Constant(0.1),
		Domain: law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Max: 1}},
	})
	if _, err := godunov.Record(t.Context(), p, godunov.Scheme{Cells: 16, Order: 1}, nil, 1e6); !errors.Is(err,
		godunov.ErrTooManySteps) {
		t.Errorf("got %v", err)
	}
}

func solveAt(t *testing.T, p system.Problem, cells int, times, places []float64) [][]float64 {
	t.Helper()
	settings := godunov.DefaultSettings()
	settings.Cells, settings.Times = cells, 2
	r, err := godunov.SolveSystem(t.Context(), p, settings, field.New(times, places).Points())
	if err != nil {
		t.Fatal(err)
	}
	return r.Values
}

func TestAChannelOfVaryingWidthStartsSteadyAndKeepsItsDischarge(t *testing.T) {
	width := law.ConditionFunc(func(x float64) float64 { return 20 + 8*math.Sin(x/400) })
	rain := system.ExpressionFunc(func([]dual.Number, dual.Number, dual.Number, []dual.Number) dual.Number {
		return dual.Const(0.004)
	})
	rating := system.FeedbackFunc(func(w []float64, _ float64) float64 { return 25 * math.Pow(w[0], 1.5) })
	p := system.Problem{
		Law: system.ShallowWater{
			Gravity: 9.81, Manning: 0.03, Width: width, Inflow: rain,
			Bed: law.Sampled{Knots: []float64{0, 5000}, Values: []float64{2, 0}},
		},
		Domain: law.Domain{T: law.Interval{Max: 3000}, X: law.Interval{Max: 5000}},
		Steady: true,
		Left:   system.End{State: system.State{"discharge": law.Constant(30)}},
		Right:  system.End{State: system.State{"discharge": rating}},
	}
	places := field.Nodes(0, 5000, 11)
	w := solveAt(t, p, 200, []float64{0, 3000}, places)
	for j, x := range places {
		if got := w[1][j] * width(x); math.Abs(got/(30+0.004*x)-1) > 0.003 || math.Abs(w[0][j]-w[0][j+11]) > 1e-4 {
			t.Errorf("at %g the discharge is %g, and the depth goes from %g to %g", x, got, w[0][j], w[0][j+11])
		}
	}
	if want := math.Pow(2, 2.0/3); math.Abs(w[0][10]-want) > 0.005 {
		t.Errorf("the outlet is %g deep, want %g", w[0][10], want)
	}

	p.Law = system.ShallowWater{Gravity: 9.81, Width: law.Piecewise{Breaks: []float64{2100}, Values: []float64{10, 40}},
		Bed: p.Law.(system.ShallowWater).Bed}
	p.Steady, p.Initial = false, system.State{"level": law.Constant(3), "velocity": law.Constant(0)}
	p.Left, p.Right = system.End{Kind: law.Wall}, system.End{Kind: law.Wall}
	if moving := floats.Norm(solveAt(t, p, 50, []float64{3000}, places)[1], math.Inf(1)); moving > 1e-11 {
		t.Errorf("a lake moves by %g", moving)
	}
}

// Barenblatt's solution of u_t = (2u u_x)_x.
func TestViscosityMayDependOnTheState(t *testing.T) {
	exact := func(t, x float64) float64 { return max(1-x*x/12/math.Pow(t, 2.0/3), 0) / math.Cbrt(t) }
	p := system.FromScalar(law.Problem{
		Flux:   law.FluxFunc(func(dual.Number) dual.Number { return dual.Number{} }),
		Domain: law.Domain{T: law.Interval{Min: 1, Max: 4}, X: law.Interval{Min: -7, Max: 7}},
		Initial: law.ConditionFunc(func(x float64) float64 {
			return exact(1, x)
		}), LeftKind: law.Wall, RightKind: law.Wall,
	})
	p.Functions = []system.Function{{Name: "viscosity", Of: "u", Curve: law.ConditionFunc(func(u float64) float64 {
		return 2 * u
	})}}
	places := field.Nodes(-6, 6, 13)
	for j, u := range solveAt(t, p, 200, []float64{4}, places)[0] {
		if want := exact(4, places[j]); math.Abs(u-want) > 5e-4 {
			t.Errorf("u(%g) is %g, want %g", places[j], u, want)
		}
	}
}
