package roads

import (
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/law"
)

// Random returns a road like the built-in ones, with new pieces drawn from a seed.
func Random(seed uint64) law.Problem {
	p, random := Problem(1), rand.New(rand.NewPCG(seed, 14))
	pieces := func(count int, span law.Interval) (c law.Piecewise) {
		for i := range count {
			if c.Values = append(c.Values, 0.1+0.9*random.Float64()); i > 0 {
				c.Breaks = append(c.Breaks, span.Min+span.Length()*(float64(i)-random.Float64())/float64(count-1))
			}
		}
		return c
	}
	initial := pieces(14, p.Domain.X)
	initial.Values[0] = 1
	p.Initial, p.Right = initial, pieces(11, p.Domain.T)
	return p
}
