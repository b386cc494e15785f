package fourdvar

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// A noiseModel is what a fit takes the readings' errors to be. They include those of the law and of the grid.
type noiseModel struct {
	deviations []float64 // of each reading
	// counts holds how many independent readings each is worth: less than one where its neighbours' errors are like
	// its own, and none if it is left out.
	counts   []float64
	ofGrid   []float64 // the part of each deviation that the grid explains; or nil
	outliers []bool
	joined   bool // whether the held-back readings count
}

func (e noiseModel) clone() noiseModel {
	e.deviations, e.counts, e.outliers = slices.Clone(e.deviations), slices.Clone(e.counts), slices.Clone(e.outliers)
	return e
}

// threshold is the miss, in standard deviations, beyond which a reading counts by its size and not by its square. An
// outlier, or a reading on the wrong side of a shock, then cannot rule the fit.
const threshold = 2

func (f *fit) misfit(estimates []float64) (cost float64) {
	for i, estimate := range estimates {
		loss, _ := numeric.PseudoHuber((estimate-f.targets[i])/f.deviations[i], threshold)
		cost += f.counts[i] * loss / 2
	}
	return cost
}

// weight returns that of the square of a reading's miss, in the normal equations.
func (f *fit) weight(i int, miss float64) float64 {
	deviation := f.deviations[i]
	return f.counts[i] / (deviation * deviation * math.Hypot(1, miss/deviation/threshold))
}

func (f *fit) counted(i int) bool { return !f.outliers[i] && (f.joined || !f.readings[i].heldBack) }

// assumeErrors gives each reading its noise, and a share of its quantity's range besides.
func (f *fit) assumeErrors(share float64) {
	f.deviations, f.counts = make([]float64, len(f.readings)), make([]float64, len(f.readings))
	for i, r := range f.readings {
		f.deviations[i] = share * f.scales[r.quantity]
		if noise := r.gauge.noise * r.unit(); noise < f.scales[r.quantity]/10 {
			f.deviations[i] = math.Hypot(f.deviations[i], noise)
		}
		if f.counted(i) {
			f.counts[i] = 1
		}
	}
}

// Shares of a quantity's range, within which no grid follows a state that jumps, and one that does not.
const jumpError, smoothError = 0.02, 1e-4

// misses returns those of a gauge's readings that count, in their units, and which readings they are.
func (f *fit) misses(g *gauge) (misses []float64, members []int) {
	for _, i := range g.members {
		if i < len(f.estimates) && f.counted(i) {
			misses, members = append(misses, (f.estimates[i]-f.targets[i])/f.readings[i].unit()), append(members, i)
		}
	}
	return misses, members
}

// learnErrors takes each gauge's from its misses, allowing for the part that the fit has absorbed. It returns
// about how many standard errors the change is worth.
//
// The law's own errors are alike at all gauges of a quantity. So none counts as better than is usual, and all share
// the longest correlation in time. Otherwise one that the unknowns can follow would gain weight until it ruled the fit.
func (f *fit) learnErrors() (change float64) {
	const borrowed = 5 // readings' worth of the variance that is usual for the quantity
	type kindOfGauge struct {
		quantity int
		stated   bool
	}
	leverages := f.leverages()
	squares, freedoms := make([]float64, len(f.gauges)), make([]float64, len(f.gauges))
	variances, times := map[kindOfGauge][]float64{}, map[int]float64{}
	for k, g := range f.gauges {
		misses, members := f.misses(g)
		if len(misses) == 0 {
			continue
		}
		squares[k], freedoms[k] = clipSpikes(misses), float64(len(members))
		for _, i := range members {
			freedoms[k] -= leverages[i]
		}
		freedoms[k] = max(freedoms[k], 0.1*float64(len(members)))
		// A gauging or two say nothing of their own error. It is as stated, or else a few hundredths of their size.
		lacking, assumed, kind := max(borrowed-freedoms[k], 0), 1.0, kindOfGauge{g.quantity, g.stated}
		if c := f.readings[members[0]].component; !g.stated {
			assumed = jumpError * f.scales[g.quantity] * max(math.Abs(f.means[c])/f.units[c], 1)
		}
		if len(members) > borrowed {
			lacking = 0
		}
		variances[kind] = append(variances[kind], (squares[k]+lacking*assumed*assumed)/(freedoms[k]+lacking))
		if g.series {
			times[g.quantity] = max(times[g.quantity], correlationTime(misses))
		}
	}
	for k, g := range f.gauges {
		if freedoms[k] == 0 {
			continue
		}
		usual := stats.Median(variances[kindOfGauge{g.quantity, g.stated}])
		own, noise := (squares[k]+borrowed*usual)/(freedoms[k]+borrowed), min(g.noise*g.noise, usual)
		if g.stated {
			noise = 1
		}
		variance, floor, count := max(own, noise, usual), smoothError, 1.0
		if f.jumps {
			variance, floor = noise, jumpError
		} else if g.series {
			count = 1 / max(times[g.quantity], 1)
		}
		for _, i := range g.members {
			deviation := math.Hypot(math.Sqrt(variance)*f.readings[i].unit(), floor*f.scales[g.quantity])
			if f.ofGrid != nil {
				deviation = math.Hypot(deviation, f.ofGrid[i])
			}
			if f.counted(i) && f.counts[i] > 0 {
				change = max(change, 4*math.Abs(math.Log(deviation/f.deviations[i]*math.Sqrt(f.counts[i]/count))))
			}
			f.deviations[i], f.counts[i] = deviation, 0
			if f.counted(i) {
				f.counts[i] = count
			}
		}
	}
	for _, u := range f.unknowns {
		if u.isState() && !f.jumps {
			u.discount = 1 - 1/max(times[f.longestGauge().quantity], 1)
		}
	}
	return change
}

func (a *assimilation) longestGauge() *gauge {
	return slices.MaxFunc(a.gauges, func(g, h *gauge) int { return len(g.members) - len(h.members) })
}

// clipSpikes limits the misses to a few times their usual size, and returns the sum of their squares.
func clipSpikes(misses []float64) (sum float64) {
	const share, limit = 0.8, 3 // which is 3.8 standard deviations of normal errors
	sizes := make([]float64, len(misses))
	for i, miss := range misses {
		sizes[i] = math.Abs(miss)
	}
	most := limit * stats.Quantiles(sizes, share)[0]
	for i, miss := range misses {
		misses[i] = min(max(miss, -most), most)
		sum += misses[i] * misses[i]
	}
	return sum
}

// correlationTime returns how many successive misses are worth one independent one. It is 1 unless each is clearly
// like the next.
func correlationTime(misses []float64) float64 {
	const significant, fewest = 3, 4 // standard errors; independent misses in a series
	n, square := len(misses), clipSpikes(misses)
	time := 1.0
	for lag := 1; time < float64(n)/fewest && lag < n; lag++ {
		sum := 0.0
		for i, miss := range misses[lag:] {
			sum += miss * misses[i]
		}
		least := 0.05
		if lag == 1 {
			least = significant / math.Sqrt(float64(n))
		}
		if !(sum > least*square) {
			break
		}
		time += 2 * sum / square
	}
	return time
}

// errorsOfLaw returns for each quantity the part of the misses that lasts from one reading to the next, at the worst
// gauge. That is no noise, but what the law leaves out. A quantity that is not read takes the same share of its range
// as that of the longest series.
func (f *fit) errorsOfLaw() []float64 {
	errs, read, longest := make([]float64, len(f.scales)), make([]bool, len(f.scales)), f.longestGauge()
	for _, g := range f.gauges {
		misses, members := f.misses(g)
		if !g.series || len(misses) == 0 {
			continue
		}
		read[g.quantity] = true
		if correlationTime(misses) > 1 {
			for k, i := range members {
				misses[k] *= f.readings[i].unit()
			}
			lasting := floats.Dot(misses[1:], misses[:len(misses)-1]) / float64(len(misses))
			errs[g.quantity] = max(errs[g.quantity], math.Sqrt(max(lasting, 0)))
		}
	}
	for q, scale := range f.scales {
		if !read[q] {
			errs[q] = scale * errs[longest.quantity] / f.scales[longest.quantity]
		}
	}
	return errs
}

// leverages estimates the share of each reading's error that the fit absorbs, from draws of the unknowns.
func (f *fit) leverages() []float64 {
	const draws = 16
	leverages := make([]float64, len(f.estimates))
	if f.factor == nil || len(f.rows) != len(leverages) {
		return leverages
	}
	random, draw := rand.New(rand.NewPCG(0, 2)), make([]float64, f.size)
	for range draws {
		for column := range draw {
			draw[column] = math.Copysign(1, random.NormFloat64())
		}
		f.factor.Colour(draw)
		for i, row := range f.rows {
			change := row.Dot(draw)
			leverages[i] += f.weight(i, f.estimates[i]-f.targets[i]) * change * change / draws
		}
	}
	return leverages
}

// findSpikes leaves out what no estimate could follow, as a logger's zero among levels above the sea.
func (f *fit) findSpikes() {
	const far, reach = 2, 5 // ranges; readings on each side
	for _, g := range f.gauges {
		medians := runningMedian(f.along(g, func(i int) float64 { return f.targets[i] }), reach)
		for k, i := range g.members {
			f.outliers[i] = g.series && math.Abs(f.targets[i]-medians[k]) > far*f.scales[g.quantity]
		}
	}
}

// findOutliers leaves out each reading that is far from the estimate and from its neighbours, where no front passes.
func (f *fit) findOutliers() {
	const (
		far, farIfScattered = 6, 12 // standard deviations
		noticeable          = 0.02  // of the range
		reach               = 5
	)
	for _, g := range f.gauges {
		medians := runningMedian(f.along(g, func(i int) float64 { return f.targets[i] }), reach)
		estimates := f.along(g, func(i int) float64 { return f.estimates[i] })
		for k, i := range g.members {
			miss := math.Abs(f.estimates[i] - f.targets[i])
			outlier := miss > noticeable*f.scales[g.quantity]
			if g.series {
				passing := spanOf(estimates[max(k-1, 0):min(k+2, len(estimates))]).Length()
				outlier = outlier && miss > far*f.deviations[i] && passing < miss/2 &&
					math.Abs(f.targets[i]-medians[k]) > miss/2
			} else {
				outlier = outlier && miss > farIfScattered*f.deviations[i] && !f.jumps
			}
			f.outliers[i] = outlier
		}
	}
}

// weighGrid adds the grid's error to the deviation of each reading. That is about what the estimate has changed by
// from a coarser grid, or within a front, how far it bends over a few cells. Where the states jump, all have such an
// error.
func (f *fit) weighGrid(ctx context.Context, coarser *fit) error {
	const cells, front = 2.5, 0.05 // on each side; the share of the range from which a bend is one
	for i := range f.counts {
		if !f.counted(i) {
			f.counts[i] = 0
		}
	}
	if f.jumps {
		return nil
	}
	x := f.Domain.X
	reach := cells * x.Length() / float64(f.cells)
	var points []field.Point
	for _, at := range f.points {
		middle := min(max(at.X, x.Min+reach), x.Max-reach)
		for _, place := range [...]float64{max(middle-reach, x.Min), middle, min(middle+reach, x.Max)} {
			points = append(points, field.Point{T: at.T, X: place})
		}
	}
	about, err := f.tape.Replay(ctx, f.problem, points)
	if err != nil {
		return err
	}
	meter, values := f.problem.Meter(), map[int][]float64{}
	bends := make([]float64, len(f.readings))
	f.ofGrid = make([]float64, len(f.readings))
	for i, r := range f.readings {
		if values[r.quantity] == nil {
			values[r.quantity] = meter.ReadAll(r.quantity, about, points)
		}
		f.ofGrid[i] = gridShare * math.Abs(f.estimates[i]-coarser.estimates[i])
		v := values[r.quantity][3*i:]
		bends[i] = (v[0] - 2*v[1] + v[2]) / 2
	}
	for _, g := range f.gauges {
		// A bend that stays in its place is that of a bed or a source, and no front.
		usual := stats.Median(f.along(g, func(i int) float64 { return bends[i] }))
		for _, i := range g.members {
			if bend := math.Abs(bends[i] - usual); bend > front*f.scales[g.quantity] {
				f.ofGrid[i] = max(f.ofGrid[i], bend)
			}
			f.deviations[i] = math.Hypot(f.deviations[i], f.ofGrid[i])
		}
	}
	return nil
}
