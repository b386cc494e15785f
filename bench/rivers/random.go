package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// A draw is a true problem, and what a user would know of it.
type draw struct {
	name     string
	truth    system.Problem // whose first function is the unknown one
	guess    law.Condition
	quantity string // that is read
	// The user knows neither the initial state nor the ends, if blind.
	blind bool
}

type dice struct{ *rand.Rand }

func (d dice) between(lo, hi float64) float64 { return lo + (hi-lo)*d.Float64() }

// bumps returns a sum of some of random places, widths and signs, about so high.
func (d dice) bumps(length, height float64) law.ConditionFunc {
	var all [][3]float64
	for range 1 + d.IntN(4) {
		all = append(all, [3]float64{d.between(0, length), d.between(0.06, 0.3) * length, d.between(-height, height)})
	}
	return func(s float64) (sum float64) {
		for _, b := range all {
			sum += b[2] * math.Exp(-math.Pow((s-b[0])/b[1], 2))
		}
		return sum
	}
}

// river has a flood, and an unknown roughness or bed. It lasts for so many such floods.
func (d dice) river(unknown string, floods int) draw {
	length, slope, n := d.between(5e3, 3e4), d.between(2e-4, 1e-3), d.between(0.025, 0.05)
	width, base, peak := d.between(20, 120), d.between(0.7, 2), d.between(1.5, 4)
	each := length * d.between(1.5, 2.5)
	plane := law.ConditionFunc(func(x float64) float64 { return 50 - slope*x })
	change := d.bumps(length, 0.4)
	inflow := func(t float64) float64 {
		return width * base * (1 + peak*math.Exp(-math.Pow((math.Mod(t, each)/each-0.4)/0.12, 2)))
	}
	normal := func(w []float64, _ float64) float64 { return math.Pow(w[0], 5.0/3) * math.Sqrt(slope) / n }
	p := system.Problem{
		Law:    system.ShallowWater{Gravity: 9.81, Manning: n, Bed: plane, Width: law.Constant(width)},
		Domain: law.Domain{T: law.Interval{Max: float64(floods) * each}, X: law.Interval{Max: length}},
		Steady: true,
		Left:   system.End{State: system.State{"discharge": law.ConditionFunc(inflow)}},
		Right:  system.End{State: system.State{"q": system.FeedbackFunc(normal)}},
	}
	if unknown == "bed" {
		p.Functions = []system.Function{{Name: "bed", Curve: law.ConditionFunc(func(x float64) float64 {
			return plane(x) + change(x)
		})}}
		return draw{"river's bed", p, plane, "level", false}
	}
	rough := law.ConditionFunc(func(x float64) float64 { return n * math.Exp(change(x)) })
	p.Functions = []system.Function{{Name: "manning", Curve: rough, Positive: true}}
	return draw{"river's roughness", p, law.Constant(0.035), "level", true}
}

// pipe has a valve that closes slowly, and an unknown wave speed along it.
func (d dice) pipe() draw {
	length, speed, closing := d.between(300, 3000), d.between(400, 1300), d.between(0.8, 2)
	change := d.bumps(length, 0.15)
	flux := func(f, u []dual.Number, _, _ dual.Number, params []dual.Number) {
		// The first variable is the head times g/a², which is conserved where a varies.
		f[0], f[1] = u[1], dual.Mul(dual.Mul(params[0], params[0]), u[0])
	}
	velocity := func(t float64) float64 { return (math.Cos(math.Pi*min(t*speed/length/closing, 1)) - 1) / 4 }
	p := system.Problem{
		Law: &system.Custom{
			Variables: []system.Component{{Name: "strain"}, {Name: "V", Odd: true}}, F: flux,
			Parameters: []law.Param{{Name: "a", Value: speed, Positive: true}},
		},
		Domain: law.Domain{T: law.Interval{Max: 4 * length / speed}, X: law.Interval{Max: length}},
		Functions: []system.Function{
			{Name: "a", Curve: law.ConditionFunc(func(x float64) float64 {
				return speed * math.Exp(change(x))
			}), Positive: true},
		},
		Initial: system.State{"strain": law.Constant(0), "V": law.Constant(0)},
		Left:    system.End{State: system.State{"strain": law.Constant(0)}},
		Right:   system.End{State: system.State{"V": law.ConditionFunc(velocity)}},
	}
	return draw{"pipe's wave speed", p, law.Constant(speed * d.between(0.85, 1.15)), "strain", false}
}

// stream carries a solute that decays, from an unknown source.
func (d dice) stream() draw {
	length, speed, decay := d.between(500, 5000), d.between(0.2, 1), d.between(0, 1)
	source := func(u, _, _ dual.Number, params []dual.Number) dual.Number {
		return dual.Sub(params[0], dual.Scale(decay*speed/length, u))
	}
	p := system.FromScalar(law.Problem{
		Flux:      law.FluxFunc(func(u dual.Number) dual.Number { return dual.Scale(speed, u) }),
		Source:    &law.Function{At: source, Parameters: []law.Param{{Name: "load"}}},
		Domain:    law.Domain{T: law.Interval{Max: d.between(1, 2) * length / speed}, X: law.Interval{Max: length}},
		Initial:   law.Constant(10),
		Left:      law.Constant(10),
		RightKind: law.Open,
	})
	p.Functions = []system.Function{{Name: "load", Curve: d.bumps(length, 30*speed/length)}}
	return draw{"stream's load", p, law.Constant(0), "u", false}
}

// basin has an unknown history of its inflow.
func (d dice) basin() draw {
	length, depth := d.between(200, 2000), d.between(1, 5)
	duration := 5 * length / math.Sqrt(9.81*depth)
	change := d.bumps(duration, 0.08*depth*math.Sqrt(9.81*depth))
	p := system.Problem{
		Law:    system.ShallowWater{Gravity: 9.81, Manning: 0.02},
		Domain: law.Domain{T: law.Interval{Max: duration}, X: law.Interval{Max: length}},
		Functions: []system.Function{{Name: "gate", Of: "t", Curve: law.ConditionFunc(func(t float64) float64 {
			return change(t) - change(0)
		})}},
		Initial: system.State{"h": law.Constant(depth), "q": law.Constant(0)},
		Right:   system.End{State: system.State{"h": law.Constant(depth)}},
		Define: func(p *system.Problem) {
			gate, _ := p.Function("gate")
			p.Left.State = system.State{"q": gate.Curve}
		},
	}
	return draw{"basin's inflow", p, law.Constant(0), "h", false}
}

// stated returns the user's problem, with noisy readings from a few gauges, and the true components at some points.
func (w draw) stated(
	ctx context.Context, d dice, times int, points []field.Point,
) (pinn.SystemProblem, [][]float64, error) {
	places, x := make([]float64, 3+d.IntN(4)), w.truth.Domain.X
	for j := range places {
		places[j] = x.Length() * (float64(j) + d.between(0.1, 0.9)) / float64(len(places))
	}
	read, settings := field.New(field.Nodes(0, w.truth.Domain.T.Max, times), places).Points(), godunov.DefaultSettings()
	settings.Cells, settings.Times = 400, 2
	solution, err := godunov.SolveSystem(ctx, w.truth, settings, slices.Concat(points, read))
	if err != nil {
		return pinn.SystemProblem{}, nil, err
	}
	resolved, _ := w.truth.Resolved() // It has been solved.
	quantity, _ := resolved.Meter().Index(w.quantity)
	values := resolved.Meter().ReadAll(quantity, solution.Values, slices.Concat(points, read))[len(points):]
	noise := d.between(0.01, 0.05) * stat.StdDev(solution.Values[0], nil)
	p := pinn.SystemProblem{Problem: w.truth, Fit: []string{w.truth.Functions[0].Name}}
	p.Functions = slices.Clone(p.Functions)
	p.Functions[0].Curve = w.guess
	if w.blind {
		p.Steady, p.Left, p.Right = false, system.End{}, system.End{}
	}
	for i, at := range read {
		p.Readings = append(p.Readings, system.Reading{T: at.T, X: at.X, Component: w.quantity,
			Value: values[i] + noise*d.NormFloat64()})
	}
	return p, solution.Values, nil
}

// random prints how much of the truth the 90 % bands hold.
func random(ctx context.Context, _ *regexp.Regexp) error {
	fmt.Println("seed,unknown,coverage of the states,of the function,function's error over its guess's,seconds,warnings")
	var ofStates, ofFunctions []float64
	for seed := *first; seed <= *last; seed++ {
		d := dice{rand.New(rand.NewPCG(seed, 22))}
		w := []func() draw{
			func() draw {
				return d.river("manning", 1)
			}, d.pipe, d.stream, func() draw { return d.river("bed", 1) }, d.basin,
		}[seed%5]()
		domain := w.truth.Domain
		points := field.New(field.Centres(0, domain.T.Max, 40), field.Centres(0, domain.X.Max, 40)).Points()
		p, truth, err := w.stated(ctx, d, 40+d.IntN(60), points)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		r, seconds, err := solve(ctx, p, true)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		held, low, high := 0.0, make([]float64, len(points)), make([]float64, len(points))
		estimates := make([]float64, len(points))
		for k, values := range truth {
			r.Model.Component(k).Band(low, high, points)
			r.Model.Component(k).Predict(estimates, points)
			held += interval.Judge(low, high, estimates, values[:len(points)]).Coverage / float64(len(truth))
		}
		f := r.Model.Functions()[0]
		var actual, guessed []float64
		for _, at := range f.Knots {
			actual, guessed = append(actual, w.truth.Functions[0].Curve.At(at)), append(guessed, w.guess.At(at))
		}
		ofStates = append(ofStates, held)
		ofFunctions = append(ofFunctions, interval.Judge(f.Low, f.High, f.Values, actual).Coverage)
		fmt.Printf("%d,%s,%.2f,%.2f,%.3f,%.0f,%d\n", seed, w.name, held, ofFunctions[len(ofFunctions)-1],
			floats.Distance(f.Values, actual, 2)/floats.Distance(guessed, actual, 2), seconds,
			len(r.Verdict.Notices.Texts(notice.Warning)))
	}
	fmt.Printf("mean,,%.3f,%.3f\n", stats.Mean(ofStates), stats.Mean(ofFunctions))
	return nil
}

// duration prints the time and the memory for a river's roughness and ends, from a record and from one ten times as
// long.
func duration(ctx context.Context, _ *regexp.Regexp) error {
	fmt.Println("floods,readings,seconds,memory taken from the system in MB")
	for _, floods := range []int{2, 20} {
		d := dice{rand.New(rand.NewPCG(*first, 22))}
		p, _, err := d.river("manning", floods).stated(ctx, d, 60*floods, nil)
		if err != nil {
			return err
		}
		_, seconds, err := solve(ctx, p, true)
		if err != nil {
			return err
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		fmt.Printf("%d,%d,%.0f,%d\n", floods, len(p.Readings), seconds, memory.Sys>>20)
	}
	return nil
}
