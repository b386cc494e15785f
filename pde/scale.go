package pde

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/stack"
)

// probes is the number of points on which a size is measured.
const probes = 256

// response is how a residual depends on the outputs, as root mean squares over some points.
type response struct {
	value  float64
	slopes []float64 // in each plane of each output, as the network has them
}

// respond returns the response of each of the term's residuals. It leaves out what is not finite.
func (t *term) respond(samples []*Sample) []response {
	responses := make([]response, len(t.funcs))
	add := func(sum *float64, v float64) {
		if numeric.Finite(v) {
			*sum = math.Hypot(*sum, v/math.Sqrt(float64(len(samples))))
		}
	}
	for j, f := range t.funcs {
		r := &responses[j]
		r.slopes = make([]float64, len(t.Units)*len(t.layout))
		for _, s := range samples {
			add(&r.value, f(s).Real)
			for i := range s.planes {
				if slices.Contains(t.asked, t.layout[i%len(t.layout)]) {
					s.planes[i].E1 = 1
					add(&r.slopes[i], f(s).E1)
					s.planes[i].E1 = 0
				}
			}
		}
	}
	return responses
}

// invent returns samples of the term whose outputs vary at random, each by so much.
func (t *term) invent(variations []float64) (samples []*Sample) {
	rng := t.fixedRandom()
	at := t.draw(probes, rng)
	for i := range at.points {
		s := &stack.Sample{Points: at.points[i:], Unknowns: make([]dual.Number, len(t.unknowns))}
		for k, variation := range variations {
			for _, d := range t.layout {
				s.Planes = append(s.Planes, dual.Const(variation/t.Units[k]*t.Domain.size(d)*rng.NormFloat64()))
			}
		}
		samples = append(samples, t.sample(&at, i, s))
	}
	return samples
}

// observe returns samples of the term from the network.
func (t *term) observe() (samples []*Sample) {
	at := t.draw(probes, t.fixedRandom())
	t.evaluation(t.layout, t.Params, 1).Each(at.points, func(s *stack.Sample) {
		sample := t.sample(&at, s.Index, s)
		sample.planes = slices.Clone(sample.planes)
		samples = append(samples, sample)
	})
	return samples
}

// findUnits sets the centre and the unit of each output, and returns how much its given values vary.
// The unit is that, or more if it takes more to balance the residuals.
func (o *objective) findUnits() (given []float64, err error) {
	const constant = 1e-12 // of its size, which is the most that rounding varies a value by
	values, given := o.givenValues(), make([]float64, len(o.Units))
	for k := range values {
		if values[k] != nil {
			o.Centres[k], given[k] = stat.PopMeanStdDev(values[k], nil)
		}
		if !numeric.Finite(given[k]) {
			return nil, fmt.Errorf("a value that a condition gives for output %d is not finite", k)
		}
	}
	variations := slices.Clone(given)
	for i := range 2 * len(variations) { // One output may move another, as a velocity does a pressure.
		k := i % len(variations)
		variations[k] = 0
		variations[k] = max(given[k], o.forced(k, variations)/2)
	}
	for k, variation := range variations {
		if variation < constant*math.Abs(o.Centres[k]) {
			variation = math.Abs(o.Centres[k])
		}
		o.Units[k] = cmp.Or(variation, 1)
	}
	return given, nil
}

// givenValues returns those of each output, from conditions and readings.
func (o *objective) givenValues() [][]float64 {
	values := make([][]float64, len(o.Units))
	for _, t := range o.terms {
		if c := t.condition; c != nil && c.given != nil && c.given.derivative == dual.U {
			values[c.given.output] = append(values[c.given.output], t.draw(probes, o.fixedRandom()).targets...)
		}
	}
	for _, r := range o.problem.Readings {
		values[r.Output] = append(values[r.Output], r.Value)
	}
	return values
}

// forced returns how much an output would have to vary to cancel a residual alone, while the
// outputs vary by the given amounts. It takes the least over the equations, and the most of that
// and the conditions.
func (o *objective) forced(output int, variations []float64) (most float64) {
	for _, t := range o.terms {
		least := math.Inf(1)
		for _, r := range t.respond(t.invent(variations)) {
			size := 0.0
			for p, d := range o.layout {
				size = math.Hypot(size, r.slopes[output*len(o.layout)+p]/o.Units[output]*o.Domain.size(d))
			}
			if size > 0 && r.value > 0 {
				least = min(least, r.value/size)
			}
		}
		if numeric.Finite(least) {
			most = max(most, least)
		}
	}
	return most
}

// balance divides each residual by the size of its terms: by how much it would change if each derivative
// changed by its own size. So the scaled residuals are relative ones, in any units.
func (o *objective) balance() {
	inside := o.terms[0].observe()
	sizes, values := make([]float64, len(o.Units)*len(o.layout)), make([]float64, len(inside))
	points := make([]field.Point, len(inside))
	for j, s := range inside {
		points[j] = s.Point
	}
	for i := range sizes {
		k, p := i/len(o.layout), i%len(o.layout)
		for j, s := range inside {
			values[j] = s.planes[i].Real
		}
		if p == 0 {
			sizes[i] = max(stat.PopStdDev(values, nil), o.least[k]/o.Units[k])
		} else {
			sizes[i] = max(o.Domain.rootMeanSquare(values, points), sizes[i-p]*o.Domain.size(o.layout[p]))
		}
	}
	for _, t := range o.terms {
		for j, r := range t.respond(t.observe()) {
			size := 0.0
			for i, slope := range r.slopes {
				size = math.Hypot(size, slope*sizes[i])
			}
			t.sizes[j] = cmp.Or(size, r.value, 1)
		}
	}
}

// timeOrders returns the highest order in time to which the equations differentiate each output.
func (o *objective) timeOrders() []int {
	orders, equations := make([]int, len(o.Units)), o.terms[0]
	for _, r := range equations.respond(equations.invent(o.Units)) {
		for i, slope := range r.slopes {
			if k := i / len(o.layout); slope > 0 {
				orders[k] = max(orders[k], o.layout[i%len(o.layout)].In(dual.T))
			}
		}
	}
	return orders
}

// checkUnknowns reports one that no residual feels, which would keep its first guess.
func (o *objective) checkUnknowns() error {
	felt := make([]bool, len(o.unknowns))
	for _, t := range o.terms {
		for _, s := range t.invent(o.Units) {
			for i := range felt {
				s.unknowns[i].E1 = 1
				felt[i] = felt[i] || slices.ContainsFunc(t.funcs, func(f residualFunc) bool { return f(s).E1 != 0 })
				s.unknowns[i].E1 = 0
			}
		}
	}
	if i := slices.Index(felt, false); i >= 0 {
		return fmt.Errorf("no residual depends on unknown %q; read it with Sample.Unknown, and not through Real",
			o.unknowns[i])
	}
	return nil
}
