package fronts

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/road/regime"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

// Where free flow and a steady queue last long and meet in a narrow front, the
// road is well described by those two states and the front's place. This file
// finds, from each station's speeds alone, where that is so.

const (
	// levelSpan, in s to each side, is the time over which a regime's usual speed is taken.
	levelSpan = 1000
)

// A clock is the times at which stations are compared. It skips long gaps.
type clock struct {
	times []float64
	step  float64
}

func clockOf(s *survey.Survey) clock {
	c := clock{step: s.Interval * math.Ceil(series.ShortestStep/s.Interval)}
	for _, span := range s.CoveredSpans() {
		for t := span.Min + c.step/2; t < span.Max; t += c.step {
			c.times = append(c.times, t)
		}
	}
	return c
}

// steps returns how many make up a duration, and at least one.
func (c clock) steps(duration float64) int { return max(int(math.Round(duration/c.step)), 1) }

// follows reports whether step i comes straight after the one before it.
func (c clock) follows(i int) bool {
	return i > 0 && i < len(c.times) && c.times[i]-c.times[i-1] < 1.5*c.step
}

// around returns the steps from i-n to i+n that no gap parts from i, as a half-open range.
func (c clock) around(i, n int) (from, to int) {
	for from = i; from > i-n && c.follows(from); from-- {
	}
	for to = i + 1; to <= i+n && c.follows(to); to++ {
	}
	return from, to
}

// resample returns a track's mean in each step. It bridges dropouts of up to
// the given duration linearly, and is NaN in longer ones.
func (c clock) resample(k *series.Track, bridge float64) []float64 {
	values := make([]float64, len(c.times))
	for i, t := range c.times {
		values[i] = k.Mean(t-c.step/2, t+c.step/2)
		j := sort.SearchFloat64s(k.Times, t)
		if math.IsNaN(values[i]) && j > 0 && j < len(k.Times) && k.Times[j]-k.Times[j-1] <= bridge {
			values[i] = k.At(t)
		}
	}
	return values
}

// A station is one station's regimes, at each step of a clock.
type station struct {
	x      float64
	speeds []float64 // NaN in an outage
	queued []bool
	// share is 1 in a queue, 0 in free flow, and between the two while a front passes.
	share []float64
	// misfit is the square of what two states leave unexplained, over their contrast's.
	misfit []float64
	// passages are in order of time.
	passages []passage
}

// A passage is a front's, at a station.
type passage struct {
	step     int     // the first of the new regime
	duration float64 // ∫ share (1 - share) dt, the time scale of a logistic curve
}

func newStation(k *series.Track, c clock, free float64) *station {
	s := &station{x: k.X, speeds: c.resample(k, max(3*c.step, 300))}
	observations := make([]regime.Observation, len(s.speeds))
	for i, v := range s.speeds {
		observations[i].Speed = v
	}
	for _, state := range regime.Classify(observations, c.step, free) {
		s.queued = append(s.queued, state == regime.Queued)
	}
	s.share, s.misfit = make([]float64, len(c.times)), make([]float64, len(c.times))
	var fast, slow float64
	for i, v := range s.speeds {
		if math.IsNaN(v) {
			continue
		}
		if i%c.steps(120) == 0 || !c.follows(i) || s.queued[i] != s.queued[i-1] || math.IsNaN(s.speeds[i-1]) {
			fast, slow = s.levels(c, i, free)
		}
		level := fast
		if s.queued[i] {
			level, s.share[i] = slow, 1
		}
		s.misfit[i] = math.Pow((v-level)/(fast-slow), 2)
	}
	for i := range s.speeds {
		if c.follows(i) && s.queued[i] != s.queued[i-1] && !math.IsNaN(s.speeds[i]+s.speeds[i-1]) {
			s.passages = append(s.passages, s.pass(c, i, free))
		}
	}
	return s
}

// levels returns the station's usual speeds in free flow and in a queue, near step i.
func (s *station) levels(c clock, i int, free float64) (fast, slow float64) {
	var speeds [2][]float64
	from, to := c.around(i, c.steps(levelSpan))
	for j := from; j < to; j++ {
		if v := s.speeds[j]; !math.IsNaN(v) && s.queued[j] {
			speeds[1] = append(speeds[1], v)
		} else if !math.IsNaN(v) {
			speeds[0] = append(speeds[0], v)
		}
	}
	// The quantiles lean away from the readings of passing fronts.
	fast, slow = free, 0.25*free
	if speeds[0] != nil {
		fast = series.Quantile(0.65, speeds[0])
	}
	if speeds[1] != nil {
		slow = series.Quantile(0.35, speeds[1])
	}
	return max(fast, slow+0.1*free), slow
}

// pass describes the passage that changes the regime at step first, and sets the
// shares of the steps that it takes.
func (s *station) pass(c clock, first int, free float64) passage {
	const settled = 0.1 // of the contrast
	fast, slow := s.levels(c, first, free)
	p := passage{step: first}
	from, to := c.around(first, c.steps(levelSpan))
	for _, direction := range []int{-1, 1} {
		start := first + min(direction, 0)
		for j := start; from <= j && j < to && s.queued[j] == s.queued[start]; j += direction {
			share := min(max((fast-s.speeds[j])/(fast-slow), 0), 1)
			moved := math.Abs(share - s.share[j])
			if !(moved > settled) {
				break
			}
			s.share[j], s.misfit[j] = min(max(share, 0.01), 0.99), 0
			p.duration += share * (1 - share) * c.step
		}
	}
	p.duration = max(p.duration-c.step/6, 0) // a sharp front's share in its interval gives a sixth
	return p
}

// twoStateWeights returns, for each step, how far two states and one front
// describe the road between two stations: 0 if either is silent, or if waves or
// frequent changes of regime rule.
func twoStateWeights(up, down *station, c clock, wavePace float64) []float64 {
	weights := make([]float64, len(c.times))
	crossing := -wavePace * (down.x - up.x)
	for i := range weights {
		if math.IsNaN(up.speeds[i] + down.speeds[i]) {
			continue
		}
		from, to := c.around(i, c.steps(max(450, 1.5*crossing, 3*c.step)))
		changes := 0.0
		for j := from + 1; j < to; j++ {
			for _, s := range []*station{up, down} {
				if s.queued[j] != s.queued[j-1] {
					changes += 0.5
				}
			}
		}
		misfit := math.Sqrt((floats.Sum(up.misfit[from:to]) + floats.Sum(down.misfit[from:to])) / float64(2*(to-from)))
		weights[i] = (1 - series.Smoothstep(0.1, 0.2, misfit)) * (1 - series.Smoothstep(1, 2.25, changes))
	}
	// Soften the edges, so that the blend shows no seams.
	soft := make([]float64, len(weights))
	for i, w := range weights {
		if from, to := c.around(i, c.steps(60)); w > 0 {
			soft[i] = stat.Mean(weights[from:to], nil)
		}
	}
	return soft
}

// Regimes are those of all stations, and of the gaps between them.
type Regimes struct {
	clock    clock
	stations []*station
	weights  [][]float64 // by gap and step; see twoStateWeights
}

// FindRegimes returns nil if the readings come in bursts too brief for a clock. It also sets the samples' regimes.
func FindRegimes(s *survey.Survey) *Regimes {
	r := &Regimes{clock: clockOf(s)}
	if len(r.clock.times) == 0 {
		return nil
	}
	index := map[float64]int{}
	for i, k := range series.TracksOf(s.Samples, series.Speed, 0) {
		index[k.X] = i
		r.stations = append(r.stations, newStation(&k, r.clock, regime.FreeSpeed(&k, s.Counts[k.X], s.Free)))
		if i > 0 {
			r.weights = append(r.weights, twoStateWeights(r.stations[i-1], r.stations[i], r.clock, series.TypicalPace))
		}
	}
	for _, u := range s.Samples {
		n, step := index[u.X], min(sort.SearchFloat64s(r.clock.times, u.T-r.clock.step/2), len(r.clock.times)-1)
		u.TwoState = (r.weights[max(n-1, 0)][step] + r.weights[min(n, len(r.weights)-1)][step]) / 2
		switch r.stations[n].share[step] {
		case 0:
			u.Regime = series.Flowing
		case 1:
			u.Regime = series.Jammed
		}
	}
	return r
}
