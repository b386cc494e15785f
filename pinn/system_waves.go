package pinn

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// A jump in the data is a point from which waves fan out.
type jump struct {
	field.Point
	before, after []float64 // the scaled states to its left and right
}

func (j jump) size() float64 { return floats.Distance(j.before, j.after, math.Inf(1)) }

// leastJump is the smallest that counts, in scaled units.
const leastJump = 0.04

// findJumps returns the pairs of scaled places between which a state jumps, found by bisection.
func findJumps(state func(s float64) []float64) (pairs [][2]float64) {
	apart := func(a, b float64) float64 { return floats.Distance(state(a), state(b), math.Inf(1)) }
	nodes := field.Nodes(side.Min+hair, side.Max-hair, 2048)
	for i, b := range nodes[1:] {
		a := nodes[i]
		for b-a > hair && apart(a, b) > leastJump {
			if middle := (a + b) / 2; apart(a, middle) > apart(middle, b) {
				b = middle
			} else {
				a = middle
			}
		}
		if b-a <= hair && apart(a, b) > leastJump {
			pairs = append(pairs, [2]float64{a, b})
		}
	}
	return pairs
}

// initialState returns the scaled initial state at a scaled position. It is for a problem that has one.
func (f *systemFrame) initialState(p SystemProblem) func(x float64) []float64 {
	initial, e, w := p.Initial.Ordered(p.Law), p.Evaluator(), make([]float64, len(f.Units))
	return func(x float64) []float64 {
		initial.At(w, fromSide(x, p.Domain.X))
		return f.scaled(e, w, x)
	}
}

// jumps returns those of the initial state, of the given ends, and where the two meet. The largest come first.
func (f *systemFrame) jumps(p SystemProblem) (jumps []jump) {
	if len(p.Initial) == 0 {
		return nil
	}
	const outside = 1e-6 // so that the kinks of an end that point away never enter
	initial := f.initialState(p)
	for _, pair := range findJumps(initial) {
		jumps = append(jumps, jump{field.Point{T: side.Min, X: (pair[0] + pair[1]) / 2}, initial(pair[0]), initial(pair[1])})
	}
	atEnd := func(t, inward float64, beyond, inside []float64) {
		j := jump{field.Point{T: t, X: -inward * (1 + outside)}, beyond, inside}
		if inward < 0 {
			j.before, j.after = inside, beyond
		}
		if j.size() > leastJump {
			jumps = append(jumps, j)
		}
	}
	if p.Domain.Periodic {
		atEnd(side.Min, 1, initial(side.Max), initial(side.Min))
		atEnd(side.Min, -1, initial(side.Min), initial(side.Max))
	}
	e := p.Evaluator()
	for _, end := range p.Ends() {
		given, x := end.State.Ordered(p.Law), -end.Inward
		beyond := func(t float64) []float64 {
			w := make([]float64, len(given))
			p.Initial.Ordered(p.Law).At(w, end.X)
			for k, c := range given {
				if c != nil {
					w[k] = c.At(fromSide(t, p.Domain.T))
				}
			}
			if end.Kind == law.Wall {
				if system.Reflect(p.Law, w); f.Law == "arz" { // a red light
					w[1] = 0
				}
			}
			return f.scaled(e, w, x)
		}
		atEnd(side.Min, end.Inward, beyond(side.Min), initial(x))
		for _, pair := range findJumps(beyond) {
			atEnd(pair[0], end.Inward, beyond(pair[1]), beyond(pair[0]))
		}
	}
	slices.SortStableFunc(jumps, func(a, b jump) int { return cmp.Compare(b.size(), a.size()) })
	return jumps
}

// anchors starts some kinks at each of the largest jumps, spread over its wave speeds. Together they make the jump.
func (f *systemFrame) anchors(p SystemProblem) (anchors []stack.Anchor) {
	const mostEach, mostInAll = 8, 24
	jumps, m := f.jumps(p), len(f.Units)
	jumps = jumps[:min(len(jumps), mostInAll/m)]
	for _, j := range jumps {
		count, span := min(mostEach, mostInAll/len(jumps)), f.waveSpeeds(j)
		inside := side.Contains(j.X)
		if !inside {
			count = max(count/2, 1)
			if j.X < 0 {
				span.Min = max(span.Min, 0)
			} else {
				span.Max = min(span.Max, 0)
			}
		}
		for _, speed := range field.Centres(span.Min, span.Max, count) {
			sizes := floats.SubTo(make([]float64, m), j.after, j.before)
			floats.Scale(1/float64(2*count), sizes)
			anchors = append(anchors, stack.Anchor{T: j.T, X: j.X, Speed: speed, Sizes: sizes})
		}
	}
	return anchors
}

// waveSpeeds returns a scaled range that is likely to hold those of a jump. Its waves
// pass through states that are faster than either side.
func (f *systemFrame) waveSpeeds(j jump) law.Interval {
	m, e := len(f.Units), system.NewEvaluator(f.law)
	span, u, speeds := law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}, make([]float64, m), make([]float64, m)
	t, x := f.place(j.Point)
	for _, scaled := range [][]float64{j.before, j.after} {
		floats.Add(floats.MulTo(u, scaled, f.Units), f.Centres)
		u[0] += f.hollow(j.X)
		_ = e.Speeds(speeds, u, t, x) // Real parts serve.
		span = law.Interval{Min: min(span.Min, speeds[0]*f.speed()), Max: max(span.Max, speeds[m-1]*f.speed())}
	}
	margin := 0.2 * span.Length()
	return law.Interval{Min: span.Min - margin, Max: span.Max + margin}
}

// reflects reports whether waves have time to come back from an end, or around a ring.
func (f *systemFrame) reflects(p SystemProblem) bool {
	closed := p.Domain.Periodic || slices.ContainsFunc(p.Ends(), func(e system.Side) bool { return e.Kind != law.Open && e.Known() })
	return closed && topSpeed(f.speeds) > 0.4
}

// staysSmooth reports whether the problem has no jump, and wave speeds so nearly
// constant that none has time to form.
func (f *systemFrame) staysSmooth(p SystemProblem) bool {
	if !p.stated() || len(f.jumps(p)) > 0 {
		return false
	}
	m, e := len(f.Units), system.NewEvaluator(f.law)
	before, now := make([]float64, m), make([]float64, m)
	for i, s := range f.typical {
		// With the same hollow, speeds differ only as far as the waves make them.
		last := f.typical[max(i-1, 0)]
		u := slices.Clone(last.u)
		u[0] += f.hollow(s.X) - f.hollow(last.X)
		t, x := f.place(s.Point)
		gap := math.Abs(s.X-last.X) + math.Abs(s.T-last.T)/max(topSpeed(f.speeds), 1e-3)
		if e.Speeds(before, u, t, x) != nil || e.Speeds(now, s.u, t, x) != nil ||
			s.u[0] > f.Floor && side.Length()*floats.Distance(before, now, math.Inf(1))*f.speed() > 0.5*gap+1e-9 {
			return false
		}
	}
	return true
}
