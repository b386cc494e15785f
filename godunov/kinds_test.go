package godunov_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// final returns each component's cells at the last time.
func final(t *testing.T, p system.Problem, cells, order int) (rows [][]float64) {
	t.Helper()
	r, err := godunov.SolveSystem(t.Context(), p, godunov.Settings{Cells: cells, Times: 2, CFL: 0.8, Order: order}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if !(r.MassBalance < 1e-11) {
		t.Errorf("the mass balance is %g", r.MassBalance)
	}
	for _, f := range r.Fields {
		rows = append(rows, f.Row(1))
	}
	return rows
}

func refine(t *testing.T, p system.Problem, updates float64) *godunov.SystemResult {
	t.Helper()
	r, err := godunov.Refine(t.Context(), p, godunov.Accuracy{Error: 0.01, Updates: updates}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// linearSystem has the flux a·U and the source b·U, with the matrices by rows.
func linearSystem(a, b []float64, components ...system.Component) *system.Custom {
	product := func(matrix []float64) system.Func {
		if matrix == nil {
			return nil
		}
		return func(out, u []dual.Number, _, _ dual.Number, _ []dual.Number) {
			clear(out)
			for i, entry := range matrix {
				out[i/len(u)] = dual.Add(out[i/len(u)], dual.Scale(entry, u[i%len(u)]))
			}
		}
	}
	return &system.Custom{Variables: components, F: product(a), S: product(b), Uniform: true}
}

var (
	pressureAndVelocity = []system.Component{{Name: "p"}, {Name: "v", Odd: true}}
	twoPlain            = []system.Component{{Name: "a"}, {Name: "b"}}
	walled              = system.End{Kind: law.Wall}
)

func wide(duration, length float64) law.Domain {
	return law.Domain{T: law.Interval{Max: duration}, X: law.Interval{Max: length}}
}

// A standing sound wave fades by viscosity and by a source, under each kind of end that it fits.
func TestViscousSystemsAreOfSecondOrder(t *testing.T) {
	const viscosity, decay = 0.05, 0.7
	fade := func(t float64) float64 { return math.Exp(-(viscosity*math.Pi*math.Pi + decay) * t) }
	p := func(t, x float64) float64 { return fade(t) * math.Cos(math.Pi*t) * math.Cos(math.Pi*x) }
	v := func(t, x float64) float64 { return fade(t) * math.Sin(math.Pi*t) * math.Sin(math.Pi*x) }
	end := func(kind law.EndKind, ofP, ofV law.ConditionFunc) system.End {
		return system.End{Kind: kind, State: system.State{"p": ofP, "v": ofV}}
	}
	zero := func(float64) float64 { return 0 }
	onLeft := func(t float64) float64 { return p(t, 0) }
	slope := func(t float64) float64 { return math.Pi * v(t, 0.5) }
	for name, left := range map[string]system.End{
		"wall": walled, "part": {State: system.State{"v": law.Constant(0)}}, "state": end(law.GivenState, onLeft, zero),
		"gradient": end(law.GivenGradient, zero, slope),
		"flux":     end(law.GivenFlux, zero, func(t float64) float64 { return onLeft(t) - viscosity*slope(t) }),
	} {
		problem := system.Problem{
			Law:       linearSystem([]float64{0, 1, 1, 0}, []float64{-decay, 0, 0, -decay}, pressureAndVelocity...),
			Viscosity: viscosity, Domain: wide(0.8, 1), Left: left, Right: walled,
			Initial: system.State{"p": law.ConditionFunc(func(x float64) float64 { return p(0, x) }),
				"v": law.Constant(0)},
		}
		miss := func(cells int) float64 {
			want := field.Centres(0, 1, cells)
			for j, x := range want {
				want[j] = v(0.8, x)
			}
			return field.RelativeL1(final(t, problem, cells, 2)[1], want)
		}
		if coarse, fine := miss(40), miss(80); fine > 3e-3 || fine > coarse/3 {
			t.Errorf("%s: the error falls from %.2g to %.2g", name, coarse, fine)
		}
	}
}

// None of the features is declared, and each is a hundredth of a cell or a step.
func TestNarrowFeaturesKeepTheirMass(t *testing.T) {
	spike := func(s float64) float64 { return math.Exp(-math.Pow((s-0.30123)/2e-4, 2)) / 2e-4 / math.SqrtPi }
	for name, add := range map[string]func(p *system.Problem, l *system.Custom){
		"initial": func(p *system.Problem, _ *system.Custom) { p.Initial["p"] = law.ConditionFunc(spike) },
		"end": func(p *system.Problem, _ *system.Custom) {
			p.Left = system.End{State: system.State{"v": law.ConditionFunc(spike)}}
		},
		"source in x": func(_ *system.Problem, l *system.Custom) {
			l.S = func(s, _ []dual.Number, _, x dual.Number, _ []dual.Number) { s[0] = dual.Const(spike(x.Real)) }
		},
		"source in t": func(_ *system.Problem, l *system.Custom) {
			l.S = func(s, _ []dual.Number, t, _ dual.Number, _ []dual.Number) { s[0] = dual.Const(spike(t.Real)) }
		},
	} {
		l := linearSystem([]float64{0, 1, 1, 0}, nil, pressureAndVelocity...)
		p := system.Problem{
			Law: l, Domain: unitSquare, Left: walled, Right: walled,
			Initial: system.State{"p": law.Constant(0), "v": law.Constant(0)},
		}
		add(&p, l)
		if mass := stat.Mean(assessSystem(t, p, 50, 2).Fields[0].Row(20), nil); !(math.Abs(mass-1) < 3e-3) {
			t.Errorf("%s: the mass is %g", name, mass)
		}
	}
}

func TestSteadyWaterAtEveryKindOfEnd(t *testing.T) {
	const slope, manning = 0.002, 0.03
	normal := math.Sqrt(slope) / manning
	curved := func(x float64) float64 { return -slope*x + 0.3*math.Sin(x/300) }
	lake := func(x float64) float64 { return 2 - curved(x) }
	// A dam narrower than a cell parts two pools.
	dammed := func(x float64) float64 { return curved(x) + max(0, 9-9*math.Abs(x-1234)) }
	pools := func(x float64) float64 { return max(0, 2-math.Floor(x/1234)-dammed(x)) }
	for name, c := range map[string]struct {
		bed, depth law.ConditionFunc
		discharge  float64
	}{
		"uniform": {func(x float64) float64 { return -slope * x }, func(float64) float64 { return 1 }, normal},
		"lake":    {curved, lake, 0},
		"pools":   {dammed, pools, 0},
	} {
		ends := func(x float64) []system.End {
			h, q := law.Constant(c.depth(x)), law.Constant(c.discharge)
			all := []system.End{
				{}, {Kind: law.Open}, {State: system.State{"h": h}}, {State: system.State{"q": q}},
				{State: system.State{"h": h, "q": q}}, walled,
			}
			return all[:len(all)-int(math.Ceil(c.discharge/normal))]
		}
		for i, left := range ends(0) {
			p := system.Problem{
				Law: system.ShallowWater{Gravity: 9.81, Manning: manning, Bed: c.bed}, Domain: wide(1500, 2000),
				Initial: system.State{"h": c.depth, "q": law.Constant(c.discharge)}, Left: left, Right: ends(2000)[i],
			}
			bothOrders(t, func(order int) {
				q := final(t, p, 40, order)[1]
				if moved := max(floats.Max(q)-c.discharge, c.discharge-floats.Min(q)); !(moved < 1e-9) {
					t.Errorf("%s between ends %d, order %d: the discharge changes by %g", name, i, order, moved)
				}
			})
		}
	}
}

// After a flood, an open outlet returns to the normal depth.
func TestOpenOutletForgetsAFlood(t *testing.T) {
	const slope, manning = 0.001, 0.03
	normal := math.Sqrt(slope) / manning
	p := system.Problem{
		Law: system.ShallowWater{Gravity: 9.81, Manning: manning,
			Bed: law.Sampled{Knots: []float64{0, 3000}, Values: []float64{3, 0}}},
		Domain: wide(20_000, 3000), Initial: system.State{"h": law.Constant(1), "q": law.Constant(normal)},
		Left: system.End{State: system.State{"q": law.Piecewise{Breaks: []float64{3000},
			Values: []float64{4, normal}}}},
	}
	if h := final(t, p, 30, 2)[0]; math.Abs(floats.Max(h)-1) > 1e-4 || math.Abs(floats.Min(h)-1) > 1e-4 {
		t.Errorf("the depth is from %g to %g", floats.Min(h), floats.Max(h))
	}
}

// plainly returns a law with its flux and source alone, as a user would write it in conserved variables.
func plainly(p system.Problem) system.Problem {
	given, e := p.Initial.Ordered(p.Law), p.Evaluator()
	p.Law = &system.Custom{Variables: p.Law.Components(), F: p.Law.Flux, S: p.Law.Source(), Parameters: p.Params(),
		Uniform: true}
	p.Initial = system.State{}
	for k, name := range system.Names(p.Law) {
		p.Initial[name] = law.ConditionFunc(func(x float64) float64 {
			w := make([]float64, len(given))
			given.At(w, x)
			e.Conserved(w, w)
			return w[k]
		})
	}
	return p
}

func TestAnyFluxIsNearlyAsSharpAsABuiltInOne(t *testing.T) {
	// Near a vacuum, lines in the conserved variables are poorer than those in the components.
	for name, most := range map[string]float64{
		"sod": 1.8, "lax": 1.8, "toro-2": 4, "toro-3": 1.8, "toro-5": 1.8, "dam-wet": 1.8, "arz-shock": 1.8,
		"arz-fan": 1.8,
	} {
		c := cases.NamedSystem(name)
		truth := c.Truth(0, 2, 150).Row(1)
		own := field.RelativeL1(final(t, c.Problem, 150, 2)[0], truth)
		if plain := field.RelativeL1(final(t, plainly(c.Problem), 150, 2)[0], truth); !(plain < most*own) {
			t.Errorf("%s: the error is %.2g, and with the law's own flux %.2g", name, plain, own)
		}
	}
}

func TestStandingContactStaysSharp(t *testing.T) {
	gas := cases.NamedSystem("sod").Problem
	gas.Initial["pressure"] = law.Constant(1)
	// Sound, a wave that stands, and one that moves slowly.
	four := system.Problem{
		Law: linearSystem([]float64{0, 4, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0.3}, nil,
			append(pressureAndVelocity, twoPlain...)...),
		Domain: unitSquare, Initial: system.State{"p": law.Constant(1), "v": law.Constant(0),
			"a": gas.Initial["density"], "b": law.Constant(2)},
	}
	for name, row := range map[string][]float64{
		"gas": final(t, gas, 40, 2)[0], "plain gas": final(t, plainly(gas), 40, 2)[0],
		"four waves": final(t, four, 40, 2)[2],
	} {
		if !floats.EqualApprox(row[19:21], []float64{1, 0.125}, 1e-6) {
			t.Errorf("%s: the contact is %v", name, row[17:23])
		}
	}
}

// A piston at 0.5 drives a shock into a gas at rest. The state behind it is the exact one of two streams that meet.
func TestAGivenVelocityIsAPiston(t *testing.T) {
	p := cases.NamedSystem("sod").Problem
	p.Initial = system.State{"density": law.Constant(1), "velocity": law.Constant(0), "pressure": law.Constant(1)}
	p.Left, p.Domain.T.Max = system.End{State: system.State{"velocity": law.Constant(0.5)}}, 0.5
	solution, _ := system.Riemann(p.Law, []float64{1, 1, 1}, []float64{1, 0, 1})
	want := make([]float64, 3)
	solution(want, 1)
	if got := final(t, p, 100, 2); !floats.EqualApprox([]float64{got[0][50], got[1][50], got[2][50]}, want, 5e-3) {
		t.Errorf("behind the shock: %g, %g and %g, want %v", got[0][50], got[1][50], got[2][50], want)
	}
}

// A step of stress meets a material of twice the impedance, on a grid that has no face there.
func TestWavesCrossAJumpInTheFlux(t *testing.T) {
	stiffness := func(x float64) float64 { return 1 + 3*math.Floor(x/0.513) }
	p := system.Problem{
		Law: &system.Custom{Variables: twoPlain, F: func(f, u []dual.Number, _, x dual.Number, _ []dual.Number) {
			f[0], f[1] = dual.Neg(u[1]), dual.Scale(-stiffness(x.Real), u[0])
		}},
		Domain: wide(0.7, 1), Initial: system.State{"a": law.Constant(0), "b": law.Constant(0)},
		Left: system.End{State: system.State{"a": law.Constant(1)}},
	}
	if strain := final(t, p, 100, 2)[0]; !floats.EqualApprox(strain[50:52], []float64{4.0 / 3, 1.0 / 3}, 1e-4) {
		t.Errorf("the strains around the jump are %v", strain[47:55])
	}
}

func TestStiffFrontIsRefinedUntilItMoves(t *testing.T) {
	l := linearSystem([]float64{1, 0, 0, 1}, nil, twoPlain...)
	l.S = func(s, u []dual.Number, _, _ dual.Number, _ []dual.Number) {
		s[0] = dual.Scale(-1500, dual.Mul(dual.Mul(u[0], dual.Shift(-1, u[0])), dual.Shift(-0.5, u[0])))
	}
	p := system.Problem{
		Law: l, Domain: wide(0.1, 1),
		Initial: system.State{"a": law.Piecewise{Breaks: []float64{0.3}, Values: []float64{1, 0}},
			"b": law.Constant(1)},
	}
	if r := refine(t, p, 0); !r.Notices.Has(notice.UnresolvedDetail) {
		t.Errorf("%d cells have the notices %v", r.Cells, r.Notices)
	}
	r := refine(t, p, 1e8)
	a := r.Fields[0]
	if front := stat.Mean(a.Row(200), nil); math.Abs(front-0.4) > 1e-3 || floats.Min(a.U) < -1e-9 ||
		floats.Max(a.U) > 1+1e-9 ||
		r.Notices.Texts(notice.Warning) != nil {
		t.Errorf("the front is at %g, the states in [%g, %g], and the notices %v", front, floats.Min(a.U),
			floats.Max(a.U), r.Notices)
	}
}

// No wave limits the step, which must still follow the swing.
func TestASourceThatSwings(t *testing.T) {
	p := system.Problem{
		Law:     linearSystem(make([]float64, 4), []float64{0, 20 * math.Pi, -20 * math.Pi, 0}, twoPlain...),
		Domain:  unitSquare,
		Initial: system.State{"a": law.Constant(1), "b": law.Constant(0)},
	}
	if got := final(t, p, 100, 2); math.Abs(got[0][0]-1) > 0.01 || math.Abs(got[1][0]) > 0.1 {
		t.Errorf("after ten turns: %g and %g", got[0][0], got[1][0])
	}
}

func TestABlowUpIsAnError(t *testing.T) {
	l := linearSystem([]float64{0, 1, 1, 0}, nil, twoPlain...)
	l.S = func(s, u []dual.Number, _, _ dual.Number, _ []dual.Number) { s[0] = dual.Mul(u[0], u[0]) }
	p := system.Problem{Law: l, Domain: unitSquare, Initial: system.State{"a": law.Constant(2), "b": law.Constant(0)}}
	_, err := godunov.Refine(t.Context(), p, godunov.DefaultAccuracy(), nil)
	if err == nil || !strings.Contains(err.Error(), "at t = 0.500") || !strings.Contains(err.Error(), "blow up") {
		t.Errorf("the error is %v", err)
	}
}

func TestABackgroundHidesNothing(t *testing.T) {
	var cells []int
	for _, background := range []float64{0, 1e6} {
		p := system.Problem{
			Law: linearSystem([]float64{1, 0, 0, -1}, nil, twoPlain...), Domain: unitSquare,
			Initial: system.State{"b": law.Constant(3), "a": law.ConditionFunc(func(x float64) float64 {
				return background + math.Exp(-math.Pow((x-0.5)/0.03, 2))
			})},
		}
		p.Domain.Periodic = true
		r := refine(t, p, 1e8)
		if cells = append(cells, r.Cells); !floats.EqualApprox(r.Scales, []float64{0.03 * math.SqrtPi, 0.3}, 1e-3) {
			t.Errorf("over %g the scales are %v", background, r.Scales)
		}
	}
	if cells[0] != cells[1] || cells[0] == 250 {
		t.Errorf("the grids have %v cells", cells)
	}
}

func TestValuesReplaceTheLawsOwn(t *testing.T) {
	for _, pair := range [][2]system.Law{
		{system.ShallowWater{Gravity: 1, Manning: 1}, system.ShallowWater{Gravity: 2, Manning: 0.5}},
		{system.ARZ{FreeSpeed: 1, JamDensity: 1, RelaxationTime: 1},
			system.ARZ{FreeSpeed: 2, JamDensity: 3, RelaxationTime: 0.1}},
	} {
		names, step := system.Names(pair[0]), law.Piecewise{Breaks: []float64{0.5}, Values: []float64{0.8, 0.2}}
		p := system.Problem{Law: pair[1], Domain: wide(0.2, 1), Initial: system.State{names[0]: step, names[1]: step}}
		want := final(t, p, 20, 2)
		p.Law, p.Values = pair[0], map[string]float64{}
		for _, param := range pair[1].Params() {
			p.Values[param.Name] = param.Value
		}
		if got := final(t, p, 20, 2); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%v: got %v, want %v", p.Values, got, want)
		}
	}
}

func TestStepsAllocateNothing(t *testing.T) {
	river := cases.NamedSystem("lake").Problem
	water := river.Law.(system.ShallowWater)
	water.Manning = 0.1
	river.Law, river.Left, river.Viscosity = water, system.End{State: system.State{"q": law.Constant(1)}}, 1e-3
	gas := plainly(cases.NamedSystem("sod").Problem)
	gas.Left = system.End{State: system.State{"velocity": law.Constant(0.1)}}
	for i, p := range []system.Problem{river, gas, cases.NamedSystem("sod").Problem,
		system.FromScalar(cases.Named("periodic").Problem)} {
		allocations := func(step float64) float64 {
			return testing.AllocsPerRun(1, func() {
				settings := godunov.Settings{Cells: 10, Times: 2, Step: step * p.Domain.T.Length(), Order: 2}
				if _, err := godunov.SolveSystem(t.Context(), p, settings, nil); err != nil {
					t.Fatal(err)
				}
			})
		}
		if few, many := allocations(1.0/200), allocations(1.0/400); many > few+10 {
			t.Errorf("problem %d: %g allocations in 200 steps, and %g in 400", i, few, many)
		}
	}
}

func TestProgressAndBudget(t *testing.T) {
	var reports []godunov.Progress
	accuracy := godunov.Accuracy{Updates: 2e6, Progress: func(p godunov.Progress) { reports = append(reports, p) }}
	r, err := godunov.Refine(t.Context(), cases.NamedSystem("dam-wet").Problem, accuracy, nil)
	if err != nil {
		t.Fatal(err)
	}
	last := reports[len(reports)-1]
	if work := float64(r.Cells * r.Steps); work > 2e6 || work < 2e6/4 || last.Cells != r.Cells ||
		!(last.Error > r.Error) {
		t.Errorf("%d cells took %d steps, and the last report is %+v", r.Cells, r.Steps, last)
	}
}

// Two phases that mix at once move together, at their mean speed.
func TestStiffExchangeIsOfSecondOrder(t *testing.T) {
	wave := law.ConditionFunc(func(x float64) float64 { return math.Sin(2 * math.Pi * x) })
	p := system.Problem{
		Law:    linearSystem([]float64{1.5, 0, 0, 0.5}, []float64{-1e7, 1e7, 1e7, -1e7}, twoPlain...),
		Domain: unitSquare, Initial: system.State{"a": wave, "b": wave},
	}
	p.Domain.Periodic = true
	miss := func(cells int) float64 {
		want := field.Centres(0, 1, cells)
		for j, x := range want {
			want[j] = wave(x)
		}
		return field.RelativeL1(final(t, p, cells, 2)[0], want)
	}
	if coarse, fine := miss(50), miss(100); fine > coarse/3 || fine > 3e-3 {
		t.Errorf("the error falls from %.2g to %.2g", coarse, fine)
	}
}

func TestALastGridFitsTheBudget(t *testing.T) {
	p := cases.NamedSystem("dam-wet").Problem
	run := func(accuracy godunov.Accuracy) *godunov.SystemResult {
		r, err := godunov.Refine(t.Context(), p, accuracy, nil)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	before := run(godunov.Accuracy{Updates: 1.5e6})
	accuracy := godunov.Accuracy{Error: 0.8 * before.Error, Updates: 3.5 * float64(before.Cells*before.Steps)}
	if r := run(accuracy); r.Cells != 3*before.Cells/2 || r.Error > accuracy.Error {
		t.Errorf("after %d cells, %d have an error of %g, for %+v", before.Cells, r.Cells, r.Error, accuracy)
	}
}
