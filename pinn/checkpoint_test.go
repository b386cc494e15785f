package pinn

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

func readFixture(t *testing.T, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAFormat1CheckpointResumes(t *testing.T) {
	s := Settings{
		Form: Potential, Blocks: 1, BaseWidths: []int{2}, BlockWidths: []int{2}, Kinks: 1, Lambda: 0.1,
		Optimizer: SOAP, Rate: 0.01, FinalRate: 0.001, Steps: 20, PhysicsPoints: 16, DataPoints: 16,
	}
	p := problemOf("corner-mismatch")
	var checkpoints [][]byte
	hooks := collect(&checkpoints)
	hooks.Resume = readFixture(t, "checkpoint.json")
	r := mustTrain(t, p, s, hooks)
	if r.ResumedFrom != 2 || r.Steps != 20 || r.Verdict.Notices.Has(notice.EarlierDefaults) {
		t.Errorf("went from step %d to %d, with %v", r.ResumedFrom, r.Steps, r.Verdict.Notices)
	}
	if again := mustTrain(t, p, s, Hooks{Resume: checkpoints[0]}); saved(t, again.Model) != saved(t, r.Model) {
		t.Error("a second interruption gave another model")
	}
}

func TestEarlierWeightsOfAnotherShapeAreTrainedAgain(t *testing.T) {
	p := mixed()
	r := mustTrain(t, p, tiny(Sharp(p), 20), Hooks{Resume: readFixture(t, "checkpoint-defaults.json")})
	if r.Steps != 20 || !says(r.Verdict.Notices.Texts(notice.Note), "trained again") {
		t.Errorf("%d steps, with %v", r.Steps, r.Verdict.Notices)
	}
}

func TestOnlyAnEarlierReleasesRunKeepsOtherSettings(t *testing.T) {
	p := mixed()
	s := tiny(Sharp(p), 20)
	var checkpoints [][]byte
	want := mustTrain(t, p, s, collect(&checkpoints))

	var content map[string]json.RawMessage
	var earlier bytes.Buffer
	err := checkpointKind.Read(bytes.NewReader(checkpoints[2]), &content)
	delete(content, "method")
	delete(content, "position")
	if err := errors.Join(err, checkpointKind.Write(&earlier, 1, content)); err != nil {
		t.Fatal(err)
	}

	s.Rate /= 2
	_, err = Train(t.Context(), p, s, Hooks{Resume: checkpoints[2]})
	if !errors.Is(err, ErrChanged) || !strings.Contains(err.Error(), "Rate = 0.02") {
		t.Errorf("this release: error %v", err)
	}
	got := mustTrain(t, p, s, Hooks{Resume: earlier.Bytes()})
	if got.ResumedFrom != 6 || saved(t, got.Model) != saved(t, want.Model) || !got.Verdict.Notices.Has(notice.EarlierDefaults) {
		t.Errorf("an earlier release: resumed from %d to another model, with %v", got.ResumedFrom, got.Verdict.Notices)
	}
	s.Seed++
	if _, err := Train(t.Context(), p, s, Hooks{Resume: earlier.Bytes()}); !errors.Is(err, ErrChanged) {
		t.Errorf("another seed: error %v", err)
	}
}

func TestALaggedSourceResumesWithTheSameBits(t *testing.T) {
	decay := func(rate float64) *law.Function {
		return &law.Function{At: func(u, _, _ dual.Number, _ []dual.Number) dual.Number { return dual.Scale(-rate, u) }}
	}
	p := problemOf("periodic")
	p.Source = decay(1)
	s := tiny(Sharp(p), 30)
	var checkpoints [][]byte
	want := mustTrain(t, p, s, collect(&checkpoints))
	if got := mustTrain(t, p, s, Hooks{Resume: checkpoints[3]}); saved(t, got.Model) != saved(t, want.Model) {
		t.Error("the resumed model differs")
	}
	p.Source = decay(1.1)
	if _, err := Train(t.Context(), p, s, Hooks{Resume: checkpoints[3]}); !errors.Is(err, ErrChanged) {
		t.Errorf("another source gave error %v", err)
	}
}
