package godunov

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// record takes every step, unless it finds that they are not stable. It has
// then widened the states or raised the haste.
func (t *Tape) record(in Inputs) bool {
	s, n := t.setup, t.setup.n
	copy(t.padded(0)[1:], in.Initial)
	met := law.Interval{Min: floats.Min(in.Initial), Max: floats.Max(in.Initial)}
	for i, e := range s.ends {
		for step := 0; step < t.steps && e.Value == nil; step++ {
			before, after, share := t.between(step, len(in.Ends[i]))
			t.given[i][step] = in.Ends[i][before] + share*(in.Ends[i][after]-in.Ends[i][before])
		}
		if e.Kind == law.GivenState {
			met = law.Interval{Min: min(met.Min, floats.Min(t.given[i])), Max: max(met.Max, floats.Max(t.given[i]))}
		}
	}
	if !t.admits(met.Min, met.Max) {
		return false
	}
	keepsRange := s.problem.KeepsRange()
	for step := range t.steps {
		rate, next := t.step(step), t.padded(step + 1)[1:n+1]
		if !(rate*t.dt <= 1) || !keepsRange && !numeric.Finite(floats.Sum(next)) {
			if t.haste *= 1.2; numeric.Finite(rate) {
				t.haste = max(t.haste, min(1.05*rate, 8/t.dt)/t.rate)
			}
			return false
		}
		if !keepsRange && !t.admits(floats.Min(next), floats.Max(next)) {
			return false
		}
	}
	return true
}

// admits reports whether the steps are stable for states from lo to hi. If not, it widens the states.
func (t *Tape) admits(lo, hi float64) bool {
	const room = 0.25
	slack := widened(t.states, roundoff)
	if slack.Contains(lo) && slack.Contains(hi) {
		return true
	}
	wide := widened(law.Interval{Min: min(lo, t.states.Min), Max: max(hi, t.states.Max)}, room)
	if lo < slack.Min {
		t.states.Min = wide.Min
	}
	if hi > slack.Max {
		t.states.Max = wide.Max
	}
	return false
}

// step fills the next row of cells. It returns the number of steps per unit of time
// that a flux which varies, or the source, needed.
func (t *Tape) step(step int) (rate float64) {
	s, n, time := t.setup, t.setup.n, t.middle(step)
	padded, next := t.padded(step), t.padded(step + 1)[1:n+1]
	padded[0], padded[n+1] = padded[n], padded[1]
	for i, e := range s.ends {
		switch padded[e.ghost] = padded[e.cell+1]; e.Kind {
		case law.GivenState:
			padded[e.ghost] = t.given[i][step]
		case law.GivenGradient:
			padded[e.ghost] -= e.Inward * t.given[i][step] * s.dx
		}
	}
	attaining, speeds := t.faces(step)
	if t.polygon != nil {
		t.polygon.fluxes(s.faces, attaining, speeds, padded)
	} else {
		for j := range s.faces {
			p, speed := t.attained(time, j, padded[j], padded[j+1])
			s.faces[j], attaining[j], speeds[j], rate = p.f, p.u, p.speed, max(rate, speed/s.dx)
		}
	}
	for i, e := range s.ends {
		if e.Kind == law.GivenFlux {
			p := t.carried(e, time, t.given[i][step], padded[e.cell+1])
			s.faces[e.face], attaining[e.face], speeds[e.face] = p.f, p.u, p.speed
		}
	}
	ratio, cells, faces := t.dt/s.dx, padded[1:n+1], s.faces[:n+1]
	for j := range next {
		next[j] = cells[j] - ratio*(faces[j+1]-faces[j])
	}
	for j := 0; j < n && s.problem.Source != nil; j++ {
		value, slope := s.meanSource(j, time, cells[j])
		if next[j] += t.dt * value; slope < 0 && numeric.Finite(slope) {
			rate = max(rate, -slope)
		}
	}
	if t.viscosity > 0 {
		for i, e := range s.ends {
			next[e.cell] += t.system.coupling * t.viscousGain(e, t.given[i][step], 0)
		}
		t.system.solve(next)
	}
	return rate
}

// curveOnFace is the law's, with one curve for the face at which a ring closes.
func (t *Tape) curveOnFace(time float64, face int) curve {
	if s := t.setup; s.problem.Domain.Periodic {
		face %= s.n
	}
	return t.setup.curveOnFace(time, face)
}

// attained returns the point that attains Godunov's flux on a face and, if the flux varies, the top speed.
func (t *Tape) attained(time float64, face int, left, right float64) (point, float64) {
	if t.polygon != nil {
		return t.polygon.attained(left, right), 0
	}
	c := t.curveOnFace(time, face)
	return c.attained(c.at(left), c.at(right))
}

// carried returns the flow nearest to a given one that the law can carry through an end, as [givenFlux.pass] does.
func (t *Tape) carried(e *tapeEnd, time, flow, inside float64) point {
	given := point{u: math.NaN(), f: flow}
	if e.wall || t.viscosity > 0 {
		return given
	}
	for i, outside := range [2]float64{t.reach().Min, t.reach().Max} {
		left, right := outside, inside
		if e.Inward < 0 {
			left, right = right, left
		}
		// The inflow never falls as the state outside rises.
		if limit, _ := t.attained(time, e.face, left, right); float64(2*i-1)*e.Inward*(flow-limit.f) > 0 {
			return limit
		}
	}
	return given
}

// viscousGain returns what diffuses through an end into its cell in a step, over the coupling of two cells.
func (t *Tape) viscousGain(e *tapeEnd, given, inside float64) float64 {
	switch e.Kind {
	case law.GivenState: // It sits on the face, half a cell away.
		return 2 * (given - inside)
	case law.GivenGradient:
		return -e.Inward * given * t.setup.dx
	}
	return 0
}
