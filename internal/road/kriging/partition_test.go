package kriging

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

func TestWindowsCoverALongRoadOnce(t *testing.T) {
	set := Without(Stations(50, 200, StopAndGo), func(r sensor.Reading) bool {
		return r.Time > 2000 && r.Time < 3500 || r.Position > 4000 && r.Position < 7000
	})
	s := Must(survey.New(set, nil, 0, 1))
	if bandCount(s) < 2 {
		t.Fatal("the road is not cut into bands")
	}
	notes := strings.Join(s.Notices.Texts(notice.Note), "\n")
	if !strings.Contains(notes, "no speed was read from 1980 to 3510") {
		t.Errorf("the outage is not in the notes: %q", notes)
	}
	var windows []estimate.Window
	for _, p := range partition(s, series.TypicalPace) {
		if len(p.Samples) > windowStride+2*windowMargin {
			t.Errorf("a window has %d samples", len(p.Samples))
		}
		windows = append(windows, estimate.Window{Along: p.Along, Across: p.Across})
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 4000 {
		u := s.Samples[rng.IntN(len(s.Samples))] // seams pass through samples
		if i%2 == 0 {
			u = &series.Sample{T: rng.Float64() * s.Domain.T.Length(), X: rng.Float64() * s.Domain.X.Length()}
		}
		total := 0.0
		for _, weight := range estimate.Covering(windows, u.Phase(series.TypicalPace), u.X) {
			total += weight
		}
		CheckClose(t, "the sum of the weights", total, 1, 1e-12)
	}
}

func TestWorkGrowsWithTheDuration(t *testing.T) {
	count := func(intervals int) float64 {
		return float64(len(partition(Must(survey.New(Stations(10, intervals, StopAndGo), nil, 0, 1)),
			series.TypicalPace)))
	}
	CheckClose(t, "the ratio of windows", count(2000)/count(200), 10, 0.5)
}

func TestANoisyStationCountsLess(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	s := Must(survey.New(Stations(4, 20, func(t, x float64) float64 {
		if x == 500 {
			return StopAndGo(t, x) + 8*rng.NormFloat64()
		}
		return StopAndGo(t, x) + rng.NormFloat64()
	}), nil, 0, 1))
	Must(fitSpeed(t.Context(), s, -series.Kmh/15))
	if noisy, quiet := s.Samples[1].NoiseInflation, s.Samples[3].NoiseInflation; noisy < 5*quiet {
		t.Errorf("the noise is inflated by %.2f at the noisy station and %.2f at a quiet one", noisy, quiet)
	}
}

func TestWhyNoDensity(t *testing.T) {
	for want, fill := range map[string]func(*sensor.Reading){
		"speeds alone": func(*sensor.Reading) {},
		"only 4 speeds": func(r *sensor.Reading) {
			if r.Time < 60 {
				r.Flow = 1000
			}
		},
		"only one position": func(r *sensor.Reading) {
			if r.Position == 0 {
				r.Flow = 1000
			}
		},
	} {
		set := Stations(2, 12, StopAndGo)
		for i := range set.Readings {
			fill(&set.Readings[i])
		}
		if got := whyNoDensity(Must(survey.New(set, nil, 0, 1))); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}
