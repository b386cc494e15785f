package pinn

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/notice"
)

func TestFarGuessesFindTheSpeed(t *testing.T) {
	if testing.Short() {
		t.Skip("three searches are not short")
	}
	for _, guess := range []float64{1, 20, -5} {
		c := cases.FarGuess(guess)
		p := Problem{Problem: c.Problem, Readings: c.Readings, Fit: c.Fit}
		s := Sharp(p)
		s.GaussNewton.Iterations, s.GaussNewton.Points = 40, 400
		r, err := Train(t.Context(), p, s, Hooks{})
		if err != nil {
			t.Fatal(err)
		}
		b, spread := r.Model.Parameters()["b"], r.StandardErrors["b"]
		if math.Abs(b-30) > 0.03 || !(spread > 0 && spread < 0.03) || len(warnings(r.Verdict)) > 0 || !r.Classical.Started {
			t.Errorf("from %g, b is %g ± %g, with %v", guess, b, spread, r.Verdict.Notices)
		}
	}
}

// sparseRoad returns a road that eight sensors read, and settings for a brief run on it.
func sparseRoad(t *testing.T) (Problem, Settings, *field.Field) {
	road := roads.Random(1)
	truth, err := roads.Truth(t.Context(), road)
	if err != nil {
		t.Fatal(err)
	}
	p := Problem{Problem: roads.WithoutConditions(road), Readings: roads.Sensors(truth, 8)}
	s := Sharp(p)
	s.Steps, s.Bands = 900, true
	return p, s, truth
}

func TestLeaningHelpsAndTheBandIsStored(t *testing.T) {
	p, s, truth := sparseRoad(t)
	leaned, err := Train(t.Context(), p, s, Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	s.Lean, s.Bands = false, false
	alone, err := Train(t.Context(), p, s, Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	miss := func(r *Result) float64 { return field.RMSE(r.Model.Field(s.Blocks, truth.T, truth.X).U, truth.U) }
	if miss(leaned) > 0.95*miss(alone) || !leaned.Classical.Leaned || !leaned.Verdict.Notices.Has(notice.Leaned) {
		t.Errorf("leaning takes the error from %g to %g, with %v", miss(alone), miss(leaned), leaned.Verdict.Notices)
	}
	if c := alone.Classical; c.Leaned || alone.Model.HasBand() || alone.Verdict.Notices.Has(notice.Leaned) ||
		alone.Verdict.Notices.Has(notice.ClassicalBetter) != (c.HeldBackMisfit < alone.Verdict.HeldBackMisfit) {
		t.Errorf("without leaning: %+v, %v", c, alone.Verdict.Notices)
	}

	var file bytes.Buffer
	if err := leaned.Model.Save(&file); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(&file)
	if err != nil {
		t.Fatal(err)
	}
	points := truth.Points()
	low, high, again := slices.Clone(truth.U), slices.Clone(truth.U), slices.Clone(truth.U)
	leaned.Model.Band(again, high, points)
	loaded.Band(low, high, points)
	covered, atSensors, between := 0, 0.0, 0.0
	for i, u := range truth.U {
		if low[i] <= u && u <= high[i] {
			covered++
		}
		switch i % len(truth.X) {
		case 71, 143, 214, 285, 356, 428:
			atSensors += high[i] - low[i]
		case 107, 178, 250, 321, 392, 464:
			between += high[i] - low[i]
		}
	}
	if share := float64(covered) / float64(len(points)); share < 0.75 || between < 2*atSensors || !slices.Equal(low, again) {
		t.Errorf("the band covers %.2f; its widths sum to %g at the sensors and %g between them", share, atSensors, between)
	}
	if gaps := leaned.NextSensor / 5 * 7; !(math.Abs(gaps-math.Round(gaps)) > 0.15) {
		t.Errorf("the next sensor, at %g, stands beside one that is there", leaned.NextSensor)
	}
}

func TestResumingKeepsTheClassicalStart(t *testing.T) {
	c := cases.Named("unknown-speed-from-below")
	p := Problem{Problem: c.Problem, Readings: c.Readings, Fit: c.Fit}
	s := Sharp(p)
	s.Steps = 60
	whole, err := Train(t.Context(), p, s, Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	var saved []byte
	stop := errors.New("stop")
	if _, err := Train(t.Context(), p, s, Hooks{Checkpoint: func(data []byte) error { saved = data; return stop }}); !errors.Is(err, stop) {
		t.Fatal(err)
	}
	s.Bands = true
	resumed, err := Train(t.Context(), p, s, Hooks{Resume: saved})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := resumed.Model.Parameters()["free_speed"], whole.Model.Parameters()["free_speed"]; got != want || !resumed.Classical.Started || !resumed.Model.HasBand() {
		t.Errorf("the resumed run gives %g, and the whole one %g; %v", got, want, resumed.Verdict.Notices)
	}
}

func TestBandOfAFullyStatedProblemReachesTheAnswer(t *testing.T) {
	c := cases.Named("shock-speed")
	p := Problem{Problem: c.Problem}
	s := Sharp(p)
	s.Steps, s.Bands = 50, true
	r, err := Train(t.Context(), p, s, Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	truth := c.Truth(21, 100)
	low, high := slices.Clone(truth.U), slices.Clone(truth.U)
	r.Model.Band(low, high, truth.Points())
	missed := 0
	for i, u := range truth.U {
		if !(low[i] <= u && u <= high[i]) {
			missed++
		}
	}
	if missed > len(truth.U)/20 || r.Classical != nil || !math.IsNaN(r.NextSensor) {
		t.Errorf("the band misses %d of %d points", missed, len(truth.U))
	}
}
