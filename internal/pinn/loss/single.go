package loss

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// single is what the loss knows of one equation beyond what it knows of any system.
type single struct {
	*Objective
	problem law.Problem
	states  law.Interval  // scaled
	places  []field.Point // that stand for the whole domain

	initial  *track   // or nil
	dense    []*track // of the conditions and readings; those over time come last, in order of position
	base     *track   // the longest over x, or nil
	riemanns []*riemannEnd
	// enclosed says that the data give the first time and both ends, and so fix the solution.
	enclosed bool
}

func newSingle(o *Objective) (*single, error) {
	states := o.survey.States[0]
	s := &single{Objective: o, places: plan.Places(o.survey.Problem)}
	s.states = law.Interval{Min: o.Scale(0, states.Min, 0), Max: o.Scale(0, states.Max, 0)}
	s.problem, _ = o.survey.Scalar()
	if tracks := o.initialTracks(); tracks != nil {
		s.initial = tracks[0]
	}
	if err := s.trust(); err != nil {
		return nil, err
	}
	// Gauss–Newton steps bring a strong residual so near zero that its weight no longer sways a fit.
	if len(o.fitted) > 0 && (!o.settings.GaussNewton || o.form == network.Potential) {
		o.normaliser = &normaliser{single: s, base: 1}
	}
	if o.settings.GaussNewton {
		s.widenUnits()
	}
	return s, nil
}

// fluxAt returns g(w) of one equation, with g′ in E1 and g″ in E12.
func (l *scaledLaw) fluxAt(w float64, at field.Point) dual.Number {
	return l.one(dual.Var(w), at, 0, nil)
}

// sensitivity returns g(w), with its derivative in a parameter's shift in E2, and that of g′ in E12.
func (l *scaledLaw) sensitivity(w float64, at field.Point, p *fittedParam) dual.Number {
	return l.one(dual.Number{Real: w, E1: 1}, at, 0, p)
}

func (l *scaledLaw) one(state dual.Number, at field.Point, along float64, p *fittedParam) dual.Number {
	w := l.workFor(p)
	w.vector(stateVector)[0] = state
	l.flux(w.vector(outVector), w.vector(stateVector), at, along, w)
	return w.vector(outVector)[0]
}

// sourceAt returns σ of one equation, with its derivative in w in E1 and, unless p is nil, that in
// p's shift in E2.
func (l *scaledLaw) sourceAt(state float64, at field.Point, p *fittedParam) dual.Number {
	w := l.workFor(p)
	w.vector(stateVector)[0] = dual.Number{Real: state, E1: 1}
	l.sources(w.vector(outVector), w.vector(stateVector), at, w)
	return w.vector(outVector)[0]
}

// trust finds the states on which the network is given the law: the data's, with a margin where
// the law is defined.
func (s *single) trust() error {
	const inset, estimated = 1e-3, 4
	inner := widened(s.states, -inset*s.states.Length())
	if err := s.checkDefined(inner); err != nil {
		return fmt.Errorf("%w; it must be on the data's range %v", err, s.survey.States[0])
	}
	margin := s.tuning.span
	if !s.problem.KeepsRange() {
		margin *= estimated
	}
	wide := widened(s.states, margin)
	if bounds, ok := s.bounds(); ok && s.form == network.Potential && len(s.fitted) == 0 {
		bounds = law.Interval{Min: s.Scale(0, bounds.Min, 0), Max: s.Scale(0, bounds.Max, 0)}
		wide = narrowed(wide, bounds)
	}
	if s.checkDefined(law.Interval{Min: wide.Min, Max: inner.Min}) != nil {
		wide.Min = inner.Min
	}
	if s.checkDefined(law.Interval{Min: inner.Max, Max: wide.Max}) != nil {
		wide.Max = inner.Max
	}
	s.trusted = wide
	s.speeds = s.waveSpeeds(s.fluxPlaces())
	return nil
}

func widened(i law.Interval, margin float64) law.Interval {
	return law.Interval{Min: i.Min - margin, Max: i.Max + margin}
}

func narrowed(i, to law.Interval) law.Interval {
	return law.Interval{Min: network.Clamp(i.Min, to), Max: network.Clamp(i.Max, to)}
}

// checkDefined reports the first of some scaled states at which the law is not finite.
func (s *single) checkDefined(states law.Interval) error {
	for _, w := range field.Nodes(states.Min, states.Max, 257) {
		u := s.Centres[0] + s.Units[0]*w
		for _, at := range s.places {
			if g := s.fluxAt(w, at); !numeric.Finite(g.Real + g.E1 + g.E12) {
				return fmt.Errorf("the flux or its slope is not finite at u = %g", u)
			}
			if source := s.sourceAt(w, at, nil); !numeric.Finite(source.Real + source.E1) {
				t, x := s.Place(at)
				return fmt.Errorf("the source or its slope is not finite at u = %g, t = %g, x = %g", u, t, x)
			}
		}
	}
	return nil
}

// bounds returns the states that make sense for the flux, in the problem's units. It has none if
// something can push the state past them, or if the data pass them by more than noise would.
func (s *single) bounds() (law.Interval, bool) {
	const noise = 0.15 // of the range
	p := s.problem
	bounded, ok := p.Flux.(law.Bounded)
	if !ok || p.Source != nil || max(p.LeftKind, p.RightKind) > law.Wall {
		return law.Interval{}, false
	}
	values := make([]float64, len(p.Flux.Params()))
	for i := range values {
		values[i] = s.values[i].Real
	}
	lo, hi := bounded.Bounds(values)
	states := s.survey.States[0]
	slack := noise * states.Length()
	return law.Interval{Min: lo, Max: hi}, states.Min >= lo-slack && states.Max <= hi+slack
}

// maximumPrinciple reports whether the solution stays within the data's range: the
// law keeps to it, and the data give the first time and each end that waves can enter.
func (s *single) maximumPrinciple() bool {
	if !s.problem.KeepsRange() || !s.covers(false, -1) {
		return false
	}
	return !slices.ContainsFunc(s.problem.Ends(), func(e law.End) bool {
		mayEnter := max(e.Inward*s.speeds.Min, e.Inward*s.speeds.Max) > 0
		return !s.covers(true, -e.Inward) && (s.viscosity > 0 || len(s.survey.Fit) > 0 || mayEnter)
	})
}

// limits returns the range to which the model's output is clipped, or nil.
func (s *single) limits() *law.Interval {
	bounds, bounded := s.bounds()
	inRange := s.maximumPrinciple()
	if !s.settings.Clip || !bounded && !inRange {
		return nil
	}
	limits := law.Interval{Min: -math.MaxFloat64, Max: math.MaxFloat64}
	if inRange {
		limits = s.survey.States[0]
	}
	if bounded {
		limits = narrowed(limits, bounds)
	}
	return &limits
}

// confine stops trusting the flux beyond the states that can occur, where it may have a pole.
func (s *single) confine() {
	const margin = 0.02
	if s.settings.Confinement > 0 && s.maximumPrinciple() {
		s.trusted = narrowed(widened(s.states, margin*s.states.Length()), s.trusted)
	}
}

// renew updates what one equation takes from the model.
func (s *single) renew(params []float64) {
	s.speeds = s.waveSpeeds(s.fluxPlaces())
	s.normaliser.reset()
	if m := s.integrals[0]; m != nil && m.lagged {
		output := func(sample *stack.Sample) float64 { return sample.Jets[0].U.Real }
		m.outputs.U = s.lastStage(params, mlp.Value).Values(m.outputs.Points(), output)
		m.integrate(s.meanState.current())
		for _, t := range s.dense {
			t.fresh = t.fresh && !t.overTime
		}
	}
	for _, end := range s.riemanns {
		end.renew(params)
	}
}

// fluxPlaces returns the places at which the flux may differ.
func (s *single) fluxPlaces() []field.Point {
	if s.structure.Uniform {
		return s.places[:1]
	}
	return s.places
}

// waveSpeeds returns their scaled range over the states, at the present parameters.
func (s *single) waveSpeeds(places []field.Point) law.Interval {
	speeds := law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, w := range field.Nodes(s.states.Min, s.states.Max, 65) {
		for _, at := range places {
			if speed := s.fluxAt(w, at).E1; numeric.Finite(speed) {
				speeds = law.Interval{Min: min(speeds.Min, speed), Max: max(speeds.Max, speed)}
			}
		}
	}
	return speeds
}

// steepening returns the range of the wave speeds at the place where it is widest. Speeds
// that differ only from place to place make no shock, and need no viscosity.
func (s *single) steepening() (widest float64) {
	for _, at := range s.fluxPlaces() {
		widest = max(widest, s.waveSpeeds([]field.Point{at}).Length())
	}
	return widest
}

// convexity returns 1 if g is convex over the states, -1 if concave, and else 0.
func (s *single) convexity() float64 {
	const flat = 1e-9
	var up, down float64
	for _, w := range field.Centres(s.states.Min, s.states.Max, 32) {
		for _, at := range s.fluxPlaces() {
			switch curvature := s.fluxAt(w, at).E12; {
			case curvature > flat:
				up = 1
			case curvature < -flat:
				down = 1
			}
		}
	}
	return up - down
}

// meanState returns that of the initial state of one equation, or else of its readings.
func meanState(s *plan.Survey) float64 {
	const count = 1024
	var states []float64
	if len(s.Initial) > 0 {
		initial := s.Initial.Ordered(s.Law)[0]
		for _, x := range field.Centres(s.Domain.X.Min, s.Domain.X.Max, count) {
			states = append(states, initial.At(x))
		}
		return stat.Mean(states, nil)
	}
	for _, r := range numeric.Thin(s.Readings, count) {
		states = append(states, r.Value)
	}
	return stat.Mean(states, nil)
}

// drift returns the scaled speed of the mean state's waves. It is zero for coupled equations,
// where the law differs from place to place, and where it is a mere guess.
func (s *single) drift() float64 {
	if s == nil || !s.structure.Uniform || len(s.fitted) > 0 && s.settings.Classical == nil {
		return 0
	}
	if s.source != nil && s.dependences()[0].place {
		return 0
	}
	return s.fluxAt(s.Scale(0, meanState(s.survey), 0), field.Point{}).E1
}

// entropyViolation returns the mean, over the grid's times, of how far the flux lies
// on the wrong side of the chords of the jumps between cells (Oleinik's
// condition). A jump across the whole range that should be a fan gives 1/8.
func (s *single) entropyViolation(grid *field.Field) float64 {
	span, spread := s.tuning.span, s.speeds.Length()
	if !(spread > 1e-9) {
		return 0
	}
	total := 0.0
	for i := 1; i < len(grid.T); i++ {
		row := grid.Row(i)
		for j := 2; j < len(row); j++ {
			left, right := row[j-2], row[j]
			atJunction := func(x float64) bool { return grid.X[j-2] <= x && x <= grid.X[j] }
			if math.Abs(right-left) < 0.1*span || slices.ContainsFunc(s.junctions, atJunction) {
				continue
			}
			g := func(w float64) float64 { return s.fluxAt(w, field.Point{T: grid.T[i], X: grid.X[j-1]}).Real }
			worst := 0.0
			for _, share := range field.Centres(0, 1, 9) {
				above := g(left) + share*(g(right)-g(left)) - g(left+share*(right-left))
				worst = max(worst, above*math.Copysign(1, right-left))
			}
			total += worst / 2 // Each jump is seen twice.
		}
	}
	return total / (float64(len(grid.T)-1) * span * spread)
}
