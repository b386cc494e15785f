package sensor

import (
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

const (
	jamSpeed  = 60 // km/h, below which a reading is in a jam
	onsetDrop = 10 // km/h by which the speed falls at the onset of one
	// Probe readings are gathered into stretches of this many m, and bridged over this many s.
	probeStretch, probeBridge = 40, 30
)

// jamWaves span the speeds at which jams travel, in m/s.
var jamWaves = [...]float64{3, 4, 5, 6.5}

// A track is the speeds at one place, in order of time.
type track struct {
	x             float64
	times, speeds []float64
}

// jamsMoveDownstream reports whether jams clearly travel with the traffic.
// The onset of a real one travels against it, so the direction is then wrong.
// Its end says nothing: a queue may clear from either side.
func (s *Set) jamsMoveDownstream() bool {
	upstream, downstream, count := s.waveMisfits()
	margin := min(0.85, math.Exp(-2/math.Sqrt(float64(count)))) // wider for few readings
	return count >= 10 && downstream < margin*upstream
}

// waveMisfits follows each reading at the onset of a jam to a place nearby,
// along waves that go upstream and downstream. It returns the least sum of
// squared differences in speed for each way, and how many it followed.
func (s *Set) waveMisfits() (upstream, downstream float64, count int) {
	// A wave should take about an interval to arrive, and must not have faded.
	nearest, furthest := max(100, 4*s.Interval), max(3000, 10*s.Interval)
	bridge := max(probeBridge, 2.5*s.Interval)
	tracks := s.tracks()
	var sums misfits
	for i, a := range tracks {
		for _, step := range []int{-1, 1} {
			for j := i; 0 <= j && j < len(tracks) && math.Abs(tracks[j].x-a.x) <= furthest; j += step {
				if math.Abs(tracks[j].x-a.x) >= nearest {
					count += sums.follow(a, tracks[j], bridge)
					break
				}
			}
		}
	}
	return slices.Min(sums[0][:]), slices.Min(sums[1][:]), count
}

// misfits holds a sum for each of the jamWaves, upstream and then downstream.
type misfits [2][len(jamWaves)]float64

// follow adds the misfits of a's onsets at b, and returns their number.
// Each misfit is taken about its mean, which a bias between detectors would set.
func (m *misfits) follow(a, b *track, bridge float64) (count int) {
	const most = 20_000 // readings looked at
	var sums, squares misfits
readings:
	for i := 0; i < len(a.times); i += 1 + len(a.times)/most {
		if !a.onset(a.times[i], bridge) {
			continue
		}
		var differences misfits
		for way, sign := range []float64{-1, 1} {
			for k, wave := range jamWaves {
				v, ok := b.at(a.times[i]+sign*(b.x-a.x)/wave, bridge)
				if !ok {
					continue readings
				}
				differences[way][k] = v - a.speeds[i]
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
	before, known := k.at(t-span, 2*span)
	after, alsoKnown := k.at(t+span, 2*span)
	return known && alsoKnown && after < min(jamSpeed, before-onsetDrop)
}

// at interpolates the speed between two readings at most bridge apart.
func (k *track) at(t, bridge float64) (float64, bool) {
	i, _ := slices.BinarySearch(k.times, t)
	if i == 0 || i == len(k.times) || k.times[i]-k.times[i-1] > bridge {
		return 0, false
	}
	return numeric.Polyline(k.times[i-1:i+1], k.speeds[i-1:i+1], t), true
}

// tracks returns the speeds by place, in order of position.
func (s *Set) tracks() []*track {
	place := func(r Reading) float64 {
		if s.Probes {
			return probeStretch * math.Round(r.Position/probeStretch)
		}
		return r.Position
	}
	// Single loops give the speed but for a factor, the length of a vehicle over the number of lanes.
	singleLoops := !slices.Contains(s.Quantities(), Speed)
	speed := func(r Reading) float64 {
		if singleLoops && r.Occupancy > 0 {
			return r.Flow / r.Occupancy
		}
		return r.Speed
	}
	counts := make(map[float64]int)
	for _, r := range s.Readings {
		if !math.IsNaN(speed(r)) {
			counts[place(r)]++
		}
	}
	byPlace := make(map[float64]*track)
	for x, n := range counts {
		byPlace[x] = &track{x, make([]float64, 0, n), make([]float64, 0, n)}
	}
	for _, r := range s.Readings {
		if k := byPlace[place(r)]; !math.IsNaN(speed(r)) {
			k.times, k.speeds = append(k.times, r.Time), append(k.speeds, speed(r))
		}
	}
	var tracks []*track
	for _, x := range slices.Sorted(maps.Keys(byPlace)) {
		if speeds := byPlace[x].speeds; singleLoops {
			const freeSpeed = 100 // km/h, taken for the fastest tenth of the readings
			free := slices.Sorted(slices.Values(speeds))[9*len(speeds)/10]
			for i := range speeds {
				speeds[i] *= freeSpeed / max(free, 1)
			}
		}
		tracks = append(tracks, byPlace[x])
	}
	return tracks
}
