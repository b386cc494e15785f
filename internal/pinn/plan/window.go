package plan

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// disturbance tells where the solution of a law that keeps constants can be other than constant.
type disturbance struct {
	// The initial state has the components beside[0] to the left of span, and beside[1] to its
	// right. Span is empty if it is constant throughout.
	span   law.Interval
	beside [2][]float64
	quiet  [2]float64 // the times until which the ends keep to those states
	peaked bool       // whether it leaves the range of those states by much
}

func (s *Survey) findDisturbance() disturbance {
	const negligible = 1e-4 // of the range
	d := s.Domain
	found := disturbance{span: d.X, quiet: [2]float64{d.T.Min, d.T.Min}}
	if d.Periodic || !s.Structure().Uniform || s.Law.Source() != nil {
		return found
	}
	initial, w := s.Initial.Ordered(s.Law), make([]float64, len(s.mean))
	for side, x := range []float64{d.X.Min, d.X.Max} {
		found.beside[side] = make([]float64, len(w))
		initial.At(found.beside[side], x)
	}
	differs := func(side int) bool {
		for k := range w {
			if math.Abs(w[k]-found.beside[side][k]) > negligible*s.Ranges[k] {
				return true
			}
		}
		return false
	}

	found.span = empty
	places := scan(initial, d.X, 4097)
	for i, x := range places {
		initial.At(w, x)
		if differs(0) {
			found.span.Min = min(found.span.Min, places[max(i-1, 0)])
		}
		if differs(1) {
			found.span.Max = places[min(i+1, len(places)-1)]
		}
		for k := range w {
			between := including(including(empty, found.beside[0][k]), found.beside[1][k])
			found.peaked = found.peaked || math.Abs(w[k]-network.Clamp(w[k], between)) > s.Ranges[k]/4
		}
	}

	for side, end := range s.Ends() {
		if end.Kind != law.GivenState && end.Kind != law.Open {
			continue
		}
		given := end.State.Ordered(s.Law)
		times := scan(given, d.T, 4097)
		found.quiet[side] = math.Inf(1)
		for i, t := range times {
			given.At(w, t)
			if differs(side) {
				found.quiet[side] = times[max(i-1, 0)]
				break
			}
		}
	}
	return found
}

// pulse returns the width of the disturbance, and whether it is a pulse too narrow for one network.
func (d disturbance) pulse(domain law.Domain) (width float64, narrow bool) {
	const narrowShare = 1.0 / 12
	return d.span.Length(), d.peaked && d.span.Length() < narrowShare*domain.X.Length()
}

// Over returns the window for a span of time: the domain, or the part that waves and diffusion
// can have disturbed by then, if that is much less.
func (w *Windows) Over(span law.Interval) Window {
	const margin, worthwhile, deviations = 0.08, 0.7, 6
	d, reached := w.Domain, empty
	spread := func(from law.Interval, since float64) {
		elapsed, before := span.Max-since, max(span.Min-since, 0)
		if elapsed <= 0 || from.Length() < 0 {
			return
		}
		diffused := deviations * math.Sqrt(2*w.Viscosity*elapsed)
		reached = including(reached, from.Min+min(w.Speeds.Min*elapsed, w.Speeds.Min*before)-diffused)
		reached = including(reached, from.Max+max(w.Speeds.Max*elapsed, w.Speeds.Max*before)+diffused)
	}
	spread(w.disturbance.span, d.T.Min)
	for side, x := range []float64{d.X.Min, d.X.Max} {
		if since := w.disturbance.quiet[side]; since < span.Max {
			spread(law.Interval{Min: x, Max: x}, since)
			reached = including(reached, x)
		}
	}
	pad := margin * reached.Length()
	reached = law.Interval{Min: max(reached.Min-pad, d.X.Min), Max: min(reached.Max+pad, d.X.Max)}

	window := Window{Domain: d}
	window.Domain.T = span
	if reached.Length() > 0 && reached.Length() < worthwhile*d.X.Length() {
		window.Domain.X = reached
		window.Beside = append(append(window.Beside, w.disturbance.beside[0]...), w.disturbance.beside[1]...)
	}
	return window
}

// Task returns the whole task on the window. Unless before is nil, it starts from the
// components that before gives at the window's first time.
func (w Window) Task(whole inverse.Task, before func(component int, t, x []float64) []float64) inverse.Task {
	const nodes = 4097
	t, names := whole, system.Names(whole.Law)
	t.Domain = w.Domain
	t.Left, t.Right = w.within(whole.Left, whole.Domain.T), w.within(whole.Right, whole.Domain.T)
	if w.Domain.X.Min > whole.Domain.X.Min {
		t.Left = constantEnd(names, w.Beside)
	}
	if w.Domain.X.Max < whole.Domain.X.Max {
		t.Right = constantEnd(names, w.Beside[len(names):])
	}
	if before != nil {
		places := field.Nodes(w.Domain.X.Min, w.Domain.X.Max, nodes)
		states := make([][]float64, len(names))
		for k := range states {
			states[k] = before(k, []float64{w.Domain.T.Min}, places)
		}
		t.Initial = Allowed(whole.Problem, places, states)
	}
	return t
}

func constantEnd(names []string, values []float64) system.End {
	end := system.End{State: system.State{}}
	for k, name := range names {
		end.State[name] = law.Constant(values[k])
	}
	return end
}

// within keeps an end from seeing the far side of a jump on which the window begins or ends.
func (w Window) within(end system.End, whole law.Interval) system.End {
	gap := 4 * network.Hair * whole.Length()
	inner := law.Interval{Min: w.Domain.T.Min + gap, Max: w.Domain.T.Max - gap}
	state := system.State{}
	for name, c := range end.State {
		state[name] = c
		jumps := func(t float64) bool { return math.Abs(c.At(t+gap)-c.At(t-gap)) > 1e-6*math.Abs(c.At(t)) }
		if jumps(w.Domain.T.Min) || jumps(w.Domain.T.Max) {
			state[name] = clamped{c, inner}
		}
	}
	return system.End{Kind: end.Kind, State: state}
}

// clamped is a condition that stays level beyond a span.
type clamped struct {
	law.Condition
	span law.Interval
}

func (c clamped) At(s float64) float64 { return c.Condition.At(network.Clamp(s, c.span)) }

func (c clamped) BreaksIn(law.Interval) []float64 { return law.Breaks(c.Condition, c.span) }

// Allowed returns a condition through estimated components at rising knots. It first moves them
// to states that the law allows: a trace of depth or density stands for none, and holds no flow.
func Allowed(p system.Problem, knots []float64, components [][]float64) system.State {
	const trace, film = 1e-6, 1e-2 // of the largest value
	largest := make([]float64, len(components))
	for k, values := range components {
		for _, v := range values {
			largest[k] = max(largest[k], v)
		}
	}
	_, singular := p.Law.(system.Singular)
	params, w := law.Values(p.Params()), make([]float64, len(components))
	for i := range knots {
		for k, c := range p.Law.Components() {
			w[k] = components[k][i]
			switch {
			case singular && c.Positive:
				w[k] = max(w[k], trace*largest[k])
			case singular && components[0][i] < film*largest[0]:
				w[k] *= w[0] / (film * largest[0])
			}
		}
		system.Clip(p.Law, w, params)
		for k := range w {
			components[k][i] = w[k]
		}
	}
	state := system.State{}
	for k, name := range system.Names(p.Law) {
		state[name] = law.Sampled{Knots: knots, Values: components[k]}
	}
	return state
}
