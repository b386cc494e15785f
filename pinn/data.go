package pinn

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// fewestToHoldBack is the number of readings below which each is too precious to spare.
const fewestToHoldBack = 100

// sample is a scaled reading.
type sample struct {
	field.Point
	w float64
}

// data is what is known of the solution, in scaled units.
type data struct {
	states law.Interval

	readings, heldBack []sample
	outside            int // readings left out

	initial func(x float64) float64 // or nil
	ends    []*end

	tracks []*track // those over time come last, in order of position
	base   *track   // the longest over x, or nil
	// loose holds the readings that lie on no track, and tracked the others.
	loose, tracked []sample

	// enclosed says that the data give the first time and both ends, and so fix the solution.
	enclosed bool
}

func newData(p Problem, form formulation, heldShare float64, f frame, states law.Interval) *data {
	d := &data{states: law.Interval{Min: f.scale(states.Min), Max: f.scale(states.Max)}}
	d.readings = make([]sample, 0, len(p.Readings))
	for _, r := range p.Readings {
		if p.Domain.Contains(r.T, r.X) {
			d.readings = append(d.readings, sample{f.point(r.T, r.X), f.scale(r.U)})
		}
	}
	d.outside = len(p.Readings) - len(d.readings)
	slices.SortFunc(d.readings, byPosition)
	d.readings, d.heldBack = holdBack(d.readings, heldShare)

	if p.Initial != nil {
		d.initial = func(x float64) float64 { return f.scale(p.Initial.At(fromSide(x, p.Domain.X))) }
	}
	// A potential cannot resolve the thin layer that a small viscosity makes at
	// an end. Outside that layer, the end acts as it does without viscosity.
	viscous := p.Viscosity > 0 && !form.traits().integral
	for _, e := range p.Ends() {
		if e.Value != nil {
			end := newEnd(e, p.Initial, f, viscous)
			end.carries = e.Kind == law.GivenFlux && form.traits().integral
			d.ends = append(d.ends, end)
		}
	}
	d.findTracks()
	d.enclosed = d.covers(false, side.Min) && (p.Domain.Periodic || d.covers(true, side.Min) && d.covers(true, side.Max))
	return d
}

func byPosition(a, b sample) int {
	return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.T, b.T), cmp.Compare(a.w, b.w))
}

func byTime(a, b sample) int {
	return cmp.Or(cmp.Compare(a.T, b.T), cmp.Compare(a.X, b.X), cmp.Compare(a.w, b.w))
}

// holdBack sets aside one reading from each of some equal runs. The choice is
// the same for every seed, so that verdicts compare. It reuses the memory of readings.
func holdBack[T any](readings []T, share float64) (kept, heldBack []T) {
	if share == 0 || len(readings) < fewestToHoldBack {
		return readings, nil
	}
	rng, kept := rand.New(rand.NewPCG(0, 0)), readings[:0]
	for run := range slices.Chunk(readings, int(min(math.Round(1/share), float64(len(readings))))) {
		chosen := rng.IntN(len(run))
		for i, r := range run {
			if i == chosen {
				heldBack = append(heldBack, r)
			} else {
				kept = append(kept, r)
			}
		}
	}
	return kept, heldBack
}

// covers reports whether a track or an end runs along an edge of the domain.
func (d *data) covers(overTime bool, at float64) bool {
	return slices.ContainsFunc(d.tracksAndEnds(), func(t *track) bool {
		return t.overTime == overTime && math.Abs(t.at-at) <= widestGap/4 && t.span().Length() >= side.Length()-widestGap
	})
}

// interpolated returns the state at p by linear interpolation between the
// nearest sensors, if there is one on each side. It is for data with no base track.
func (d *data) interpolated(p field.Point) (w float64, ok bool) {
	next := sort.Search(len(d.tracks), func(i int) bool { return d.tracks[i].at > p.X })
	nearest := func(i, step int) *track {
		for ; i >= 0 && i < len(d.tracks); i += step {
			if d.tracks[i].span().Contains(p.T) {
				return d.tracks[i]
			}
		}
		return nil
	}
	left, right := nearest(next-1, -1), nearest(next, 1)
	if left == nil || right == nil {
		return 0, false
	}
	state := func(t *track) float64 { return numeric.Polyline(t.knots, t.states, p.T) }
	return state(left) + (state(right)-state(left))*(p.X-left.at)/(right.at-left.at), true
}

// typical returns scaled states that stand for the data.
func (d *data) typical() []float64 {
	const count = 1024
	var states []float64
	if d.initial != nil {
		for _, x := range field.Centres(side.Min, side.Max, count) {
			states = append(states, d.initial(x))
		}
		return states
	}
	for _, r := range thin(d.readings, count) {
		states = append(states, r.w)
	}
	return states
}

// thin returns at most the given number of evenly spread samples, the first and
// the last among them.
func thin[T any](samples []T, most int) []T {
	if len(samples) <= most {
		return samples
	}
	kept := make([]T, most)
	for i := range kept {
		kept[i] = samples[i*(len(samples)-1)/(most-1)]
	}
	return kept
}

func pointsOf(samples []sample) []field.Point {
	points := make([]field.Point, len(samples))
	for i, s := range samples {
		points[i] = s.Point
	}
	return points
}
