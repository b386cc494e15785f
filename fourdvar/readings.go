package fourdvar

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// mostReadings are enough for a grid of any affordable size.
const mostReadings = 100_000

type reading struct {
	system.Reading
	quantity int
	gauge    *gauge
	heldBack bool
	// component and converted are the reading as one of a component, at the first guesses and less any spike.
	component int
	converted float64
}

// unit returns that in which the reading's error is counted.
func (r *reading) unit() float64 { return cmp.Or(r.Noise, 1) }

// A gauge is a set of readings of one quantity, whose errors are alike.
type gauge struct {
	quantity int
	stated   bool  // whether they give their own noise
	series   bool  // whether they are at one place, and not scattered
	members  []int // in order of time
	// noise is what their own roughness allows, in their unit. It is infinite if they do not tell.
	noise float64
}

func (a *assimilation) takeReadings() {
	held, random := a.HeldBack(a.settings.HoldBack), rand.New(rand.NewPCG(0, 0))
	for i, r := range a.Measured {
		if random.IntN(len(a.Measured)-i) < mostReadings-len(a.readings) {
			quantity, _ := a.meter.Index(r.Component) // The task is valid.
			as := a.Readings[i]
			a.readings = append(a.readings, reading{r, quantity, nil, held[i], as.Component, as.Value})
		}
	}
	slices.SortStableFunc(a.readings, func(p, q reading) int { return cmp.Compare(p.T, q.T) })

	const fewest = 8 // readings in a series
	type key struct {
		quantity int
		stated   bool
		x        float64
	}
	counts, gauges := map[key]int{}, map[key]*gauge{}
	for _, r := range a.readings {
		counts[key{r.quantity, r.Noise > 0, r.X}]++
	}
	for i := range a.readings {
		r := &a.readings[i]
		k := key{r.quantity, r.Noise > 0, r.X}
		series := counts[k] >= fewest
		if !series {
			k.x = math.Inf(1)
		}
		if gauges[k] == nil {
			gauges[k] = &gauge{quantity: r.quantity, stated: k.stated, series: series, noise: 1}
			a.gauges = append(a.gauges, gauges[k])
		}
		r.gauge, gauges[k].members = gauges[k], append(gauges[k].members, i)
		a.points = append(a.points, field.Point{T: r.T, X: r.X})
	}
	read := make([]int, a.m)
	for _, r := range a.readings {
		read[r.component]++
	}
	ofQuantity := make([]int, len(a.meter.Names()))
	for _, r := range a.readings {
		ofQuantity[r.quantity]++
	}
	for k := range read {
		a.mostRead, a.readAs = append(a.mostRead, k), append(a.readAs, k)
		for q, count := range ofQuantity {
			if count > ofQuantity[a.readAs[k]] && slices.Equal(a.meter.DependsOn(q), []int{k}) {
				a.readAs[k] = q
			}
		}
	}
	slices.SortStableFunc(a.mostRead, func(i, j int) int { return read[j] - read[i] })
	noises := map[int]float64{}
	for _, g := range a.gauges {
		if _, known := noises[g.quantity]; !known {
			noises[g.quantity] = a.noiseAlongTracks(g.quantity)
		}
		if !g.stated {
			g.noise = noises[g.quantity]
		}
	}
}

// robustDeviation returns the standard deviation of normal values, from the median of their sizes.
func robustDeviation(sizes []float64) float64 { return 1.4826 * stats.Median(sizes) }

// noiseAlongTracks estimates a quantity's noise from how far each reading lies from the line through its
// neighbours at one place or one time (Gasser, Sroka and Jennen-Steinmetz, 1986). A curved solution adds to
// it. It is infinite if too few readings lie in line.
func (a *assimilation) noiseAlongTracks(quantity int) float64 {
	const fewest = 16 // below which a median says too little
	var own []law.Reading
	for _, r := range a.readings {
		if r.quantity == quantity {
			own = append(own, law.Reading{T: r.T, X: r.X, U: r.Value})
		}
	}
	noise := math.Inf(1)
	for range 2 { // over x, and then over t
		var sizes []float64
		slices.SortStableFunc(own, func(p, q law.Reading) int {
			return cmp.Or(cmp.Compare(p.T, q.T), cmp.Compare(p.X, q.X))
		})
		for i := 1; i+1 < len(own); i++ {
			if p, r, q := own[i-1], own[i], own[i+1]; p.T == q.T && p.X < q.X {
				share := (r.X - p.X) / (q.X - p.X)
				sizes = append(sizes, math.Abs(p.U+share*(q.U-p.U)-r.U)/math.Sqrt(1+share*share+(1-share)*(1-share)))
			}
		}
		if len(sizes) >= max(fewest, len(own)/2) {
			noise = min(noise, robustDeviation(sizes))
		}
		for i, r := range own {
			own[i].T, own[i].X = r.X, r.T
		}
	}
	return noise
}

// runningMedian returns the median of the values within reach of each, which keeps jumps and drops spikes.
func runningMedian(values []float64, reach int) []float64 {
	medians := make([]float64, len(values))
	for i := range values {
		first := min(max(i-reach, 0), max(len(values)-2*reach-1, 0))
		medians[i] = stats.Median(values[first:min(first+2*reach+1, len(values))])
	}
	return medians
}

func (a *assimilation) along(g *gauge, value func(i int) float64) []float64 {
	values := make([]float64, len(g.members))
	for k, i := range g.members {
		values[k] = value(i)
	}
	return values
}

// removeSpikes replaces a converted reading by the median about it, if it is far from that beside the steps nearby.
func (a *assimilation) removeSpikes(g *gauge) {
	const reach, far = 3, 8
	values := a.along(g, func(i int) float64 { return a.readings[i].converted })
	steps := make([]float64, len(values))
	for k := range values[1:] {
		steps[k] = math.Abs(values[k+1] - values[k])
	}
	usual, nearby := stats.Median(steps), runningMedian(steps, 2*reach)
	for k, median := range runningMedian(values, reach) {
		if math.Abs(values[k]-median) > far*max(usual, nearby[k]) {
			a.readings[g.members[k]].converted = median
		}
	}
}

// measureData sets the range and the usual value of each component that the readings or the conditions give.
func (a *assimilation) measureData() error {
	for _, g := range a.gauges {
		if g.series {
			a.removeSpikes(g)
		}
	}
	a.units, a.means = make([]float64, a.m), system.Typical(a.Law, law.Values(a.Params()))
	for k, c := range a.Law.Components() {
		read := a.convertedValues(k)
		if c.Positive && len(read) > 0 && stats.Median(read) < 0 {
			i := slices.IndexFunc(a.readings, func(r reading) bool { return r.component == k && r.converted < 0 })
			return fmt.Errorf("most readings of %s put %s below zero, as at t = %g, x = %g; check their units, and "+
				"the first guesses that they depend on", a.readings[i].Component, c.Name, a.readings[i].T,
				a.readings[i].X)
		}
		values := append(read, a.givenValues(c.Name)...)
		a.allowed = append(a.allowed, law.Interval{Min: math.Inf(1), Max: math.Inf(-1)})
		if len(values) > 0 {
			a.allowed[k] = law.Interval{Min: slices.Min(values), Max: slices.Max(values)}
			a.units[k], a.means[k] = a.allowed[k].Length(), stats.Mean(values)
		}
		if !numeric.Finite(a.units[k]) {
			return fmt.Errorf("the data run from %g to %g, too far to compute with; "+
				"leave out any that stand for a missing value", a.allowed[k].Min, a.allowed[k].Max)
		}
	}
	unknownEnd := slices.ContainsFunc(a.Ends(), func(e system.Side) bool { return !e.Known() })
	a.jumps = (len(a.Initial) == 0 || unknownEnd) && a.showJumps()
	return nil
}

// convertedValues returns the readings of a component, less scattered ones that are far from all the rest.
func (a *assimilation) convertedValues(component int) (values []float64) {
	const far = 5 // times the range of the middle nine tenths
	for _, r := range a.readings {
		if r.component == component {
			values = append(values, r.converted)
		}
	}
	slices.Sort(values)
	if len(values) == 0 {
		return nil
	}
	lo, hi := values[len(values)/20], values[len(values)-1-len(values)/20]
	values = values[:0]
	for i, r := range a.readings {
		if r.component != component {
			continue
		}
		if !r.gauge.series && hi > lo && (r.converted < lo-far*(hi-lo) || r.converted > hi+far*(hi-lo)) {
			a.readings[i].converted = (lo + hi) / 2
		}
		values = append(values, a.readings[i].converted)
	}
	return values
}

// givenValues samples a component along the edges that give it.
func (a *assimilation) givenValues(name string) (values []float64) {
	sample := func(c law.Condition, span law.Interval) {
		if _, responds := c.(system.Feedback); c != nil && !responds {
			for _, at := range field.Nodes(span.Min, span.Max, 257) {
				values = append(values, c.At(at))
			}
		}
	}
	if !a.Steady {
		sample(a.Initial[name], a.Domain.X)
	}
	for _, end := range a.Ends() {
		if end.Kind == law.GivenState {
			sample(end.State[name], a.Domain.T)
		}
	}
	return values
}

// much is the share of its range from which the change of a series counts.
const much = 0.15

// showJumps reports whether the series make a good part of their changes in jumps. A tide with one bore does not.
func (a *assimilation) showJumps() bool {
	const share = 0.1
	var jumped, moved float64
	for _, g := range a.gauges {
		if !g.series {
			continue
		}
		unit := a.units[a.readings[g.members[0]].component]
		values := a.along(g, func(i int) float64 { return a.readings[i].converted / unit })
		jumped += sumOfJumps(a.along(g, func(i int) float64 { return a.readings[i].T }), values)
		last := values[0]
		for _, value := range runningMedian(values, 1) {
			if change := math.Abs(value - last); change > much {
				moved, last = moved+change, value
			}
		}
	}
	return jumped > share*moved
}

// sumOfJumps adds up the changes of a series that are much within two steps, and little for some on either side.
func sumOfJumps(times, values []float64) (sum float64) {
	const side, quiet, noises = 3, 0.25, 8
	steps := make([]float64, len(values)-1)
	for k := range steps {
		steps[k] = math.Abs(values[k+1] - values[k])
	}
	least := max(much, noises*stats.Median(steps))
	values = runningMedian(values, 1)
	for k := side; k+2+side < len(values); k++ {
		jump := math.Abs(values[k+2] - values[k])
		beside := max(math.Abs(values[k]-values[k-side]), math.Abs(values[k+2+side]-values[k+2]))
		gap := times[k+2]-times[k] > times[k]-times[k-side]
		if jump > least && beside < quiet*jump && !gap {
			sum += jump
			k++
		}
	}
	return sum
}
