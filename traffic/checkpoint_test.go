package traffic

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/notice"
)

// A shelf keeps checkpoints in memory.
type shelf struct{ sync.Map }

func (s *shelf) hooks() Hooks {
	return Hooks{
		Save: func(window int, data []byte) error { s.Store(window, data); return nil },
		Load: func(window int) ([]byte, error) {
			data, _ := s.Load(window)
			saved, _ := data.([]byte)
			return saved, nil
		},
	}
}

func saved(m *Model) []byte {
	var data bytes.Buffer
	Must(0, m.Save(&data))
	return data.Bytes()
}

func TestSameBitsHoweverItIsRun(t *testing.T) {
	SkipIfShort(t)
	const steps = 20
	set := Stations(3, 90, StopAndGo)
	plan := planOf(set, steps)
	want := saved(Must(plan.Train(t.Context(), Hooks{})))
	// finish trains on from the shelf, and returns the steps that it held.
	finish := func(t *testing.T, s *shelf) (resumed int) {
		hooks := s.hooks()
		hooks.Finished = func(_, steps int) { resumed += steps }
		if !bytes.Equal(saved(Must(plan.Train(t.Context(), hooks))), want) {
			t.Error("the model differs")
		}
		return resumed
	}

	t.Run("threads", func(t *testing.T) {
		other := Must(NewPlan(t.Context(), set, Settings{Steps: steps, Threads: 3}))
		if !bytes.Equal(saved(Must(other.Train(t.Context(), Hooks{}))), want) {
			t.Error("the model differs")
		}
	})
	t.Run("interrupted", func(t *testing.T) {
		var s shelf
		ctx, cancel := context.WithCancel(t.Context())
		hooks, saves := s.hooks(), 0
		hooks.Save = func(window int, data []byte) error {
			saves++
			if saves == 13 { // ten in the first window, then three tenths of the second
				cancel()
			}
			return s.hooks().Save(window, data)
		}
		if _, err := plan.Train(ctx, hooks); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		CheckClose(t, "resumed steps", float64(finish(t, &s)), 1.3*steps, 0)
	})
	t.Run("shares", func(t *testing.T) {
		var s shelf
		for share := range 2 {
			Must(0, plan.TrainShare(t.Context(), func(window int) bool { return window%2 == share }, s.hooks()))
		}
		CheckClose(t, "resumed steps", float64(finish(t, &s)), 2*steps, 0)
	})
}

func TestBadCheckpoints(t *testing.T) {
	set := Stations(2, 12, StopAndGo)
	var s shelf
	Must(planOf(set, 2).Train(t.Context(), s.hooks()))

	set.Readings[3].Speed++
	_, err := planOf(set, 2).Train(t.Context(), s.hooks())
	if _, ok := errors.AsType[*CheckpointError](err); !ok {
		t.Errorf("with a changed reading: %v", err)
	}
	full := errors.New("the disk is full")
	if _, err := planOf(set, 2).Train(t.Context(), Hooks{Save: func(int, []byte) error {
		return full
	}}); !errors.Is(err, full) {
		t.Errorf("with a failed save: %v", err)
	}
}

func TestAnotherMethodsBlockIsKeptOnlyIfItHelps(t *testing.T) {
	const steps = 60
	plan := planOf(Stations(3, 20, StopAndGo), steps)
	var s shelf
	want := saved(Must(plan.Train(t.Context(), s.hooks())))
	for factor, wantResumed := range map[float64]int{1: steps, -3: 0} {
		old := Must(readCheckpoint(Must(s.hooks().Load(0))))
		old.Method--
		floats.Scale(factor, old.Block.Params)
		var data bytes.Buffer
		Must(0, checkpointKind.Write(&data, 3, old))
		outdated, resumed := 0, 0
		got := saved(Must(plan.Train(t.Context(), Hooks{
			Load:     func(int) ([]byte, error) { return data.Bytes(), nil },
			Outdated: func(int) { outdated++ },
			Finished: func(_, steps int) { resumed = steps },
		})))
		if outdated != 1 || resumed != wantResumed || !bytes.Equal(got, want) {
			t.Errorf("weights times %g: %d windows outdated, %d steps resumed, or another model", factor, outdated,
				resumed)
		}
	}
}

func TestADivergingWindowKeepsItsFirstGuess(t *testing.T) {
	plan := planOf(Stations(3, 12, StopAndGo), 5)
	plan.fit.Survey.Spacing = NaN // which spoils the law's weight
	model := Must(plan.Train(t.Context(), Hooks{}))
	p := field.Point{T: 100, X: 250}
	got := Predict(model, p)[0].Speed
	if got != Predict(model.estimate.FirstGuess(), p)[0].Speed || !model.Notices().Has(notice.UntrainedWindows) {
		t.Errorf("the speed is %g, with the notices %v", got, model.Notices())
	}
}

func TestAModelIsRecognisedByItsReadings(t *testing.T) {
	set := Stations(3, 12, StopAndGo)
	model := modelOf(set, 1)
	otherDay := Stations(3, 12, func(t, x float64) float64 { return StopAndGo(t+5000, x) })
	if !planOf(set, 1).MayHaveMade(model) || planOf(otherDay, 1).MayHaveMade(model) {
		t.Error("the model's own readings are not told from another day's at the same times")
	}
}
