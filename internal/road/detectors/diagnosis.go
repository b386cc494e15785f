package detectors

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/road/series"
)

// judge returns the day's verdicts on the counts, and repairs the readings.
func (d *day) judge() (verdicts []Verdict) {
	if len(d.stations) < 3 {
		return nil
	}
	for n := range d.stations {
		if ahead := d.clockError(n); ahead != 0 {
			verdicts = append(verdicts, d.setClock(n, ahead))
		}
	}
	sound := d.sound()
	for n, s := range d.stations {
		if next, found := slices.BinarySearch(sound, n); !found {
			v := d.diagnose(n, sound[max(next-1, 0):min(next+1, len(sound))])
			s.discard(v)
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// clockError returns the seconds by which the clock of station n is ahead, or 0. A shift
// must pay for a fault, by how much better the two nearest stations then predict it.
func (d *day) clockError(n int) float64 {
	others := nearestTwo(n, len(d.stations))
	own := d.profiles[n]
	unshifted := [2]comparison{compare(own, d.profiles[others[0]]), compare(own, d.profiles[others[1]])}
	if !(min(unshifted[0].misfit, unshifted[1].misfit) > 2*leastMisfit) {
		return 0 // no shift could halve it
	}
	// The right clock makes it fit as usual, or else as well as those two fit each other.
	fitting := 2 * d.usual
	if mutual := compare(d.profiles[others[0]], d.profiles[others[1]]); mutual.misfit > fitting {
		fitting = mutual.misfit
	}
	// try scores a shift by the neighbour who gains less.
	s, best, most := d.stations[n], 0.0, 0.0
	try := func(ahead float64, shifted profile) {
		gain := math.Inf(1)
		for i, before := range unshifted {
			after := compare(shifted, d.profiles[others[i]])
			if !(after.misfit < min(before.misfit/2, fitting)) {
				return
			}
			// Among so many shifts, one fits a short day by chance.
			weight := min(float64(after.blocks)/(2*enoughBlocks), 1) * apartWeight(before.apart-after.apart)
			gain = min(gain, 2*weight*halfSquare(math.Log(before.misfit/after.misfit)/misfitSpread))
		}
		if gain > most {
			best, most = ahead, gain
		}
	}
	for part, stride := 0.0, d.interval*math.Ceil(d.block/4/d.interval); part < d.block; part += stride {
		p := d.profileOf(s, part)
		for k := -len(own.flows) / 2; k <= len(own.flows)/2; k++ {
			try(part+float64(k)*d.block, profile{moved(p.flows, k), moved(p.speeds, k)})
		}
	}
	if best == 0 {
		return 0
	}
	step := d.interval * math.Ceil(series.ShortestStep/d.interval)
	least := math.Inf(1)
	for ahead, end := best-2*d.block, best+2*d.block; ahead <= end; ahead += step {
		shifted := d.profileOf(s, ahead)
		misfit := compare(shifted, d.profiles[others[0]]).misfit + compare(shifted, d.profiles[others[1]]).misfit
		if misfit < least {
			best, least = ahead, misfit
		}
	}
	// A wave takes its time from station to station, and that is no error of a clock.
	nearest := min(math.Abs(d.stations[others[0]].x-s.x), math.Abs(d.stations[others[1]].x-s.x))
	if most < faultCost || math.Abs(best) < d.block-series.TypicalPace*nearest {
		return 0
	}
	return best
}

// moved returns the values that lie k places later, or NaN.
func moved(values []float64, k int) []float64 {
	later := slices.Repeat([]float64{math.NaN()}, len(values))
	copy(later[max(-k, 0):], values[max(k, 0):])
	return later
}

// setClock moves the readings of station n to their true times.
func (d *day) setClock(n int, ahead float64) Verdict {
	s := d.stations[n]
	for _, r := range s.readings[s.index(d.span[0]):s.index(d.span[1])] {
		then := s.near(r.Time+ahead, d.interval)
		r.Speed, r.Density, r.Flow, r.Occupancy = then.Speed, then.Density, then.Flow, then.Occupancy
	}
	d.profiles[n] = d.profileOf(s, ahead)
	return Verdict{X: s.x, Fault: ClockShifted, Spans: [][2]float64{d.span},
		Reason: fmt.Sprintf("its clock is %s its neighbours', so its readings are moved by that", clockWords(ahead))}
}

func clockWords(ahead float64) string {
	if ahead < 0 {
		return fmt.Sprintf("%.3g minutes behind", -ahead/60)
	}
	return fmt.Sprintf("%.3g minutes ahead of", ahead/60)
}

// diagnose names the fault of station n, which the nearest sound ones do not predict. It
// miscounts if a factor, for all of the day or a part, would mend that.
func (d *day) diagnose(n int, sound []int) Verdict {
	nearest := slices.MinFunc(sound, func(a, b int) int { return cmp.Compare(d.linkCost(a, n), d.linkCost(b, n)) })
	own, theirs := d.profiles[n], d.profiles[nearest]
	v := Verdict{X: d.stations[n].x, Counts: true, Spans: [][2]float64{d.span}}
	c := compare(own, theirs)
	steady := d.misfitCost(c) < d.levelCost(nearest, n, c.level)/2 && math.Abs(c.level) > rampShare
	spans, level, left := d.miscountedPart(own, theirs)
	if spans != nil && left.misfit < c.misfit/2 && d.misfitCost(left) < 1 {
		v.Spans, c.level, steady = spans, level, true
	}
	v.Fault, v.Reason = Miscounts, "its counts rise and fall unlike its neighbours'"
	if steady {
		v.Fault = Undercounts
		v.Reason = fmt.Sprintf("it counts %.0f %% of its neighbours' vehicles", 100*math.Exp(c.level))
		if c.level > 0 {
			v.Fault = Overcounts
		}
	}
	const otherSpeed = 0.85
	switch share := d.freeSpeedShare(n, sound); {
	case share < otherSpeed || share > 1/otherSpeed:
		v.Reason += fmt.Sprintf(", and its free speed is %.0f %% of theirs", 100*share)
	case !steady && d.standsApart(n, sound) && !d.holdsBack(n, sound[0]):
		v.Reason += ", and it does not share their queues"
	default:
		v.Reason += ", so only its speeds are used; if ramps explain that, list them in the road's layout"
		return v
	}
	v.Fault, v.Speeds = OtherRoad, true
	v.Reason += ", as on another road or carriageway, so none of its readings are used"
	return v
}

// miscountedPart returns the spans in which a station's counts are far from another's, their
// level there, and how the two compare once that is taken out.
func (d *day) miscountedPart(own, theirs profile) (spans [][2]float64, level float64, left comparison) {
	const far, believed = 2.5 * rampShare, 1200 // the ratio's logarithm, and s
	runs := faultyRuns(len(own.flows), believed/d.block, func(i int) float64 {
		return (math.Abs(math.Log(own.flows[i]/theirs.flows[i])) - far) / rampShare
	})
	within := slices.Repeat([]float64{math.NaN()}, len(own.flows))
	for _, run := range runs {
		copy(within[run[0]:run[1]], own.flows[run[0]:run[1]])
		// The blocks at the edges may be faulty in part.
		from, to := d.span[0]+float64(run[0]-1)*d.block, d.span[0]+float64(run[1]+1)*d.block
		spans = append(spans, [2]float64{max(from, d.span[0]), min(to, d.span[1])})
	}
	level = compare(profile{within, own.speeds}, theirs).level
	mended := slices.Clone(own.flows)
	for _, run := range runs {
		floats.Scale(math.Exp(-level), mended[run[0]:run[1]])
	}
	return spans, level, compare(profile{mended, own.speeds}, theirs)
}

// fastSpeed returns one that station n exceeds in free flow, or NaN without speeds.
func (d *day) fastSpeed(n int) float64 {
	speeds := d.stations[n].speeds.Between(d.span[0], d.span[1])
	if len(speeds) == 0 {
		return math.NaN()
	}
	return series.Quantile(0.85, speeds)
}

// freeSpeedShare returns the fast speed of station n over that of the more similar of some others, or NaN.
func (d *day) freeSpeedShare(n int, others []int) float64 {
	share := math.NaN()
	for _, m := range others {
		ratio := d.fastSpeed(n) / d.fastSpeed(m)
		if math.IsNaN(share) || math.Abs(ratio-1) < math.Abs(share-1) {
			share = ratio
		}
	}
	return share
}

// standsApart reports whether station n shares its queues with none of some others, though there are queues.
func (d *day) standsApart(n int, others []int) bool {
	const shared, fewest = 0.2, 3 // of the blocks in which either is queued, and of those blocks
	apart := false
	for _, m := range others {
		fast := max(d.fastSpeed(n), d.fastSpeed(m))
		var either, both float64
		for i, v := range d.profiles[n].speeds {
			w := d.profiles[m].speeds[i]
			if min(v, w) < series.JamShare*fast {
				either++
				if max(v, w) < series.JamLimit*fast {
					both++
				}
			}
		}
		if both > shared*either {
			return false
		}
		apart = apart || either >= fewest
	}
	return apart
}

// holdsBack reports whether the queue at station n is borne out by one upstream: as it
// begins, fewer of that one's vehicles get through than in free flow.
func (d *day) holdsBack(n, upstream int) bool {
	const fewer, beginning = 0.95, 1200 // a share, and s
	own, theirs := d.profiles[n], d.profiles[upstream]
	limit := series.JamShare * d.fastSpeed(n)
	var free, queued [2]float64 // the vehicles at both
	seconds := 0.0
	for i, v := range own.speeds {
		switch {
		case math.IsNaN(own.flows[i] + theirs.flows[i]):
		case v < limit && seconds < beginning:
			queued = [2]float64{queued[0] + own.flows[i], queued[1] + theirs.flows[i]}
			seconds += d.block
		case v >= limit:
			free = [2]float64{free[0] + own.flows[i], free[1] + theirs.flows[i]}
		}
	}
	return upstream < n && queued[0]/queued[1] < fewer*free[0]/free[1]
}
