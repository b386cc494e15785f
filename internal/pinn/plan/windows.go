package plan

import (
	"math"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
)

// Capacity is how much of a solution one network fits. Past it, the loss has minima that obey
// the law almost everywhere and still answer another question.
type Capacity struct {
	// Crossings of the domain by the fastest wave.
	Crossings float64
	// Variation is the most that the state at one place may vary over a window, in ranges.
	// While it stays below Settled, a window may outlast the Crossings.
	Variation, Settled float64
}

// Windows cuts the time of a task that has an initial state.
type Windows struct {
	*Survey
	capacity Capacity
	speed    float64 // at which waves pass through a network's inputs
	// variation holds how much each cell of the pilot has varied since the first time.
	variation   *field.Field
	events      []event
	disturbance disturbance
}

// An event is a time at which an end or the flux jumps, by a share of the range.
type event struct{ time, size float64 }

// Windows returns the windows for networks of a capacity.
func (s *Survey) Windows(c Capacity) *Windows {
	w := &Windows{Survey: s, capacity: c, speed: TopSpeed(s.Speeds), disturbance: s.findDisturbance()}
	// On a periodic domain, the inputs for one equation travel with the mean wave.
	drift := []float64{0}
	if s.Domain.Periodic && s.KeepsRange() && s.Evaluator().Speeds(drift, s.mean, s.Domain.T.Min, s.Domain.X.Min) == nil {
		w.speed = s.Speeds.Length()
	}
	if s.pilot != nil {
		w.variation = s.variationAlong(drift[0])
	}
	for _, j := range s.Jumps(network.Hair) {
		if j.T > -1 {
			w.events = append(w.events, event{network.FromSide(j.T, s.Domain.T), j.size() / 2})
		}
	}
	for _, t := range s.Structure().Flux.T {
		w.events = append(w.events, event{t, s.fluxJumpAt(t)})
	}
	return w
}

// variationAlong sums the pilot's changes along lines of the given speed.
func (s *Survey) variationAlong(drift float64) *field.Field {
	first := s.pilot.variables[0]
	cells := len(first.X)
	cellAt := func(i, j int) int {
		shift := drift * (first.T[i] - first.T[0]) / s.Domain.X.Length()
		return (j + int(math.Round((shift-math.Floor(shift))*float64(cells)))) % cells
	}
	variation := field.New(first.T, first.X)
	for i := 1; i < len(first.T); i++ {
		for j := range cells {
			change := 0.0
			for k, f := range s.pilot.variables {
				change = max(change, math.Abs(f.At(i, cellAt(i, j))-f.At(i-1, cellAt(i-1, j)))/(2*s.Scaling.Units[k]))
			}
			variation.Set(i, j, variation.At(i-1, j)+change)
		}
	}
	return variation
}

// fluxJumpAt returns the most that a wave speed changes at a time, as a share of the top speed.
func (s *Survey) fluxJumpAt(t float64) (largest float64) {
	e, times := s.floored().Evaluator(), BesideEach([]float64{t}, s.Domain.T)
	before, after := make([]float64, len(s.mean)), make([]float64, len(s.mean))
	for i, at := range Places(s.Problem) {
		_, x := s.Scaling.Place(at)
		u := s.typical[i*len(s.typical)/64%len(s.typical)].u
		if e.Speeds(before, u, times[0], x) != nil || e.Speeds(after, u, times[1], x) != nil {
			continue
		}
		for k := range before {
			largest = max(largest, math.Abs(after[k]-before[k])/TopSpeed(s.Speeds))
		}
	}
	return largest
}

// Cut returns the end of the window that begins at start. At pace 1 it fills the capacity.
func (w *Windows) Cut(start, pace float64) float64 {
	const (
		cuttingJump = 0.25 // of the range, at which a window ends
		growth      = 2    // of a window's length, over the time since the last event
		stretch     = 1.4  // by which a window may outgrow its length, to leave no sliver
		shortest    = 1e-6 // of the duration
	)
	d := w.Domain
	since, limit := d.T.Min, d.T.Max
	for _, e := range w.events {
		switch {
		case !(e.size > pace*cuttingJump):
		case e.time <= start+shortest*d.T.Length():
			since = max(since, e.time)
		default:
			limit = min(limit, e.time)
		}
	}
	usual := pace * w.capacity.Crossings * d.X.Length() / w.speed
	length := usual
	if width, narrow := w.disturbance.pulse(d); narrow && since == d.T.Min {
		length *= width / d.X.Length()
	}
	length += growth * (start - since)
	if length > usual {
		length = min(length, max(usual, w.lasts(start, pace*w.capacity.Settled)))
	}
	length = max(min(length, w.lasts(start, pace*w.capacity.Variation)), shortest*d.T.Length())
	if limit-start <= stretch*length {
		return limit
	}
	return start + length
}

// lasts returns how long it takes from start until the state has varied by so much in a tenth of
// the domain. The few cells in which a front trembles do not count.
func (w *Windows) lasts(start, most float64) float64 {
	if w.variation == nil {
		return math.Inf(1)
	}
	times := w.variation.T
	from, _ := slices.BinarySearch(times, start)
	from = min(from, len(times)-1)
	rows := sort.Search(len(times)-from, func(rows int) bool {
		past := 0
		for j, v := range w.variation.Row(from + rows) {
			if v-w.variation.At(from, j) > most {
				past++
			}
		}
		return 10*past > len(w.variation.X)
	})
	if from+rows == len(times) {
		return math.Inf(1)
	}
	return times[from+rows] - start
}

// Window is the part of the domain that one network answers for.
type Window struct {
	Domain law.Domain `json:"domain"`
	// Beside holds the components to the left of the window, and then those to its right. It is
	// nil unless the window is narrower than the domain.
	Beside []float64 `json:"beside,omitempty"`
}
