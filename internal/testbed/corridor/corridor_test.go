package corridor

import (
	"math"
	"testing"
)

// Without noise, the vehicles that the end stations count in and out are those on the road.
func TestCountsMatchTheTruth(t *testing.T) {
	c := Example()
	c.Length, c.Duration, c.Noise = 2000, 1500, 0
	set, truth, err := c.Simulate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var counted, gained float64
	for _, r := range set.Readings {
		switch r.Position {
		case 0:
			counted += r.Flow * c.Interval / 3600
		case c.Length:
			counted -= r.Flow * c.Interval / 3600
		}
	}
	for _, r := range truth {
		switch r.Time {
		case 0:
			gained -= r.Density / 10
		case c.Duration:
			gained += r.Density / 10
		}
	}
	if gained < 50 || math.Abs(counted-gained) > 0.1*gained {
		t.Errorf("the road gained %.1f vehicles, and the stations counted %.1f", gained, counted)
	}
}
