package estimate

import (
	"iter"
	"math"
	"sort"
)

// A Taper rises from 0 to 1 between its first two values and falls back between
// its last two, as sin² and cos². Neighbours share a pair, so they sum to one:
// a partition of unity, as in finite-basis PINNs (Moseley et al., 2023).
type Taper [4]float64

func (p Taper) At(v float64) float64 {
	rise := func(from, to float64) float64 {
		switch {
		case v >= to:
			return 1
		case v <= from:
			return 0
		}
		return (1 - math.Cos(math.Pi*(v-from)/(to-from))) / 2
	}
	return rise(p[0], p[1]) - rise(p[2], p[3])
}

// Covering yields the index and weight of each window that covers a
// point. The windows are in the order of partition.
func Covering(windows []Window, phase, x float64) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		i := sort.Search(len(windows), func(i int) bool { return windows[i].Across[3] > x })
		for i < len(windows) && windows[i].Across[0] <= x {
			across := windows[i].Across
			end := i + sort.Search(len(windows)-i, func(k int) bool { return windows[i+k].Across != across })
			i += sort.Search(end-i, func(k int) bool { return windows[i+k].Along[3] > phase })
			for ; i < end && windows[i].Along[0] <= phase; i++ {
				if weight := across.At(x) * windows[i].Along.At(phase); weight > 0 && !yield(i, weight) {
					return
				}
			}
			i = end
		}
	}
}
