package godunov

import (
	"math"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/system"
)

// A response is a condition that depends on the state at its end. At gives its latest value.
type response struct {
	system.Feedback
	component int
	value     float64
	slope     float64 // of its miss in the value, when that was last sought
}

func (r *response) At(float64) float64 { return r.value }

// findResponses puts one in the place of each feedback among the end's conditions.
func (e *end) findResponses() {
	for k, c := range e.given {
		if feedback, ok := c.(system.Feedback); ok {
			r := &response{Feedback: feedback, component: k, value: c.At(e.scheme.domain.T.Min), slope: 1}
			e.given[k], e.responses = r, append(e.responses, r)
		}
	}
}

// respond sets the responses from the last cell. At an end where only some components are given, pass does better.
func (e *end) respond(t float64) {
	if _, implicit := e.boundary.(*givenPart); implicit || e.responses == nil {
		return
	}
	w := column(e.spare[0], e.scheme.cells, e.cell)
	e.scheme.toComponents(w)
	for _, r := range e.responses {
		r.value = r.Given(w, t)
	}
}

// meet finds the value at which a response agrees with the state that it causes on the end, by the secant
// method within any bracket that it has found.
func (b *givenPart) meet(r *response, t float64) {
	const mostSteps, settled = 40, 1e-13
	s, k := b.scheme, r.component
	offset := b.values[k] - r.value // which the flux may have added
	miss := func(value float64) float64 {
		b.values[k] = value + offset
		b.find(t)
		copy(b.trial, b.outside)
		s.toComponents(b.trial)
		return value - r.Given(b.trial, t)
	}
	value, missed := r.value, miss(r.value)
	if !numeric.Finite(missed) { // The last value no longer gives a state at which the condition is defined.
		s.law.Primitive(b.trial, b.inside)
		value = b.trial[k]
		missed = miss(value)
	}
	size := max(math.Abs(value), scaleOf(s.met[k]))
	across, change := math.NaN(), -missed/r.slope // across is the last value with a miss of the other sign
	for i := 0; i < mostSteps && math.Abs(change) > settled*size; i++ {
		next := miss(value + change)
		if !numeric.Finite(next) {
			change /= 2
			continue
		}
		if slope := (next - missed) / change; slope != 0 && math.Abs(change) > 1e3*settled*size {
			r.slope = slope
		}
		if next < 0 != (missed < 0) {
			across = value
		}
		value, missed = value+change, next
		change = -missed / r.slope
		if share := change / (across - value); share < 0 || share > 1 {
			change = (across - value) / 2
		}
	}
	r.value, b.values[k] = value, value+offset
}
