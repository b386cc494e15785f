package godunov

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// Free is a condition on a component, in whose values a [Tape] finds derivatives. It is straight between
// them. They stand at evenly spaced knots, the first and the last at the ends of Span.
type Free struct {
	Span   law.Interval
	Values []float64
	// Inputs numbers the values for [Tape.Tangents]. Those with a negative number are left out.
	Inputs []int
	// Start is for the initial state of a problem that starts steady, and else nil. The search for the steady state
	// then starts from it, and the values are added to what that finds.
	Start law.Condition
}

// At returns the value at s, or that of any Start.
func (f *Free) At(s float64) float64 {
	if f.Start != nil {
		return f.Start.At(s)
	}
	return f.line(s)
}

func (f *Free) line(s float64) float64 {
	place := f.place(s)
	i := min(int(place), len(f.Values)-2)
	return f.Values[i] + (place-float64(i))*(f.Values[i+1]-f.Values[i])
}

func (f *Free) place(s float64) float64 {
	return clamp((s-f.Span.Min)/f.Span.Length(), 0, 1) * float64(len(f.Values)-1)
}

// share returns that of value i at s.
func (f *Free) share(i int, s float64) float64 { return max(1-math.Abs(f.place(s)-float64(i)), 0) }

// depart adds to the steady cells what a free initial state has besides its Start.
func (s *scheme) depart() {
	w := make([]float64, s.m)
	for k, c := range s.problem.Initial.Ordered(s.problem.Law) {
		free, ok := c.(*Free)
		if !ok || free.Start == nil {
			continue
		}
		for j, change := range s.means(law.ConditionFunc(free.line), nil) {
			s.law.Primitive(w, column(w, s.cells, j))
			w[k] += change
			system.Clip(s.problem.Law, w, s.law.Params)
			s.law.Conserved(w, w)
			setColumn(s.cells, j, w)
		}
		s.refresh()
	}
}

// isFree reports whether the state at an end is, so that the solution goes on beyond it.
func (e *end) isFree() bool {
	_, free := e.given[0].(interface{ place(float64) float64 })
	return free
}

// A tangent is the change of the cells that one input makes. It is zero outside the cells from lo to before hi.
type tangent struct {
	input     int
	now, next rows // with the linearization's reach on each side
	lo, hi    int
	driven    bool    // whether an end has added to it in this step
	peak      float64 // the largest that it has been, as a share of the variables' sizes
}

// A freeEnd is a free condition at an end. At adds a nudge to it.
type freeEnd struct {
	*Free
	end       *end
	component int
	nudge     float64
	tangents  []*tangent // by knot, while it acts
}

func (f *freeEnd) At(t float64) float64 { return f.Free.At(t) + f.nudge }

// tangents are those that a run follows.
type tangents struct {
	*linearization
	ends          []*freeEnd
	active, spare []*tangent
}

// Tangents finds the derivatives, in the inputs of the problem's [Free] conditions, of a weighted sum of
// the components at each of the tape's points. Weights has a row for each component. It calls emit for the points in
// turn, with the inputs that reach them in no order, and returns its work.
//
// Each change is followed only where it is felt, and until it has died away. So the work grows with the
// duration, and not with its square, wherever the problem forgets its past.
func (t *Tape) Tangents(
	ctx context.Context, weights [][]float64, emit func(point int, inputs []int, slopes []float64),
) (updates float64, err error) {
	s, err := t.rewind(ctx, t.problem, t.survey)
	if err != nil {
		return 0, err
	}
	longest := slices.MaxFunc(t.steps, func(a, b step) int { return cmp.Compare(a.dt, b.dt) })
	all := &tangents{linearization: newLinearization(s, longest.dt)}
	all.begin()
	r := newReader(s, t.points)
	visit := all.visitor(r, weights, emit)
	for _, next := range t.steps {
		if len(all.active)+len(all.ends) == 0 || r.done == len(t.points) {
			break
		}
		if err := cmp.Or(ctx.Err(), all.advance(next)); err != nil {
			return 0, err
		}
		r.pass(next, visit)
		all.retire()
		s.swap()
		s.age()
	}
	return s.meter.Updates, nil
}

// begin starts the tangents of the initial state, and finds the free ends.
func (all *tangents) begin() {
	conserved := func(u, w []dual.Number, _, _ dual.Number, params []dual.Number) {
		all.problem.Law.Conserved(u, w, params)
	}
	w, jacobian := make([]float64, all.m), make([]float64, all.m*all.m)
	for k, c := range all.problem.Initial.Ordered(all.problem.Law) {
		free, ok := c.(*Free)
		for i := 0; ok && i < len(free.Values); i++ {
			if free.Inputs[i] < 0 {
				continue
			}
			cells := float64(all.n) / float64(len(free.Values)-1) // between knots
			change := all.start(free.Inputs[i])
			change.lo, change.hi = max(int(cells*float64(i-1)), 0), min(int(cells*float64(i+1))+1, all.n)
			for j := change.lo; j < change.hi; j++ {
				share := law.Mean(law.ConditionFunc(func(x float64) float64 {
					return free.share(i, x)
				}), all.face(j), all.face(j+1))
				all.law.Primitive(w, column(w, all.cells, j))
				all.law.Jacobian(jacobian, conserved, w, 0, 0)
				for v, row := range change.now {
					row[all.reach+j] = share * jacobian[v*all.m+k]
				}
			}
		}
	}
	for _, e := range all.scheme.ends {
		for k, c := range e.given {
			if free, ok := c.(*Free); ok {
				f := &freeEnd{Free: free, end: e, component: k, tangents: make([]*tangent, len(free.Values))}
				e.given[k], all.ends = f, append(all.ends, f)
			}
		}
	}
}

// start returns a new tangent of zeros.
func (all *tangents) start(input int) *tangent {
	var change *tangent
	if last := len(all.spare) - 1; last >= 0 {
		change, all.spare = all.spare[last], all.spare[:last]
		for k := range change.now {
			clear(change.now[k])
			clear(change.next[k])
		}
	} else {
		change = &tangent{now: newRows(all.m, all.n+2*all.reach), next: newRows(all.m, all.n+2*all.reach)}
	}
	change.input, change.lo, change.hi, change.peak = input, 0, 0, 0
	all.active = append(all.active, change)
	return change
}

// advance sets the next cells, and the next of each tangent.
func (all *tangents) advance(given step) error {
	if _, err := all.take(given); err != nil {
		return err
	}
	if err := all.differentiate(given); err != nil {
		return err
	}
	for _, change := range all.active {
		all.propagate(change)
	}
	for _, f := range all.ends {
		if err := all.drive(f, given); err != nil {
			return err
		}
	}
	copyRows(all.next, all.after)
	return nil
}

func (all *tangents) propagate(change *tangent) {
	const effort = 0.02 // of an entry of a group of diagonals, in updates
	n, reach := all.n, all.reach
	if change.lo == change.hi {
		return
	}
	lo, hi := change.lo-reach, change.hi+reach
	if all.domain.Periodic && (lo < 0 || hi > n) {
		lo, hi = 0, n
		for _, row := range change.now {
			for o := range reach {
				row[reach-1-o], row[reach+n+o] = row[reach+n-1-o%n], row[reach+o%n]
			}
		}
	}
	change.lo, change.hi = max(lo, 0), min(hi, n)
	all.apply(change.next, change.now, change.lo, change.hi)
	all.meter.Updates += effort * float64((change.hi-change.lo)*all.m*all.m*(2*reach+1)) / group
}

// drive adds what an end's values do in a step to their tangents.
func (all *tangents) drive(f *freeEnd, given step) error {
	w := column(f.end.spare[0], all.cells, f.end.cell)
	all.toComponents(w)
	f.nudge = probeShare * all.sizes[f.component]
	if !all.direct {
		f.nudge = probeShare * max(math.Abs(w[f.component]), largest(f.Values), 1e-3)
	}
	all.refresh()
	_, err := all.force(given)
	scale := 1 / f.nudge
	f.nudge = 0
	lo, hi := max(f.end.cell-all.reach, 0), min(f.end.cell+all.reach+1, all.n)
	first := min(int(f.place(given.t)), len(f.Values)-2)
	for i := first; i <= first+1 && err == nil; i++ {
		if f.Inputs[i] < 0 {
			continue
		}
		if f.tangents[i] == nil {
			f.tangents[i] = all.start(f.Inputs[i])
		}
		change, weight := f.tangents[i], scale*f.share(i, given.t)
		if change.lo == change.hi {
			change.lo, change.hi = lo, hi
		}
		change.lo, change.hi, change.driven = min(change.lo, lo), max(change.hi, hi), true
		for k, row := range change.next {
			for j := lo; j < hi; j++ {
				if moved := all.next[k][j] - all.after[k][j]; math.Abs(moved) < all.mostMoved(k) {
					row[all.reach+j] += weight * moved
				}
			}
		}
	}
	return err
}

// retire ends a step. It trims each tangent to where it is felt, and drops those that are no longer.
func (all *tangents) retire() {
	const negligible = 3e-5 // of its peak
	inverses := all.scratch[0]
	for k, size := range all.sizes {
		inverses[k] = 1 / size
	}
	all.active = slices.DeleteFunc(all.active, func(change *tangent) bool {
		change.now, change.next = change.next, change.now
		size := func(j int) (most float64) {
			for k, row := range change.now {
				if size := math.Abs(row[all.reach+j]) * inverses[k]; size > most {
					most = size
				}
			}
			return most
		}
		for _, row := range change.next {
			clear(row[change.lo : change.hi+2*all.reach])
		}
		driven := change.driven
		change.driven = false
		for j := change.lo; j < change.hi && (driven || change.peak == 0); j++ {
			change.peak = max(change.peak, size(j))
		}
		drop := func(j int) bool {
			if size(j) > negligible*change.peak {
				return false
			}
			for _, row := range change.now {
				row[all.reach+j] = 0
			}
			return true
		}
		for change.lo < change.hi && drop(change.lo) {
			change.lo++
		}
		for change.lo < change.hi && drop(change.hi-1) {
			change.hi--
		}
		if change.lo < change.hi || driven {
			return false
		}
		all.spare = append(all.spare, change)
		return true
	})
}

// visitor returns the function that emits a point's derivatives, while its step is being taken.
func (all *tangents) visitor(r *reader, weights system.Rows, emit func(int, []int, []float64)) func(int, stencil) {
	primitive := func(w, u []dual.Number, _, _ dual.Number, params []dual.Number) {
		all.problem.Law.Primitive(w, u, params)
	}
	jacobian, ofCells := make([]float64, all.m*all.m), newRows(all.m, 6)
	var inputs []int
	var slopes []float64
	return func(point int, at stencil) {
		all.law.Jacobian(jacobian, primitive, r.state, 0, 0)
		for k, row := range ofCells {
			weight, nudge := 0.0, probeShare*all.sizes[k]
			for i := range all.m {
				weight += weights[i][point] * jacobian[i*all.m+k]
			}
			for level, cells := range [...]rows{all.cells, all.next} {
				u, share := [3]float64(cells[k][at.first:]), [...]float64{1 - at.later, at.later}[level]
				base := r.read(k, at, u)
				for i := range u {
					nudged := u
					nudged[i] += nudge
					row[3*level+i] = share * weight * (r.read(k, at, nudged) - base) / nudge
				}
			}
		}
		inputs, slopes = inputs[:0], slopes[:0]
		for _, change := range all.active {
			if at.first+3 <= change.lo || change.hi <= at.first {
				continue
			}
			slope := 0.0
			for k, of := range ofCells {
				now, next := change.now[k][all.reach+at.first:], change.next[k][all.reach+at.first:]
				slope += of[0]*now[0] + of[1]*now[1] + of[2]*now[2] + of[3]*next[0] + of[4]*next[1] + of[5]*next[2]
			}
			if slope != 0 && !math.IsNaN(slope) {
				inputs, slopes = append(inputs, change.input), append(slopes, slope)
			}
		}
		emit(point, inputs, slopes)
	}
}
