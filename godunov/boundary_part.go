package godunov

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/spectrum"
	"github.com/stackpinn/stackpinn/system"
)

// givenPart is an end at which some components are given. The others follow from the inside, along
// the waves that enter. The flux is that of the state so found, which thus holds on the face itself.
type givenPart struct {
	givenState
	indices []int // of the given components

	spectrum                       *spectrum.Solver
	function, conserved, primitive system.Func
	matrices                       rows
	speeds, change, trial          []float64
}

// A completer is a numerical flux that knows the waves of its law in closed form.
type completer interface {
	// complete sets the state outside an end, which also holds on its face, from the given values.
	complete(e *end)
}

func newGivenPart(e *end) *givenPart {
	l, m := e.scheme.problem.Law, e.scheme.m
	b := &givenPart{
		givenState: givenState{e}, spectrum: spectrum.New(m), matrices: newRows(3, m*m),
		speeds: make([]float64, m), change: make([]float64, m), trial: make([]float64, m), function: l.Flux,
		conserved: func(u, w []dual.Number, _, _ dual.Number, params []dual.Number) { l.Conserved(u, w, params) },
		primitive: func(w, u []dual.Number, _, _ dual.Number, params []dual.Number) { l.Primitive(w, u, params) },
	}
	for k, c := range e.given {
		if c != nil {
			b.indices = append(b.indices, k)
		}
	}
	return b
}

func (*givenPart) pad([]float64) {}

// find sets the outside state from the given values, and reports whether it holds on the face.
func (b *givenPart) find(t float64) (holds bool) {
	if flux, ok := b.scheme.flux.(completer); ok {
		flux.complete(b.end)
		return true
	}
	return b.follow(t)
}

func (b *givenPart) pass(t float64) float64 {
	const sweeps = 8 // over responses that depend on each other
	for range sweeps*(len(b.responses)-1) + 1 {
		for _, r := range b.responses {
			b.meet(r, t)
		}
	}
	s, holds := b.scheme, b.find(t)
	speed := s.flux.through(b.end, t)
	if holds {
		s.law.Flux(b.spare[0], b.outside, t, b.place())
		setColumn(s.faces, b.face, b.spare[0])
	}
	return speed
}

// follow sets the outside state by moving from the inside one along the entering waves, in strides
// over which their speeds change little. It reports whether there were enough of those waves all the
// way. If not, the Riemann problem between the two states decides what enters.
func (b *givenPart) follow(t float64) (holds bool) {
	const mostTries, mostChange = 40, 0.2
	s := b.scheme
	w, trial, speeds := b.spare[0], b.spare[1], b.spare[2]
	s.law.Primitive(w, b.inside)
	copy(b.outside, b.inside)
	if s.law.Speeds(b.speeds, b.inside, t, b.place()) == nil {
		holds = b.entering(b.speeds) >= len(b.indices)
		share := 1.0
		for try := 0; try < mostTries && (share < 1 || b.direct(w, t)); try++ {
			floats.AddScaledTo(trial, w, share, b.change)
			s.law.Conserved(trial, trial)
			err := s.law.Speeds(speeds, trial, t, b.place())
			if err != nil || !(floats.Distance(speeds, b.speeds, math.Inf(1)) <= mostChange*largest(b.speeds)) {
				share /= 4
				continue
			}
			floats.AddScaled(w, share, b.change)
			copy(b.outside, trial)
			copy(b.speeds, speeds)
			holds = holds && b.entering(speeds) >= len(b.indices)
			if share == 1 {
				return holds
			}
			share = 1
		}
	}
	for _, k := range b.indices {
		w[k] = b.values[k]
	}
	system.Clip(s.problem.Law, w, s.law.Params)
	s.law.Conserved(b.outside, w)
	return false
}

// direct sets the change of the components w, whose conserved state is outside, that gives them
// their values by entering waves alone. If those are too few, the slowest to leave count too. It
// reports whether there is such a change.
func (b *givenPart) direct(w []float64, t float64) bool {
	s, count := b.scheme, len(b.indices)
	jacobian, projector, spare := b.matrices[0], b.matrices[1], b.matrices[2]
	s.law.Jacobian(jacobian, b.function, b.outside, t, b.place())
	if !s.direct {
		s.law.Jacobian(projector, b.conserved, w, t, b.place())
		b.spectrum.Multiply(spare, jacobian, projector)
		s.law.Jacobian(projector, b.primitive, b.outside, t, b.place())
		b.spectrum.Multiply(jacobian, projector, spare)
	}
	waves, near := max(b.entering(b.speeds), count), 10*spectrum.Rounding*largest(b.speeds)
	from, to := b.speeds[s.m-waves]-near, math.Inf(1)
	if b.Inward < 0 {
		from, to = math.Inf(-1), b.speeds[waves-1]+near
	}
	clear(projector)
	b.spectrum.AddProjector(projector, jacobian, b.speeds, from, to, 1)

	// The change is the projection of one in the given components alone, which needs no units.
	block, alone := spare[:count*count], jacobian[:count]
	for i, k := range b.indices {
		alone[i] = b.values[k] - w[k]
		for j, other := range b.indices {
			block[i*count+j] = projector[k*s.m+other]
		}
	}
	const singular = 1e-6
	if !(spectrum.Solve(block, alone) > singular) {
		return false
	}
	clear(b.change)
	for k := range b.change {
		for j, other := range b.indices {
			b.change[k] += projector[k*s.m+other] * alone[j]
		}
	}
	return numeric.Finite(b.change...)
}
