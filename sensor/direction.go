package sensor

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/notice"
)

const (
	jamSpeed  = 60 // km/h, below which a reading is in a jam
	onsetDrop = 10 // km/h by which the speed falls at the onset of one
	// Probe readings are gathered into stretches of this many m, and bridged over this many s.
	probeStretch, probeBridge = 40, 30
)

// jamWaves span the speeds at which jams grow upstream, in m/s: from a queue's slow tail to stop-and-go waves.
var jamWaves = [...]float64{1, 1.5, 2.2, 3, 4, 5, 6.5}

// A track is the values of one quantity at one place, in order of time.
type track struct {
	x             float64
	times, values []float64
}

// checkDirection holds the direction against the two ways in which waves travel: jams grow
// upstream, and bursts of free traffic move downstream. If they clearly say otherwise,
// it refuses a direction that was only assumed, and warns of one that was stated.
func (s *Set) checkDirection(f Format, stated bool) error {
	jams, bursts := s.jamEvidence(), s.burstEvidence()
	if min(jams, bursts) > -1 || jams+bursts > -1 {
		return nil
	}
	finding := "jams appear to move downstream, but real ones move upstream"
	if bursts < jams {
		finding = "bursts of free traffic appear to move upstream"
	}
	// On a slow road the jams may be those of signals, which are timed to follow the traffic.
	fast := quantile(s.sample(func(r Reading) float64 { return r.Speed }), 0.98)
	if stated || fast < jamSpeed+onsetDrop {
		s.warnf(notice.DirectionDoubtful, "%s, so the direction is probably wrong; {direction=%s}",
			finding, f.otherDirection())
		return nil
	}
	return advice.Errorf("%s, so traffic seems to run toward falling positions; {direction=falling} or, "+
		"if it does not, {direction=rising}", finding)
}

// burstEvidence measures whether, in free flow, a rise or fall in the count reaches each station
// one drive after the station before it. It is 1 for clear evidence, and -1 for as clear the other way.
func (s *Set) burstEvidence() float64 {
	const (
		clear = 4       // standard errors
		most  = 100_000 // readings looked at
	)
	if s.Probes {
		return 0
	}
	free := func(r Reading, v float64) float64 {
		if r.Speed >= jamSpeed {
			return v
		}
		return math.NaN()
	}
	speed := quantile(s.sample(func(r Reading) float64 { return free(r, r.Speed) }), 0.5) / speeds["m/s"]
	tracks := s.tracks(func(r Reading) float64 { return free(r, r.Flow) })
	var sum, squares float64
	for n := 1; n < len(tracks); n++ {
		a, b := tracks[n-1], tracks[n]
		drive := (b.x - a.x) / speed
		for i := 0; i < len(a.times); i += 1 + len(s.Readings)/most {
			// Looking from both stations cancels what they share, such as the shape of a peak hour.
			term := a.leads(b, a.times[i], drive, s.Interval) + b.leads(a, a.times[i], -drive, s.Interval)
			if !math.IsNaN(term) {
				sum, squares = sum+term, squares+term*term
			}
		}
	}
	return sum / math.Sqrt(max(squares, 1)) / clear
}

// leads is positive if a's departure from its trend at t shows at b a lag later, and not a lag before.
// It is a root, so that no single reading decides, and NaN where a reading is missing.
func (a *track) leads(b *track, t, lag, interval float64) float64 {
	bridge := 1.5 * interval
	departure := 2*a.at(t, bridge) - a.at(t-interval, bridge) - a.at(t+interval, bridge)
	product := departure * (b.at(t+lag, bridge) - b.at(t-lag, bridge))
	return math.Copysign(math.Sqrt(math.Abs(product)), product)
}

// jamEvidence follows each reading at the onset of a jam to a place nearby, along waves that go
// upstream and downstream, and compares the best of each way. It is on the scale of burstEvidence.
// The end of a jam says nothing: a queue may clear from either side.
func (s *Set) jamEvidence() float64 {
	const (
		fewest    = 10   // onsets
		clear     = 0.16 // logarithm of the misfits' ratio, for many onsets
		slowWaves = 3    // how many of the jamWaves take longer than the patchy tracks of probes last
	)
	// A wave should take about an interval to arrive, and must not have faded.
	nearest, furthest := max(100, 4*s.Interval), max(3000, 10*s.Interval)
	bridge := max(probeBridge, 2.5*s.Interval)
	waves := jamWaves[:]
	if s.Probes {
		waves = waves[slowWaves:]
	}
	tracks, count := s.speedTracks(), 0
	var sums misfits
	for i, a := range tracks {
		for _, step := range []int{-1, 1} {
			for j := i; 0 <= j && j < len(tracks) && math.Abs(tracks[j].x-a.x) <= furthest; j += step {
				if math.Abs(tracks[j].x-a.x) >= nearest {
					count += sums.follow(a, tracks[j], waves, bridge)
					break
				}
			}
		}
	}
	if count < fewest {
		return 0
	}
	upstream, downstream := slices.Min(sums[0][:len(waves)]), slices.Min(sums[1][:len(waves)])
	return math.Log(downstream/upstream) / max(clear, 2/math.Sqrt(float64(count)))
}

// misfits holds a sum of squared differences in speed for each wave, upstream and then downstream.
type misfits [2][len(jamWaves)]float64

// follow adds the misfits of a's onsets at b, and returns their number.
// Each misfit is taken about its mean, which a bias between detectors would set.
func (m *misfits) follow(a, b *track, waves []float64, bridge float64) (count int) {
	const most = 20_000 // readings looked at
	var sums, squares misfits
readings:
	for i := 0; i < len(a.times); i += 1 + len(a.times)/most {
		if !a.onset(a.times[i], bridge) {
			continue
		}
		var differences misfits
		for way, sign := range []float64{-1, 1} {
			for k, wave := range waves {
				v := b.at(a.times[i]+sign*(b.x-a.x)/wave, bridge)
				if math.IsNaN(v) {
					continue readings
				}
				differences[way][k] = v - a.values[i]
			}
		}
		for way := range differences {
			for k, d := range differences[way] {
				sums[way][k] += d
				squares[way][k] += d * d
			}
		}
		count++
	}
	for way := range m {
		for k, sum := range sums[way] {
			// One km/h of noise keeps constant readings from deciding by rounding error.
			m[way][k] += squares[way][k] - sum*sum/float64(max(count, 1)) + float64(count)
		}
	}
	return count
}

// onset reports whether the speed falls into a jam from span before t to span after.
func (k *track) onset(t, span float64) bool {
	return k.at(t+span, 2*span) < min(jamSpeed, k.at(t-span, 2*span)-onsetDrop)
}

// at interpolates between two readings at most bridge apart. Elsewhere it is NaN.
func (k *track) at(t, bridge float64) float64 {
	i, _ := slices.BinarySearch(k.times, t)
	if i == 0 || i == len(k.times) || k.times[i]-k.times[i-1] > bridge {
		return math.NaN()
	}
	return numeric.Polyline(k.times[i-1:i+1], k.values[i-1:i+1], t)
}

// speedTracks returns the tracks of speeds. Single loops give them but for a factor, the
// length of a vehicle over the number of lanes.
func (s *Set) speedTracks() []*track {
	const freeSpeed = 100 // km/h, taken for the fastest tenth of a single loop's readings
	if slices.Contains(s.Quantities(), Speed) {
		return s.tracks(func(r Reading) float64 { return r.Speed })
	}
	tracks := s.tracks(func(r Reading) float64 { return r.Flow / r.Occupancy })
	for _, k := range tracks {
		free := quantile(slices.Sorted(slices.Values(k.values)), 0.9)
		for i := range k.values {
			k.values[i] *= freeSpeed / max(free, 1)
		}
	}
	return tracks
}

// tracks returns the finite values by place, in order of position.
func (s *Set) tracks(value func(Reading) float64) []*track {
	place := func(r Reading) float64 {
		if s.Probes {
			return probeStretch * math.Round(r.Position/probeStretch)
		}
		return r.Position
	}
	counts := make(map[float64]int) // so that millions of readings leave no garbage
	for _, r := range s.Readings {
		if numeric.Finite(value(r)) {
			counts[place(r)]++
		}
	}
	byPlace := make(map[float64]*track)
	for x, n := range counts {
		byPlace[x] = &track{x, make([]float64, 0, n), make([]float64, 0, n)}
	}
	for _, r := range s.Readings {
		if k, v := byPlace[place(r)], value(r); numeric.Finite(v) {
			k.times, k.values = append(k.times, r.Time), append(k.values, v)
		}
	}
	return slices.SortedFunc(maps.Values(byPlace), func(a, b *track) int { return cmp.Compare(a.x, b.x) })
}
