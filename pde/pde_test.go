package pde

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
)

func equation(f func(*Sample) dual.Number, derivatives ...dual.Derivative) []Residual {
	return []Residual{{derivatives, f}}
}

// rod is u_t = D u_xx in a loop of soil, in metres, seconds and kelvin.
func rod() (Problem, func(field.Point) float64) {
	const diffusivity, length = 1e-6, 3.0
	k := 2 * math.Pi / length
	exact := func(p field.Point) float64 { return 285 + 0.2*math.Sin(k*p.X)*math.Exp(-diffusivity*k*k*p.T) }
	return Problem{
		Domain: Domain{T: Axis{Min: 1e5, Max: 4e5}, X: Axis{Max: length, Periodic: true}},
		Equations: equation(func(s *Sample) dual.Number {
			return dual.Sub(s.D(0, dual.T), dual.Scale(diffusivity, s.D(0, dual.XX)))
		}, dual.T, dual.XX),
		Conditions: []Condition{Value(Start, 0, exact)},
	}, exact
}

func solve(t *testing.T, p Problem, s Settings) *Solution {
	t.Helper()
	solution, err := Solve(t.Context(), p, s)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

// worstError returns the largest distance from a formula, over some points of the domain.
func worstError(t *testing.T, s *Solution, d Domain, exact func(field.Point) float64) (worst float64) {
	t.Helper()
	points := d.inside(300, rand.New(rand.NewPCG(9, 9)))
	values, err := s.Predict(0, points...)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range points {
		worst = max(worst, math.Abs(values[i]-exact(p)))
	}
	return worst
}

func TestAMarchInRealUnitsIsStoredWithTheSameBitsOnAnyThreads(t *testing.T) {
	p, exact := rod()
	var files [2]bytes.Buffer
	for i := range files {
		s := solve(t, p, Settings{Tolerance: 1e-3, Threads: 1 + 2*i})
		if miss := worstError(t, s, p.Domain, exact); !s.Converged || len(s.windows) < 2 || !(miss < 2e-3) {
			t.Errorf("%d windows are %.2g K off; converged: %v", len(s.windows), miss, s.Converged)
		}
		if err := s.Save(&files[i]); err != nil {
			t.Fatal(err)
		}
	}
	if files[0].String() != files[1].String() {
		t.Error("the threads changed the solution")
	}
	loaded, err := Load(&files[0])
	if err != nil {
		t.Fatal(err)
	}
	at := field.Point{T: 2e5, X: 6.75} // on the crest, two turns on
	want := -(exact(at) - 285) * math.Pow(2*math.Pi/3, 2)
	if got, err := loaded.Derivative(0, dual.XX, at); err != nil || !(math.Abs(got[0]/want-1) < 0.02) {
		t.Errorf("u_xx is %v, not %v; error %v", got, want, err)
	}
	_, err = loaded.Predict(0, field.Point{T: 5e5})
	if err == nil || !strings.Contains(err.Error(), "t = 500000 is outside") {
		t.Errorf("a later time gives the error %v", err)
	}
}

func TestAFluxThroughACurvedSurface(t *testing.T) {
	radius := func(p field.Point) float64 { return math.Hypot(p.X, p.Y) }
	side := Axis{Min: -2, Max: 2}
	hole := NormalDerivative(Surface, 0, func(field.Point) float64 { return -1 })
	hole.Where = func(p field.Point) bool { return radius(p) < 1.5 }
	rim := Value(Surface, 0, nil)
	rim.Where = func(p field.Point) bool { return radius(p) > 1.5 }
	ring := func(p field.Point) float64 { return max(1-radius(p), radius(p)-2) }
	p := Problem{
		Domain:     Domain{X: side, Y: side, Distance: ring},
		Equations:  equation(func(s *Sample) dual.Number { return s.D(0, dual.Laplacian) }, dual.Laplacian),
		Conditions: []Condition{hole, rim},
	}
	s := solve(t, p, Settings{Tolerance: 1e-3})
	exact := func(p field.Point) float64 { return math.Log(radius(p) / 2) }
	if miss := worstError(t, s, p.Domain, exact); !(miss < 1e-3) {
		t.Errorf("it is %.2g off", miss)
	}
}

// beam is EI u_xxxx = q for a simply supported span of 6 m, which sags by 5 q L⁴ / 384 EI.
func beam(stiffness func(*Sample) dual.Number) (Problem, func(field.Point) float64) {
	const load, length, truth = 1e4, 6.0, 2e7
	return Problem{
			Domain: Domain{X: Axis{Max: length}},
			Equations: equation(func(s *Sample) dual.Number {
				return dual.Shift(-load, dual.Mul(stiffness(s), s.D(0, dual.XXXX)))
			}, dual.XXXX),
			Conditions: []Condition{Value(Boundary, 0, nil), Derivative(Boundary, 0, dual.XX, nil)},
		}, func(p field.Point) float64 {
			return load * p.X * (length*length*length - 2*length*p.X*p.X + p.X*p.X*p.X) / (24 * truth)
		}
}

func TestAnUnknownFromNoisyReadings(t *testing.T) {
	const noise = 1e-4 // m, where the beam sags by 8 mm
	p, exact := beam(func(s *Sample) dual.Number { return s.Unknown("EI") })
	p.Unknowns = map[string]float64{"EI": 5e6}
	rng := rand.New(rand.NewPCG(3, 3))
	for _, x := range field.Centres(0, 6, 40) {
		at := field.Point{X: x}
		p.Readings = append(p.Readings, Reading{Point: at, Value: exact(at) + noise*rng.NormFloat64()})
	}
	s := solve(t, p, Settings{Tolerance: 1e-3})
	miss := worstError(t, s, p.Domain, exact)
	if !s.Converged || !(math.Abs(s.Unknowns["EI"]/2e7-1) < 0.01) || !(miss < noise) {
		t.Errorf("%+v is %.2g m off", s, miss)
	}
}

func TestASpentBudgetIsSaid(t *testing.T) {
	p, _ := beam(func(*Sample) dual.Number { return dual.Const(2e7) })
	var last Progress
	budget := 200 * time.Millisecond
	watch := func(p Progress) { last = p }
	s := solve(t, p, Settings{Tolerance: 1e-15, Budget: budget, Blocks: 1, Threads: 2, Progress: watch})
	if s.Converged || s.Residual != last.Residual || last.Spent > budget || last.Spent < budget/2 {
		t.Errorf("%+v after %+v", s, last)
	}
}

func TestAWiderNetworkIsTheSameFunction(t *testing.T) {
	p, _ := rod()
	n := &network{Domain: p.Domain, Centres: []float64{0, 1}, Units: []float64{1, 2}, Hidden: []int{5, 5}, Blocks: 1}
	n.start(1, 1)
	rng := rand.New(rand.NewPCG(4, 4))
	for i := range n.Params {
		n.Params[i] += rng.NormFloat64()
	}
	wider, points := n.widened(9, 2), p.Domain.inside(20, rng)
	before, after := n.predict(valueOnly, 1, dual.U, points, 1), wider.predict(valueOnly, 1, dual.U, points, 1)
	if !(field.RelativeL2(after, before) < 1e-14) || wider.Params[wider.weights()] != n.Params[n.weights()] {
		t.Errorf("%v became %v", before, after)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	reading := func(f func(*Sample) dual.Number) func(*Problem) {
		return func(p *Problem) { p.Equations[0].Func = f }
	}
	for want, change := range map[string]func(*Problem){
		"reads u_xxx, which it does not ask for": reading(func(s *Sample) dual.Number { return s.D(0, dual.XXX) }),
		"there is no output 1":                   reading(func(s *Sample) dual.Number { return s.U(1) }),
		`reads the unknown "D"`:                  reading(func(s *Sample) dual.Number { return s.Unknown("D") }),
		"has no normal":                          reading(func(s *Sample) dual.Number { return s.NormalDerivative(0) }),

		"not finite at t = ":  reading(func(s *Sample) dual.Number { return dual.Log(dual.Neg(s.U(0))) }),
		"empty: its Distance": func(p *Problem) { p.Domain.Distance = func(field.Point) float64 { return 1 } },
		"holds at no point":   func(p *Problem) { p.Conditions[0].Where = func(field.Point) bool { return false } },

		"empty: x runs from 3 to 3":          func(p *Problem) { p.Domain.X.Min = 3 },
		"empty: give it an axis":             func(p *Problem) { p.Domain = Domain{} },
		"u_yy, but the domain has no y":      func(p *Problem) { p.Equations[0].Derivatives[0] = dual.YY },
		"u_txx is not available":             func(p *Problem) { p.Equations[0].Derivatives[0] = dual.T + dual.XX },
		"a periodic or unused axis has no":   func(p *Problem) { p.Conditions[0].On = Left },
		"nothing fixes its solution":         func(p *Problem) { p.Conditions = nil },
		"reading 0: t = 0 is outside":        func(p *Problem) { p.Readings = []Reading{{}} },
		"gives for output 0 is not finite":   func(p *Problem) { p.Conditions[0] = Value(Start, 0, notANumber) },
		`no residual depends on unknown "D"`: func(p *Problem) { p.Unknowns = map[string]float64{"D": 1} },
	} {
		p, _ := rod()
		change(&p)
		_, err := Solve(t.Context(), p, Settings{Budget: time.Second})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func notANumber(field.Point) float64 { return math.NaN() }

func TestAContextEndsTheRun(t *testing.T) {
	p, _ := rod()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Solve(ctx, p, Settings{Tolerance: 1e-2, Progress: func(Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

func TestAMalformedFileIsRefused(t *testing.T) {
	p, _ := rod()
	good := network{Domain: p.Domain, Centres: []float64{0}, Units: []float64{1}, Hidden: []int{2}}
	good.start(0, 1)
	short, huge := good, good
	short.Params, huge.Hidden = slices.Clone(good.Params[1:]), []int{1 << 40}
	for i, windows := range [][]*network{nil, {nil}, {&short}, {&huge}, {&good, &good}} {
		var file bytes.Buffer
		if err := (&Solution{windows: windows}).Save(&file); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(&file); err == nil || !strings.Contains(err.Error(), "malformed") {
			t.Errorf("file %d gives the error %v", i, err)
		}
	}
}

// A slab at 0 °C whose face is held at 100 °C from the start, with the other face cooled by air.
func TestAJumpInTheDataGetsALayerAndIsSaid(t *testing.T) {
	const diffusivity, depth, biot = 1e-5, 0.1, 2
	cooling := func(s *Sample) dual.Number { return dual.Add(s.NormalDerivative(0), dual.Scale(biot/depth, s.U(0))) }
	s := solve(t, Problem{
		Domain: Domain{T: Axis{Max: 40}, X: Axis{Max: depth}},
		Equations: equation(func(s *Sample) dual.Number {
			return dual.Sub(s.D(0, dual.T), dual.Scale(diffusivity, s.D(0, dual.XX)))
		}, dual.T, dual.XX),
		Conditions: []Condition{
			Value(Start, 0, nil),
			Value(Left, 0, func(field.Point) float64 { return 100 }),
			{On: Right, Residual: Residual{Func: cooling}},
		},
	}, Settings{Tolerance: 1e-3, Budget: 3 * time.Second})
	got, err := s.Predict(0, field.Point{T: 40, X: 0.02})
	if want := 100 * math.Erfc(0.5); err != nil || !(math.Abs(got[0]-want) < 0.5) {
		t.Errorf("it is %v, not %v; error %v", got, want, err)
	}
	if s.Converged || s.Windows()[0].Residual != s.Residual || s.windows[0].Layer == 0 {
		t.Errorf("%+v has the windows %v", s, s.Windows())
	}
}

func TestTheFeaturesHaveTheirDerivatives(t *testing.T) {
	const step = 1e-6
	line, circle := Axis{Min: 1, Max: 4}.line, Axis{Min: 1, Max: 4, Periodic: true}.circle
	for name, features := range map[string]func([]series, float64, float64){"line": line, "circle": circle} {
		var before, at, after [2*harmonics + 1]series
		features(before[:], 1.2-step, 0.01)
		features(at[:], 1.2, 0.01)
		features(after[:], 1.2+step, 0.01)
		for i := range at {
			for order, got := range at[i][1:] {
				want := (after[i][order] - before[i][order]) / (2 * step)
				if !(math.Abs(got-want) < 1e-6*max(1, math.Abs(want))) {
					t.Errorf("%s: derivative %d of feature %d is %g, not %g", name, order+1, i, got, want)
				}
			}
		}
	}
}
