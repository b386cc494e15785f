package stack

import (
	"bytes"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
)

func saved(t *testing.T, stages []Stage) (*Model, []byte) {
	loss, params := everything(1, stages)
	model := loss.Model(params)
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		t.Fatal(err)
	}
	return model, file.Bytes()
}

func TestALoadedModelPredictsTheSameBits(t *testing.T) {
	model, file := saved(t, twoOutputs())
	loaded, err := Load(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	for _, points := range [][]field.Point{nil, scatter(1), scatter(1000)} {
		want := make([]dual.Jet, 2*len(points))
		model.Stack.NewEvaluator(model.Params).Jets(want, points, 2, mlp.Gradient)
		if !slices.Equal(loaded.Predict(points, mlp.Gradient), want) {
			t.Errorf("other predictions at %d points", len(points))
		}
	}
	if got := loaded.Unknowns["speed"]; got != 1.2 {
		t.Errorf("the speed is %v", got)
	}
}

// The file is never rewritten: what a release stored opens in every later one.
func TestVersion1Opens(t *testing.T) {
	file, err := os.ReadFile("testdata/stack-1.json")
	if err != nil {
		t.Fatal(err)
	}
	model, err := Load(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if got := model.Predict([]field.Point{{T: 0.3, X: -0.6}}, mlp.Value)[1].U; math.Abs(got-(0.44848713279843544)) > 1e-12 {
		t.Errorf("it predicts %v", got)
	}
}

// fullyKinked has every part that a Kinked stage can have.
func fullyKinked() *Stack {
	anchors := []Anchor{{T: -1, X: 0.1, Speed: 0.3, Sizes: []float64{1, -2}}}
	return New(Waves{{T: 1}, {X: 1}}, 2,
		Kinked{Features: 2, Hidden: []int{3}, Outputs: 2, Kinks: 2, Plane: true, Anchors: anchors},
		Kinked{Features: 2, Hidden: []int{2}, Outputs: 2, Kinks: 1, Block: true})
}

func TestKinkedStagesLoad(t *testing.T) {
	model := &Model{Stack: fullyKinked(), Params: make([]float64, fullyKinked().Len())}
	model.Stack.Init(model.Params, Start{Alpha: 0.5}, 1)
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		t.Fatal(err)
	}
	points := scatter(50)
	for _, load := range []func(io.Reader) (*Model, error){Load, fullyKinked().Load} {
		loaded, err := load(bytes.NewReader(file.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(loaded.Predict(points, mlp.Full), model.Predict(points, mlp.Full)) {
			t.Error("the loaded stack predicts other values")
		}
	}
}

// Version 1 holds only the shapes of a Kinked stage. The file is never rewritten.
func TestKinkedStagesOfVersion1LoadIntoTheirLike(t *testing.T) {
	file, err := os.ReadFile("testdata/stack-1-kinked.json")
	if err != nil {
		t.Fatal(err)
	}
	model, err := fullyKinked().Load(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	got := model.Predict([]field.Point{{T: 0.3, X: -0.6}}, mlp.Value)[1].U
	if math.Abs(got-(-1.9056793846737394)) > 1e-12 {
		t.Errorf("it predicts %v", got)
	}
}

func TestAStackOfOnesOwnLoadsIntoItsLike(t *testing.T) {
	stages := twoOutputs()
	stages[1] = withoutRows(stages[1])
	model, file := saved(t, stages)
	if _, err := Load(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), "build it again") {
		t.Errorf("without the stack: %v", err)
	}
	if loaded, err := model.Stack.Load(bytes.NewReader(file)); err != nil || !slices.Equal(loaded.Params, model.Params) {
		t.Errorf("with it: %v", err)
	}
	for name, other := range map[string]*Stack{
		"inputs": New(plain, 2, stages...),
		"stage":  New(model.Stack.inputs, 2, stages[0], withoutRows(Residual(2, []int{3}, 2)), stages[2]),
	} {
		if _, err := other.Load(bytes.NewReader(file)); err == nil {
			t.Errorf("it loads into a stack with another %s", name)
		}
	}
}

func TestMalformedFilesAreErrors(t *testing.T) {
	model, _ := saved(t, twoOutputs())
	for name, spoil := range map[string]func(*modelFile){
		"short":      func(f *modelFile) { f.Params = f.Params[:20] },
		"no stages":  func(f *modelFile) { f.Stages = nil },
		"kind":       func(f *modelFile) { f.Stages[1].Kind = "other" },
		"order":      func(f *modelFile) { slices.Reverse(f.Stages) },
		"no layers":  func(f *modelFile) { f.Stages[0].Hidden = nil },
		"huge layer": func(f *modelFile) { f.Stages[0].Hidden = []int{math.MaxInt} },
		"kinks":      func(f *modelFile) { f.Stages[0].Kind, f.Stages[0].Kinks = kinkedKind, -1 },
		"features":   func(f *modelFile) { f.Features = 1 },
		"outputs":    func(f *modelFile) { f.Outputs = 0 },
	} {
		content, file := modelFile{model.Stack.layout(), model.Params, nil}, new(bytes.Buffer)
		spoil(&content)
		if err := modelKind.Write(file, 1, content); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(file); err == nil || !strings.Contains(err.Error(), "malformed") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
