package godunov

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// A trace is a function along one side of the domain, as a polyline with few corners. It
// shows the features that a grid would pass over, whether or not the function declares them.
type trace struct {
	span    law.Interval
	corners []float64
	values  rows      // at the corners
	ranges  []float64 // of each row, but no less than its rounding
	breaks  []float64 // those declared, and the jumps that were found
}

// A tracer makes a trace.
type tracer struct {
	span      law.Interval
	at        func(dst []float64, s float64)
	m         int       // how many values the function has
	breaks    []float64 // where it is declared to jump or bend
	hints     []float64 // other places worth a look
	tolerance float64   // the share of a value's range by which the polyline may miss it

	places, values []float64 // all that were sampled, with m values each
	met            []law.Interval
	jumps          []float64
	middle         []float64
	limit          int // on the samples, so that noise ends
}

// hair returns a distance along a span that is little more than rounding.
func hair(span law.Interval) float64 { return 1e-13*span.Length() + 1e-15*magnitude(span) }

// trace samples the function evenly, and then halves each interval on which it is not straight.
func (r tracer) trace(samples int) *trace {
	gap := hair(r.span)
	inner := law.Interval{Min: r.span.Min + gap, Max: r.span.Max - gap}
	// An odd count keeps out of step with a period that divides the cells.
	even := field.Centres(r.span.Min, r.span.Max, samples/2|1)
	seeds := slices.Concat(even, r.hints, []float64{inner.Min, inner.Max})
	for _, at := range r.breaks {
		seeds = append(seeds, at-gap, at+gap)
	}
	seeds = slices.DeleteFunc(union(seeds), func(at float64) bool { return !inner.Contains(at) })
	r.met = slices.Repeat([]law.Interval{{Min: math.Inf(1), Max: math.Inf(-1)}}, r.m)
	r.limit = 8*len(seeds) + 1<<12
	sampled := newRows(len(seeds), r.m)
	usual := 0.0
	for i, at := range seeds {
		r.sample(sampled[i], at)
		if _, isEven := slices.BinarySearch(even, at); isEven {
			usual = max(usual, largest(sampled[i]))
		}
	}
	r.middle = make([]float64, 64*r.m) // for each depth of halving
	for i, at := range seeds {
		if i > 0 && at-seeds[i-1] > 4*gap {
			r.refine(seeds[i-1], at, sampled[i-1], sampled[i], r.middle)
		}
		r.places, r.values = append(r.places, at), append(r.values, sampled[i]...)
	}
	// Cuts toward a pole, as that of a source u/x, would give it a weight that it does not have.
	const pole = 1e4
	for _, at := range r.jumps {
		i, _ := slices.BinarySearch(r.places, at)
		if usual > 0 && largest(r.values[(i-1)*r.m:(i+1)*r.m]) > pole*usual {
			return &trace{span: r.span, breaks: r.breaks, ranges: make([]float64, r.m)}
		}
	}
	return r.simplify()
}

// largest returns the greatest size of those values that are numbers.
func largest(values []float64) (size float64) {
	for _, v := range values {
		if math.Abs(v) > size {
			size = math.Abs(v)
		}
	}
	return size
}

func (r *tracer) sample(dst []float64, at float64) {
	r.at(dst, at)
	for k, v := range dst {
		if met := &r.met[k]; !met.Contains(v) && numeric.Finite(v) {
			met.Min, met.Max = min(met.Min, v), max(met.Max, v)
		}
	}
}

// rangeOf returns that of a value, of which the tolerance is never less than its rounding.
func (r *tracer) rangeOf(k int) float64 {
	return max(r.met[k].Length(), roundoff/r.tolerance*magnitude(r.met[k]))
}

// refine adds the samples between a and b.
func (r *tracer) refine(a, b float64, atA, atB, spare []float64) {
	if b-a <= 4*hair(r.span) {
		r.jumps = append(r.jumps, b)
		return
	}
	mid, atMid := (a+b)/2, spare[:r.m]
	r.sample(atMid, mid)
	bent := false
	for k, v := range atMid {
		bent = bent || math.Abs(v-(atA[k]+atB[k])/2) > r.tolerance*r.rangeOf(k)
	}
	if !bent || len(r.places) > r.limit {
		return
	}
	r.refine(a, mid, atA, atMid, spare[r.m:])
	r.places, r.values = append(r.places, mid), append(r.values, atMid...)
	r.refine(mid, b, atMid, atB, spare[r.m:])
}

// simplify keeps a sample only where no line from the last one kept passes near all those since.
func (r *tracer) simplify() *trace {
	t := &trace{span: r.span, values: make(rows, r.m), breaks: union(r.breaks, r.jumps)}
	for k := range r.m {
		t.ranges = append(t.ranges, r.rangeOf(k))
	}
	slopes, last := make([]law.Interval, r.m), 0
	keep := func(i int) {
		t.corners, last = append(t.corners, r.places[i]), i
		for k := range slopes {
			t.values[k] = append(t.values[k], r.values[i*r.m+k])
			slopes[k] = law.Interval{Min: math.Inf(-1), Max: math.Inf(1)}
		}
	}
	slope := func(i, k int, margin float64) float64 {
		return (r.values[i*r.m+k] - r.values[last*r.m+k] + margin*t.ranges[k]) / (r.places[i] - r.places[last])
	}
	keep(0)
	for i := 1; i < len(r.places); i++ {
		for k := range slopes {
			if s := slope(i, k, 0); s < slopes[k].Min || s > slopes[k].Max {
				keep(i - 1)
				break
			}
		}
		for k, s := range slopes {
			slopes[k].Min = max(s.Min, slope(i, k, -r.tolerance))
			slopes[k].Max = min(s.Max, slope(i, k, r.tolerance))
		}
	}
	keep(len(r.places) - 1)
	return t
}

// cuts returns the rising places at which to cut parts of the given width, so that the function is
// nearly straight on each piece: the breaks, and the corners that have another within that width.
func (t *trace) cuts(width float64) []float64 {
	cuts, near := slices.Clone(t.breaks), 8*hair(t.span)
	for i := 1; i < len(t.corners)-1; i++ {
		at := t.corners[i]
		next, _ := slices.BinarySearch(t.breaks, at-near)
		onBreak := next < len(t.breaks) && t.breaks[next] < at+near
		if !onBreak && min(at-t.corners[i-1], t.corners[i+1]-at) < width {
			cuts = append(cuts, at)
		}
	}
	return union(cuts)
}

// excursion returns how far value k at corner i lies outside the range of those at a distance on both sides.
func (t *trace) excursion(k, i int, distance float64) (most float64) {
	at, v := t.corners[i], t.values[k][i]
	for _, d := range [...]float64{distance, distance / math.Phi} { // No period divides both.
		before, after := numeric.Polyline(t.corners, t.values[k], at-d), numeric.Polyline(t.corners, t.values[k], at+d)
		if e := math.Abs(v - clamp(v, before, after)); e > most {
			most = e
		}
	}
	return most
}

// narrow returns the places of features that are a large share of a value's range, and lie within the given width.
func (t *trace) narrow(width float64) (places []float64) {
	const share = 0.2
	for i, at := range t.corners {
		for k, size := range t.ranges {
			if t.excursion(k, i, width) > share*size {
				places = append(places, at)
				break
			}
		}
	}
	return places
}

// lost returns the mean size of what parts of the given width cannot show of value k, and where most of it lies.
func (t *trace) lost(k int, width float64) (mean, where float64) {
	most := 0.0
	for i, at := range t.corners {
		before, after := t.corners[max(i-1, 0)], t.corners[min(i+1, len(t.corners)-1)]
		area := t.excursion(k, i, width) * (min(at-before, width) + min(after-at, width)) / 2
		if area > most {
			most, where = area, at
		}
		mean += area / t.span.Length()
	}
	return mean, where
}

// traces are those of one function along several lines.
type traces []*trace

func (all traces) gather(places func(t *trace) []float64) []float64 {
	var lists [][]float64
	for _, t := range all {
		lists = append(lists, places(t))
	}
	return union(lists...)
}

func (all traces) breaks() []float64 {
	return all.gather(func(t *trace) []float64 { return t.breaks })
}

func (all traces) cuts(width float64) []float64 {
	return all.gather(func(t *trace) []float64 { return t.cuts(width) })
}

func (all traces) narrow(width float64) []float64 {
	return all.gather(func(t *trace) []float64 { return t.narrow(width) })
}

// jumps returns the breaks at which a value jumps.
func (all traces) jumps() []float64 {
	return slices.DeleteFunc(all.breaks(), func(at float64) bool {
		gap := 8 * hair(all[0].span)
		return !all.differ(at-gap, at+gap)
	})
}

// differ reports whether any value at a is not that at b.
func (all traces) differ(a, b float64) bool {
	for _, t := range all {
		for k, row := range t.values {
			change := numeric.Polyline(t.corners, row, a) - numeric.Polyline(t.corners, row, b)
			if math.Abs(change) > traceTolerance*t.ranges[k] {
				return true
			}
		}
	}
	return false
}
