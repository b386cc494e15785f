package fronts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// front draws the posterior. Each step is the mean of the logistic profiles of
// all the places where the front may be, so it is as sharp as that is certain.
func (q *queueFit) front() estimate.Front {
	f := estimate.Front{X: [2]float64{q.up.x, q.down.x}}
	places := field.Nodes(0, q.length(), min(max(int(q.length()/40), 8), 48)+1)
	for i, t := range q.clock.times {
		slow, dense := q.profiles(i, places)
		q.meetStations(slow, places, q.up.share[i], q.down.share[i])
		q.meetStations(dense, places, q.denseShare(i, q.up.share[i]), q.denseShare(i, q.down.share[i]))
		step := estimate.FrontStep{
			T: t, Weight: math.Round(100*q.weight(i)) / 100, Slow: compactRow(slow), Dense: compactRow(dense), Fill: 0,
		}
		f.Steps = append(f.Steps, step)
	}
	return f
}

// compact keeps the first and the last of each run of equal steps.
func compact(f *estimate.Front) {
	var kept []estimate.FrontStep
	for i, s := range f.Steps {
		if i == 0 || i == len(f.Steps)-1 || !equals(s, f.Steps[i-1]) || !equals(s, f.Steps[i+1]) {
			kept = append(kept, s)
		}
	}
	f.Steps = kept
}

// weight returns that of the two states at step i. The smooth estimate errs in other
// places than they do, so it keeps a part: more where the queue is hardly slower than free
// flow, where it fills the gap, or where its front is unsure. It would smear a short queue.
func (q *queueFit) weight(i int) float64 {
	const inFreeFlow, atFront, inQueue, atUnsureFront = 0.9, 0.93, 0.65, 0.56
	distinct := 1 - series.Smoothstep(0.25, 0.5, q.jam[i].Speed/max(q.free[i].Speed, 1))
	switch q.priors[i].phase {
	case phaseEmpty:
		return q.weights[i] * inFreeFlow
	case phaseFull:
		return q.weights[i] * inQueue * distinct
	}
	length := q.lengths[i]
	unsure := series.Smoothstep(0.1, 0.3, length.deviation/q.length())
	weight := (atFront + unsure*(atUnsureFront-atFront)) * distinct
	long := series.Smoothstep(0, 0.5, (length.mean+length.deviation)/q.length())
	return q.weights[i] * (inFreeFlow + long*(weight-inFreeFlow))
}

func equals(s estimate.FrontStep, other estimate.FrontStep) bool {
	return s.Weight == other.Weight && s.Fill == other.Fill && slices.Equal(s.Slow, other.Slow) &&
		slices.Equal(s.Dense, other.Dense)
}

func compactRow(row []float64) []float64 {
	for j, v := range row {
		row[j] = math.Round(500*min(max(v, 0), 1)) / 500
	}
	if slices.Min(row) == slices.Max(row) {
		return []float64{row[0]}
	}
	return row
}

// profiles returns the jam's share in speed and in density at step i.
func (q *queueFit) profiles(i int, places []float64) (slow, dense []float64) {
	slow, dense = make([]float64, len(places)), make([]float64, len(places))
	logistic := func(v float64) float64 { return 1 / (1 + math.Exp(-v)) }
	shift := q.lag(i, 1)
	add := func(weight, tail, head float64) {
		// A short queue has no room for a long approach.
		width := min(q.scales.tailWidth, max((head-tail)/4, headWidth/2))
		for j, x := range places {
			entered, remains := (x-tail)/width, (head-x)/headWidth
			slow[j] += weight * max(logistic(entered)+logistic(remains)-1, 0)
			dense[j] += weight * logistic(entered-shift) * logistic(remains-shift)
		}
	}
	length := q.lengths[i]
	length.deviation *= 1.5 // for what the balance leaves out, such as waves in the queue
	switch phase := q.priors[i].phase; {
	case phase == phaseFull:
		floats.AddConst(1, slow)
		floats.AddConst(1, dense)
	case phase == phaseTail:
		for _, l := range length.quantiles(0, q.length(), 12) {
			add(1.0/12, q.length()-l, math.Inf(1))
		}
	case phase == phaseHead:
		for _, l := range length.quantiles(0, q.length(), 12) {
			add(1.0/12, math.Inf(-1), l)
		}
	case phase == phaseEmpty && length.mean > headWidth/2+0.3*length.deviation:
		for _, l := range length.quantiles(math.Inf(-1), q.length(), 8) {
			for _, head := range q.bottleneck.quantiles(max(l, 0), q.length(), 6) {
				if l > headWidth/2 {
					add(1.0/48, head-l, head)
				}
			}
		}
	}
	return slow, dense
}

// meetStations bends a profile, within a front's width of each station, to what that station reads.
func (q *queueFit) meetStations(row, places []float64, up, down float64) {
	reach := min(q.scales.tailWidth, q.length()/5)
	first, last := up-row[0], down-row[len(row)-1]
	for j, x := range places {
		row[j] += first*math.Exp(-x/reach) + last*math.Exp((x-q.length())/reach)
	}
}

// quantiles returns n equally likely values of the distribution, cut off at lo and hi.
func (d normal) quantiles(lo, hi float64, n int) []float64 {
	// Evidence for a place beyond the bounds is evidence for the bound.
	truncated := distuv.Normal{Mu: min(max(d.mean, lo), hi), Sigma: max(d.deviation, 1e-3)}
	values := field.Centres(truncated.CDF(lo), truncated.CDF(hi), n)
	for i, share := range values {
		values[i] = truncated.Quantile(share)
	}
	return values
}
