package godunov_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

func ownParams(p law.Problem) (values []float64) {
	for _, param := range p.Params() {
		values = append(values, param.Value)
	}
	return append(values, p.Viscosity)
}

// everyKindOfLaw returns problems with no initial state, for states in [0, 1].
func everyKindOfLaw() map[string]law.Problem {
	road := lwr.Greenshields{FreeSpeed: 1.5, JamDensity: 1.1}
	limit := &law.Function{
		Parameters: []law.Param{{Name: "slow", Value: 0.6}}, BreaksX: []float64{0.5},
		At: func(u, t, x dual.Number, params []dual.Number) dual.Number {
			f := dual.Mul(dual.Shift(1, dual.Scale(0.3, t)), dual.Mul(u, dual.Shift(1, dual.Neg(u))))
			if x.Real > 0.5 {
				return dual.Mul(params[0], f)
			}
			return f
		},
	}
	growth := &law.Function{
		Parameters: []law.Param{{Name: "rate", Value: 0.8}}, BreaksX: []float64{0.33},
		At: func(u, _, x dual.Number, params []dual.Number) dual.Number {
			return dual.Mul(dual.Mul(params[len(params)-1], x), dual.Mul(u, dual.Sub(params[0], u)))
		},
	}
	problems := map[string]law.Problem{
		"unknown ends":  {Flux: road},
		"not convex":    {Flux: law.BuckleyLeverett{MobilityRatio: 0.5}},
		"ring":          {Flux: road, Domain: law.Domain{Periodic: true}},
		"viscous":       {Flux: road, Viscosity: 0.02, Right: law.Constant(0.3)},
		"viscous ring":  {Flux: road, Viscosity: 0.02, Source: growth, Domain: law.Domain{Periodic: true}},
		"wall and open": {Flux: road, LeftKind: law.Wall, RightKind: law.Open},
		"given fluxes": {Flux: road, LeftKind: law.GivenFlux, Left: law.Constant(0.39), RightKind: law.GivenFlux,
			Right: law.Constant(0.35)},
		"viscous slopes": {Flux: road, Viscosity: 0.05, LeftKind: law.GivenGradient, Left: law.Constant(0.2),
			RightKind: law.GivenFlux, Right: law.Constant(0.3)},
		"source":          {Flux: road, Source: growth},
		"varying":         {Flux: limit, Source: growth, LeftKind: law.GivenFlux, Left: law.Constant(0.24)},
		"varying on ring": {Flux: limit, Domain: law.Domain{Periodic: true}},
	}
	for name, p := range problems {
		p.Domain.T, p.Domain.X = law.Interval{Min: 0.5, Max: 1.3}, law.Interval{Max: 1}
		problems[name] = p
	}
	return problems
}

func TestAdjointMatchesFiniteDifferences(t *testing.T) {
	const cells, knots, step = 24, 7, 1e-7
	for name, p := range everyKindOfLaw() {
		rng := rand.New(rand.NewPCG(1, 2))
		draw := func(n int) []float64 {
			v := make([]float64, n)
			for i := range v {
				v[i] = 0.05 + 0.9*rng.Float64()
			}
			return v
		}
		in := godunov.Inputs{Initial: draw(cells), Params: ownParams(p)}
		gradient := godunov.Inputs{Initial: draw(cells), Params: draw(len(in.Params))}
		for i, e := range p.Ends() {
			if e.Value == nil {
				in.Ends[i], gradient.Ends[i] = draw(knots), draw(knots)
			}
		}
		var points []field.Point
		for _, time := range field.Nodes(p.Domain.T.Min, p.Domain.T.Max, 40) {
			points = append(points, field.Point{T: time, X: rng.Float64()},
				field.Point{T: time, X: float64(rng.IntN(2))})
		}
		weights, u := draw(len(points)), make([]float64, len(points))
		tape, err := godunov.NewTape(p, cells, law.Interval{Max: 1})
		if err != nil {
			t.Fatal(name, err)
		}
		sum := func() float64 {
			if err := tape.Run(in); err != nil {
				t.Fatal(name, err)
			}
			tape.Sample(u, points)
			return floats.Dot(u, weights)
		}
		sum()
		var wanted []int
		for i, v := range in.Params {
			if v != 0 {
				wanted = append(wanted, i)
			}
		}
		tape.Adjoint(gradient, wanted, points, weights)
		for part, pair := range [][2][]float64{{in.Initial, gradient.Initial}, {in.Ends[0], gradient.Ends[0]},
			{in.Ends[1], gradient.Ends[1]}, {in.Params, gradient.Params}} {
			for i, v := range pair[0] {
				if v == 0 {
					continue
				}
				pair[0][i] = v + step
				above := sum()
				pair[0][i] = v - step
				want := (above - sum()) / (2 * step)
				if pair[0][i] = v; !(math.Abs(pair[1][i]-want) <= 1e-5*(1+math.Abs(want))) {
					t.Errorf("%s: derivative %d of part %d is %g, but differences give %g", name, i, part, pair[1][i],
						want)
				}
			}
		}
	}
}

func TestTapeConvergesToTheAnswers(t *testing.T) {
	for _, c := range slices.Concat(cases.Forward(), cases.Extended()) {
		truth := c.Truth(11, 100)
		lo, hi, _ := c.Problem.Range()
		for i, e := range c.Problem.Ends() {
			if e.Value == nil {
				*[]*law.EndKind{&c.Problem.LeftKind, &c.Problem.RightKind}[i] = law.Open
			}
		}
		miss := func(cells int) float64 {
			tape, err := godunov.NewTape(c.Problem, cells, law.Interval{Min: lo, Max: max(hi, lo+1e-3)})
			if err == nil {
				err = tape.Run(godunov.Inputs{Params: ownParams(c.Problem)})
			}
			if err != nil {
				t.Fatal(c.Name, err)
			}
			u := make([]float64, len(truth.U))
			tape.Sample(u, truth.Points())
			return field.RelativeL1(u, truth.U)
		}
		if coarse, fine := miss(100), miss(400); !(fine <= 0.6*coarse+1e-4) {
			t.Errorf("%s: the error falls from %.3g only to %.3g", c.Name, coarse, fine)
		}
	}
}

func TestTapeRecoversFromARunThatIsTooFast(t *testing.T) {
	p := everyKindOfLaw()["ring"]
	p.Initial = law.Constant(0.3)
	tape, _ := godunov.NewTape(p, 16, law.Interval{Max: 1})
	if err := tape.Run(godunov.Inputs{Params: []float64{1e6, 1, 0}}); !errors.Is(err, godunov.ErrTooManySteps) {
		t.Errorf("the error is %v", err)
	}
	if err := tape.Run(godunov.Inputs{Params: []float64{1, 1, 0}}); err != nil || tape.Steps() > 16 {
		t.Errorf("the next run took %d steps: %v", tape.Steps(), err)
	}
}
