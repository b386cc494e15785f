package law_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

var (
	traffic    = law.Bind(lwr.Greenshields{FreeSpeed: 1, JamDensity: 1})
	waterFlood = law.Bind(law.BuckleyLeverett{MobilityRatio: 0.5})
	triangle   = law.Bind(lwr.Triangular{FreeSpeed: 3, WaveSpeed: 1, JamDensity: 1})
)

// awkwardFluxes are hard on a Riemann solver, for states in [0, 1].
var awkwardFluxes = map[string]law.FluxFunc{
	"concave":      traffic,
	"S-shaped":     waterFlood,
	"kinked":       triangle,
	"many extrema": func(u dual.Number) dual.Number { return dual.Sin(dual.Scale(20, u)) },
	"many kinks":   func(u dual.Number) dual.Number { return dual.Abs(dual.Sin(dual.Scale(9, u))) },
	"flat top":     func(u dual.Number) dual.Number { return dual.Min(triangle(u), dual.Const(0.5)) },
	"linear":       dual.Neg,
}

func TestRiemannMatchesClosedForms(t *testing.T) {
	for _, jump := range []struct {
		name            string
		left, right, at float64
	}{
		{"shock-speed", 1, 0, -0.5},
		{"shock-upstream", 0.2, 0.9, 0.5},
		{"tiny-values", 0.005, 0.001, 5},
		{"metres-and-seconds", 0.024, 0.108, 3000},
		{"fan-burgers", -1, 1, 0},
		{"fan-traffic", 1, 0, 0},
		{"buckley-leverett", 1, 0, 0},
		{"cubic-flux", 1, -1, 0},
	} {
		c := cases.Named(jump.name)
		solver := law.NewRiemann(law.Bind(c.Problem.Flux), min(jump.left, jump.right), max(jump.left, jump.right))
		truth := c.Truth(2, 64)
		for k, p := range truth.Points() {
			if got := solver.At(jump.left, jump.right, (p.X-jump.at)/p.T); !(math.Abs(got-truth.U[k]) < 1e-7) {
				t.Errorf("%s at %v: got %v, want %v", jump.name, p, got, truth.U[k])
			}
		}
	}
}

func TestSonicFlux(t *testing.T) {
	solver := law.NewRiemann(traffic, 0, 1)
	for _, c := range []struct{ left, right, flux, state float64 }{
		{0.9, 0.6, 0.24, 0.6}, {0.4, 0.1, 0.24, 0.4}, {0.8, 0.2, 0.25, 0.5}, {0.2, 0.9, 0.09, 0.9},
		{0.5, 0.5, 0.25, 0.5},
	} {
		if flux, state := solver.Flux(c.left, c.right); !(math.Abs(flux-c.flux) < 1e-15 &&
			math.Abs(state-c.state) < 1e-15) {
			t.Errorf("F(%v, %v) is %v at %v, want %v at %v", c.left, c.right, flux, state, c.flux, c.state)
		}
	}
	if n := testing.AllocsPerRun(10, func() { solver.Flux(0.8, 0.2) }); n != 0 {
		t.Errorf("Flux allocates %v times", n)
	}
}

// No state between the two sides may do better in Osher's formula than the solver's.
func TestRiemannBeatsExhaustiveSearch(t *testing.T) {
	for name, f := range awkwardFluxes {
		random := rand.New(rand.NewPCG(3, 0))
		solver := law.NewRiemann(f, 0, 1)
		for trial := range 100 {
			left, right, ray := random.Float64(), random.Float64(), 0.0
			flux, state := solver.Flux(left, right)
			if trial%2 == 0 {
				ray = 2 * random.NormFloat64()
				state = solver.At(left, right, ray)
			} else if flux != f(dual.Const(state)).Real {
				t.Fatalf("%s: the flux %v is not that of its state %v", name, flux, state)
			}
			if !(min(left, right) <= state && state <= max(left, right)) {
				t.Fatalf("%s: %v is not between %v and %v", name, state, left, right)
			}
			cost := func(u float64) float64 { return math.Copysign(1, right-left) * (f(dual.Const(u)).Real - ray*u) }
			for _, u := range field.Nodes(left, right, 500) {
				if cost(u) < cost(state)-1e-12 {
					t.Fatalf("%s: %v|%v along %v: %v beats the answer %v", name, left, right, ray, u, state)
				}
			}
		}
	}
}

func TestRiemannPassesNaNOn(t *testing.T) {
	solver, nan := law.NewRiemann(traffic, 0, 1), math.NaN()
	fromLeft, _ := solver.Flux(nan, 0.2)
	fromRight, _ := solver.Flux(0.2, nan)
	for i, got := range []float64{fromLeft, fromRight, solver.At(nan, 1, 0), solver.At(0, nan, 0),
		solver.At(0, 1, nan)} {
		if !math.IsNaN(got) {
			t.Errorf("call %d hid a NaN as %v", i, got)
		}
	}
}

func TestMaxSpeed(t *testing.T) {
	// f′ of the water flood peaks where 6u³ - 9u² + 1 = 0, and vanishes at both ends.
	u := 0.5 + math.Cos(math.Acos(1.0/3)/3-2*math.Pi/3)
	peak := u * (1 - u) / math.Pow(u*u+(1-u)*(1-u)/2, 2)
	for name, want := range map[string]float64{"S-shaped": peak, "concave": 1, "kinked": 3, "many extrema": 20,
		"linear": 1} {
		if got := awkwardFluxes[name].MaxSpeed(0, 1); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	if got := traffic.MaxSpeed(0.5, 0.5); got != 0 {
		t.Errorf("at the sonic state: got %v", got)
	}
	if got := law.FluxFunc(dual.Sqrt).MaxSpeed(-1, 1); !math.IsNaN(got) {
		t.Errorf("where the flux is undefined: got %v", got)
	}
}
