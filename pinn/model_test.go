package pinn

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// The files in testdata must never be rewritten. These were stored in format 1.
var (
	fixturePoints = []field.Point{{T: 0, X: 0.1}, {T: 0.4, X: 0.5}, {T: 1, X: 0.93}}
	fixtures      = map[string][]float64{
		"potential.json": {0.34263690690971, 0.77713366111183, 0.78812982091208},
		"ring.json":      {1.5, 0.84267760304822, 0.51353284512878},
		"strong.json":    {0.33007682142814, 0.53778395284881, 0.76227470482046},
		"howard.json":    {0.32233450621047, 0.53411161089596, 0.75891041839764},
	}
)

func loadFixture(t *testing.T, name string) *Model {
	t.Helper()
	file, err := os.Open("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	m, err := Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestFormat1ModelsOpen(t *testing.T) {
	for name, want := range fixtures {
		got := make([]float64, len(fixturePoints))
		if loadFixture(t, name).Predict(got, fixturePoints); !floats.EqualApprox(got, want, 1e-11) {
			t.Errorf("%s predicts %v, want %v", name, got, want)
		}
	}
}

// storedStates returns each component at two points, and the edges of any band there.
func storedStates(m *Model) (states []float64) {
	d := m.Domain()
	points := []field.Point{
		{T: network.FromSide(-0.9, d.T), X: network.FromSide(-0.4, d.X)},
		{T: network.FromSide(0.5, d.T), X: network.FromSide(0.1, d.X)},
	}
	u, v := make([]float64, len(points)), make([]float64, len(points))
	for k := range m.Components() {
		m.Component(k).Predict(u, points)
		states = append(states, u...)
	}
	if m.HasBand() {
		m.Band(u, v, points)
		states = append(append(states, u...), v...)
	}
	return states
}

func TestVersion2ModelsOpen(t *testing.T) {
	for name, want := range map[string][]float64{
		"forced-ring": {0.600956686204, -0.0028602542453},
		"gas":         {0.998856742031, 0.435248478799, 0.000363776845008, 0.613565697472, 1.00071744797, 0.425614561913},
		"leaning":     {0.2469175, 0.630098421347, 0.2469175, 0.32425, 0.64625, 0.725},
		"marching":    {0, 0.105756576238},
		"platoon":     {0.799884774686, 0.446010828738, 0.10040836634, 0.451896198878},
		"river":       {0.80925774388, 1.47577692955e-07, 1.81342424e-09, 3.88629419296e-08},
	} {
		if got := storedStates(loadFixture(t, "version2/"+name+".json")); !floats.EqualApprox(got, want, 1e-10) {
			t.Errorf("%s gives %v, want %v", name, got, want)
		}
	}
}

// Its state is 0.8 - 0.6x at first and 0.6 - 0.2x at last, and its band reaches 0.01 above that.
func TestAVersion3ModelOpens(t *testing.T) {
	got, want := storedStates(loadFixture(t, "version3/grid.json")), []float64{0.616, 0.485, 0.616, 0.485, 0.626, 0.495}
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("it gives %v, want %v", got, want)
	}
}

func TestTheDocumentedNumPyCodeAgrees(t *testing.T) {
	if exec.Command("python3", "-c", "import numpy").Run() != nil {
		t.Skip("python3 with NumPy is not installed")
	}
	code, err := os.ReadFile("../examples/numpy/model.py")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range append(slices.Collect(maps.Keys(fixtures)), "version2/forced-ring.json", "version2/leaning.json") {
		want := make([]float64, len(fixturePoints))
		loadFixture(t, name).Predict(want, fixturePoints)
		script := fmt.Sprintf("%s\nprint(predict(%q, [0, 0.4, 1], [0.1, 0.5, 0.93]).tolist())", code, "testdata/"+name)
		out, err := exec.Command("python3", "-c", script).CombinedOutput()
		var got []float64
		if err != nil || json.Unmarshal(out, &got) != nil || !floats.EqualApprox(got, want, 1e-11) {
			t.Errorf("%s: NumPy gives %s (%v), want %v", name, out, err, want)
		}
	}
}

func TestASavedModelLoadsWhole(t *testing.T) {
	p := mixed()
	text := saved(t, mustTrain(t, p, tiny(Sharp(p), 5), Hooks{}).Model)
	loaded, err := Load(strings.NewReader(text))
	if err != nil || saved(t, loaded) != text {
		t.Errorf("the loaded model differs; error %v", err)
	}
}

func TestPointsOutsideTheDomainHaveNoValue(t *testing.T) {
	points := []field.Point{{T: -0.01, X: 0.5}, {T: 0.5, X: 1.01}, {T: math.NaN(), X: 0}, {T: 0, X: math.Inf(1)}, {T: 1, X: 1}}
	got := make([]float64, len(points))
	loadFixture(t, "potential.json").Predict(got, points)
	for i, u := range got {
		if math.IsNaN(u) != (i < 4) {
			t.Errorf("u at %v is %g", points[i], u)
		}
	}
}

func TestPredictionNeedsFlatMemory(t *testing.T) {
	m := loadFixture(t, "potential.json")
	allocated := func(n int) uint64 {
		points, dst := make([]field.Point, n), make([]float64, n)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m.Predict(dst, points)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	few := 256 * runtime.GOMAXPROCS(0) // enough for every thread
	if small, large := allocated(few), allocated(100*few); large > 2*small {
		t.Errorf("a hundred times the points took %d bytes instead of %d", large, small)
	}
}

func TestAZeroModelFailsPlainly(t *testing.T) {
	var m Model
	for name, use := range map[string]func(){
		"Predict": func() { m.Predict(make([]float64, 1000), make([]field.Point, 1000)) },
		"Field":   func() { m.Field(0, []float64{0}, []float64{0}) },
		"Alphas":  func() { m.Alphas() },
	} {
		func() {
			defer func() {
				if got := recover(); got != errEmptyModel {
					t.Errorf("%s: panic %v", name, got)
				}
			}()
			use()
		}()
	}
	if err := m.Save(io.Discard); !errors.Is(err, errEmptyModel) {
		t.Errorf("Save: error %v", err)
	}
}

// reload stores the content of a model, and loads it.
func reload(t *testing.T, f modelFile) (*Model, error) {
	var file bytes.Buffer
	if err := modelKind.Write(&file, modelKind.Newest, f); err != nil {
		t.Fatal(err)
	}
	return Load(&file)
}

func TestAnInconsistentModelIsRefused(t *testing.T) {
	lone := grid{Components: []string{"u"}, Times: 2, Cells: 1, Least: []float64{0}, Step: []float64{1}}
	for want, spoil := range map[string]func(*modelFile){
		"weights":        func(f *modelFile) { f.Weights = f.Weights[1:] },
		"features":       func(f *modelFile) { f.Features = nil },
		"blocks is -1":   func(f *modelFile) { f.Blocks = -1 },
		"width":          func(f *modelFile) { f.BaseWidths = []int{1e9} },
		"its gain":       func(f *modelFile) { f.Gain = &network.Gain{Times: []float64{0}} },
		"unit is 0":      func(f *modelFile) { f.Unit = 0 },
		"reversed":       func(f *modelFile) { f.Clip = &law.Interval{Min: 1} },
		"domain t":       func(f *modelFile) { *f = modelFile{} },
		"empty":          func(f *modelFile) { f.Domain.T.Max = f.Domain.T.Min },
		"its system":     func(f *modelFile) { f.System = new(systemFile) },
		"beside":         func(f *modelFile) { f.Beside = []float64{0} },
		"its grid":       func(f *modelFile) { f.Grid = new(lone) },
		"past the limit": func(f *modelFile) { f.Grid = new(lone); f.Grid.Times = 1e9 },
	} {
		f := loadFixture(t, "potential.json").windows[0].file()
		spoil(&f)
		if _, err := reload(t, f); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestAModelTakesTheLowestVersion(t *testing.T) {
	for name, want := range map[string]string{"on-ramp": "1", "kynch": "1", "speed-limit": "2"} {
		p := problemOf(name)
		if text := saved(t, mustTrain(t, p, tiny(Sharp(p), 1), Hooks{}).Model); !strings.Contains(text, `"version":`+want) {
			t.Errorf("%s is not of version %s: %.60s", name, want, text)
		}
	}
}

// The model has two opposite kinks side by side, at x = 0.5, and so a state of 1 between two of 0.
func TestASpikeBetweenTwoKinksIsRemovedAndAPlateauKept(t *testing.T) {
	for width, want := range map[float64]float64{1e-4: 0, 1e-2: 1} {
		f := modelFile{
			Shape: network.Shape{
				Form: network.Potential, Features: stack.Waves{{T: 1}, {X: 1}}, BaseWidths: []int{1}, Kinks: 1, Outputs: 1,
				Anchors: []stack.Anchor{{T: -1, X: -width}, {T: -1, X: width}},
			},
			System:      &systemFile{Components: []system.Component{{Name: "a"}}, Centres: []float64{0}, Units: []float64{1}},
			Viscosities: []float64{0},
		}
		f.Domain = law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Max: 1}}
		f.Weights = make([]float64, f.Shape.Build().Len())
		copy(f.Weights[len(f.Weights)-10:], []float64{0, 0.5, -0.5, 0, 0, 0, -30, -30}) // the sizes, the plane and each ln δ
		m, err := reload(t, f)
		if err != nil {
			t.Fatal(err)
		}
		u := make([]float64, 2)
		if m.Predict(u, []field.Point{{T: 0.5, X: 0.5}, {T: 2, X: 0.5}}); math.Abs(u[0]-want) > 1e-6 || !math.IsNaN(u[1]) {
			t.Errorf("a feature %g wide gives %v, want %g and NaN", width, u, want)
		}
	}
}
