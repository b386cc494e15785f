package problem

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
)

// Parts of problem files. Most tests put their own lines after head, from line 8.
const (
	traffic  = "[law]\nname = 'greenshields'\nfree_speed = 1.5\njam_density = 1\n"
	domain   = "[domain]\nt = [0, 2]\nx = [1, 5]\n"
	head     = traffic + domain
	initial  = "[initial]\nvalue = 0.5\n"
	readings = "[readings]\nfile = 'data.csv'\n"
)

// load reads text as p.toml in a new working folder, beside data as data.csv.
func load(t *testing.T, text, data string, options table.Options) (*File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"p.toml": text, "data.csv": data} {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Load(t.Context(), "p.toml", options)
}

func mustLoad(t *testing.T, text, data string) *File {
	t.Helper()
	f, err := load(t, text, data, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// scalar returns the problem of a file that states one equation.
func (f *File) scalar() pinn.Problem {
	stated, _ := f.Problem.Scalar()
	p := pinn.Problem{Problem: stated, Fit: f.Problem.Fit}
	for _, r := range f.Problem.Readings {
		p.Readings = append(p.Readings, law.Reading{T: r.T, X: r.X, U: r.Value})
	}
	return p
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestRoadsLoadAsTheyAre(t *testing.T) {
	for n := 1; n <= roads.Count; n++ {
		f, err := Load(t.Context(), filepath.Join("..", "..", "testbed", "roads", roads.Name(n)+".toml"), table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "problem", f.scalar(), pinn.Problem{Problem: roads.Problem(n)})
		equal(t, "notes", f.Notices, notice.List(nil))
	}
}

func TestExamples(t *testing.T) {
	paths, _ := filepath.Glob("../../../examples/*.toml")
	examples := map[string]*File{}
	for _, path := range paths {
		f, err := Load(t.Context(), path, table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "notes", f.Notices, notice.List(nil))
		examples[strings.TrimSuffix(filepath.Base(path), ".toml")] = f
	}
	simulate := func(p law.Problem) []float64 {
		result, err := godunov.Solve(t.Context(), p, godunov.Settings{Cells: 50, Times: 3, CFL: 0.8})
		if err != nil {
			t.Fatal(err)
		}
		return result.Field.U
	}
	for name, p := range map[string]law.Problem{
		"shock":        cases.Named("metres-and-seconds").Problem,
		"ring":         cases.Named("periodic").Problem,
		"formula-flux": cases.Named("cubic-flux").Problem,
		"speed-limit":  cases.Named("speed-limit").Problem,
		"settling":     cases.Named("kynch").Problem,
		"burgers": {
			Flux: law.Burgers{}, Viscosity: 0.01 / math.Pi,
			Domain:  law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Min: -1, Max: 1}},
			Initial: law.ConditionFunc(func(x float64) float64 { return -math.Sin(math.Pi * x) }),
			Left:    law.Constant(0), Right: law.Constant(0),
		},
	} {
		if !floats.EqualApprox(simulate(examples[name].scalar().Problem), simulate(p), 1e-12) {
			t.Errorf("%s.toml is not the problem that it describes", name)
		}
	}

	ramp := simulate(examples["on-ramp"].scalar().Problem)
	if exit := ramp[len(ramp)-1]; !(math.Abs(exit*(1-exit)-0.14) < 1e-9) {
		t.Errorf("on-ramp.toml ends with the state %g at its exit", exit)
	}

	sensors, exact := examples["sensors"], cases.Named("unknown-speed-from-below").Exact
	equal(t, "fit", sensors.scalar().Fit, []string{"free_speed"})
	equal(t, "readings", len(sensors.scalar().Readings), 84)
	for _, r := range sensors.scalar().Readings {
		if math.Abs(r.U-exact(r.T, r.X)) > 5.1e-5 {
			t.Errorf("sensors.csv has %+v, want %v", r, exact(r.T, r.X))
		}
	}
	if _, err := sensors.Simulation(); err == nil || !strings.Contains(err.Error(), "sensors.toml: no [initial] section") {
		t.Errorf("simulating readings alone: got %v", err)
	}
}

func TestNamedLaws(t *testing.T) {
	for text, want := range map[string]law.Flux{
		"name = 'Burgers'": law.Burgers{},
		"name = 'Buckley–Leverett'\nmobility_ratio = '1/2'":                                         law.BuckleyLeverett{MobilityRatio: 0.5},
		"name = 'triangular'\nfree_speed = 3\nwave_speed = 2\njam_density = 1":                      lwr.Triangular{FreeSpeed: 3, WaveSpeed: 2, JamDensity: 1},
		"name = 'triangular'\nfree_speed = 3\nwave_speed = 2\njam_density = 1e0\nsmoothing = 0.125": lwr.Triangular{FreeSpeed: 3, WaveSpeed: 2, JamDensity: 1, Smoothing: 0.125},
	} {
		equal(t, text, mustLoad(t, "[law]\n"+text+"\n"+domain+initial, "").scalar().Flux, want)
	}
}

func TestFormulaFlux(t *testing.T) {
	p := mustLoad(t, `[law]
		flux = "V*u^2 + v*u"
		v = -1
		V = 3
		fit = ["v", "V"]
		positive = "V"
		`+domain+readings, "t,x,u\n1,1,1\n").scalar()
	equal(t, "parameters", p.Flux.Params(), []law.Param{{Name: "V", Value: 3, Positive: true}, {Name: "v", Value: -1}})
	equal(t, "fit", p.Fit, []string{"V", "v"})
	equal(t, "f(2)", law.Bind(p.Flux)(dual.Var(2)), dual.Number{Real: 10, E1: 11, E2: 11, E12: 6})
	equal(t, "∂f/∂V", p.Flux.Eval(dual.Const(2), []dual.Number{dual.Var(3), dual.Const(-1)}).E1, 4.0)
}

func TestFormulaConditionsKnowTheirEdge(t *testing.T) {
	const formula = "formula = '(10*t + x)/100'\n"
	p := mustLoad(t, head+"[initial]\n"+formula+"[left]\n"+formula+"[right]\n"+formula, "").scalar()
	equal(t, "states", []float64{p.Initial.At(3), p.Left.At(2), p.Right.At(2)}, []float64{0.03, 0.21, 0.25})
}

func TestSampledConditions(t *testing.T) {
	f := mustLoad(t, head+"[initial]\nfile = 'data.csv'\n[left]\nfile = 'data.csv'\ncolumns = ['t', 'inflow']",
		"x,u,t,inflow\n5,0.5,0,0.3\n1,0.1,2,0.4\n5,0.5,0,0.3\n")
	equal(t, "initial", f.scalar().Initial, law.Sampled{Knots: []float64{1, 5}, Values: []float64{0.1, 0.5}})
	equal(t, "left", f.scalar().Left, law.Sampled{Knots: []float64{0, 2}, Values: []float64{0.3, 0.4}})
	equal(t, "notes", f.Notices, notice.List(nil))
}

func TestReadingsAreScreenedAndCounted(t *testing.T) {
	f := mustLoad(t, head+readings, `t,x,u
		2,5.000001,1.05
		1,3,0.5
		1,2,-0.05
		0,1,
		0,1,NULL
		NA,1,0.5
		0,1,NaN
		3,1,0.5
		1,1,-1
		1,1,999`)
	equal(t, "readings", f.scalar().Readings, []law.Reading{{T: 1, X: 2, U: -0.05}, {T: 1, X: 3, U: 0.5}, {T: 2, X: 5, U: 1.05}})
	equal(t, "skipped", f.Skipped, 7)
	equal(t, "notes", f.Notices.Texts(notice.Note), []string{
		"p.toml: line 9, [readings] file: skipped 4 of the 10 rows of data.csv for a missing value",
		"p.toml: line 9, [readings] file: skipped 1 of the 10 rows of data.csv as outside the domain",
		"p.toml: line 9, [readings] file: skipped 1 of the 10 rows of data.csv for a -1, which stands for no value",
		"p.toml: line 9, [readings] file: skipped 1 of the 10 rows of data.csv as impossible: this law's states lie in [0, 1]",
	})
	for i, kind := range []notice.Kind{notice.ReadingsWithoutValue, notice.ReadingsOutsideDomain, notice.ReadingsWithoutValue, notice.ImpossibleStates} {
		equal(t, "kind", f.Notices[i].Kind, kind)
	}
}

func TestWhatIsImpossibleDependsOnTheLaw(t *testing.T) {
	for text, want := range map[string]int{
		"name = 'burgers'": 0,
		"name = 'greenshields'\nfree_speed = 1\njam_density = 120":                    1,
		"name = 'greenshields'\nfree_speed = 1\njam_density = 1\nfit = 'jam_density'": 1,
	} {
		equal(t, text, mustLoad(t, "[law]\n"+text+"\n"+domain+readings, "t,x,u\n1,1,-1\n1,2,50\n1,3,60").Skipped, want)
	}
}

func TestNotes(t *testing.T) {
	for text, want := range map[string]string{
		"breaks = [7]\nvalues = [0, 1]": "line 9, [initial] breaks: the break at 7 is outside x = [1, 5]",
		"value = 24":                    "the conditions span [24, 24], but this law's states lie in [0, 1]",
		"file = 'data.csv'":             "data.csv covers only x = [1, 2] of [1, 5]",
	} {
		notes := mustLoad(t, head+"[initial]\n"+text, "x,u\n1,0\n2,1").Notices.Texts(notice.Note)
		if len(notes) != 1 || !strings.Contains(notes[0], want) {
			t.Errorf("got %q, want %q", notes, want)
		}
	}
}

func TestDecimalMarkFromFileOrCaller(t *testing.T) {
	const data = "t;x;u\n0,5;1.500;0,25\n"
	text := traffic + "[domain]\nt = [0, 1]\nx = [0, 2000]\n" + readings
	if _, err := load(t, text, data, table.Options{}); err == nil || !strings.Contains(err.Error(), "--decimal") {
		t.Errorf("with no mark given: got %v", err)
	}
	for key, caller := range map[string]string{"": "comma", "decimal = 'comma'": "point"} {
		f, err := load(t, text+key, data, table.Options{Decimal: caller})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "readings", f.scalar().Readings, []law.Reading{{T: 0.5, X: 1500, U: 0.25}})
	}
}

func TestTrainOverridesThePreset(t *testing.T) {
	preset := pinn.Paper(pinn.Problem{})
	preset.FinalRate = preset.Rate / 4
	for text, change := range map[string]func(s *pinn.Settings){
		"":                        func(*pinn.Settings) {},
		"blocks = 0\nlambda = 0":  func(s *pinn.Settings) { s.Blocks, s.Lambda = 0, 0 },
		"viscosities = [0.1, 0]":  func(s *pinn.Settings) { s.Blocks, s.Viscosities = 1, []float64{0.1, 0} },
		"widths = [8, 9]":         func(s *pinn.Settings) { s.BaseWidths, s.BlockWidths = []int{8, 9}, []int{8, 9} },
		"rate = 2":                func(s *pinn.Settings) { s.Rate, s.FinalRate = 2, 0.5 },
		"final_rate = 1\nrate=2":  func(s *pinn.Settings) { s.Rate, s.FinalRate = 2, 1 },
		"seed = 9007199254740993": func(s *pinn.Settings) { s.Seed = 1<<53 + 1 },
		"block_widths = [4]\nwidths = [1024, 1024, 1024]": func(s *pinn.Settings) {
			s.BaseWidths, s.BlockWidths = []int{1024, 1024, 1024}, []int{4}
		},
		"form = 'potential'\noptimizer = 'SOAP'\nsteps = 1e4\nlbfgs = 5\npoints = 6\ndata_points = 7\nhold_back = 0.25\nstop_early = true": func(s *pinn.Settings) {
			s.Form, s.Optimizer, s.Steps, s.LBFGS = pinn.Potential, pinn.SOAP, 10_000, 5
			s.PhysicsPoints, s.DataPoints, s.HoldBack, s.StopEarly = 6, 7, 0.25, true
		},
	} {
		got, err := mustLoad(t, head+initial+"[train]\n"+text, "").Settings(preset)
		if err != nil {
			t.Fatal(err)
		}
		want := preset
		change(&want)
		equal(t, text, got, want)
	}
}

func TestFingerprintFollowsEveryInput(t *testing.T) {
	const (
		text = "[law]\nflux = 'a*u^2'\na = 1\nviscosity = 0\nfit = []\npositive = []\n" + domain +
			"[initial]\nformula = 'x/9'\n[left]\nvalue = 0.3\n[right]\nfile = 'data.csv'\ncolumns = ['t', 'w']\n" + readings + "[train]\nsteps = 10"
		data = "t,x,u,w\n0,1,0.6,0.7\n2,3,0.5,0.4\n"
	)
	seen := []string{mustLoad(t, text, data).Fingerprint}
	equal(t, "a second load", mustLoad(t, text, data).Fingerprint, seen[0])
	for _, edit := range [][2]string{
		{"u^2", "u^3"}, {"a = 1", "a = 2"}, {"viscosity = 0", "viscosity = 1"}, {"fit = []", "fit = 'a'"}, {"positive = []", "positive = 'a'"},
		{"[0, 2]", "[0, 3]"}, {"x/9", "x/8"}, {"0.3", "0.2"}, {"steps = 10", "steps = 11"}, {"steps", "lbfgs"},
		{"0.6", "0.61"}, {"0.7", "0.71"}, {"2,3", "2,4"},
	} {
		fingerprint := mustLoad(t, strings.Replace(text, edit[0], edit[1], 1), strings.Replace(data, edit[0], edit[1], 1)).Fingerprint
		if slices.Contains(seen, fingerprint) {
			t.Errorf("changing %q to %q went unnoticed", edit[0], edit[1])
		}
		seen = append(seen, fingerprint)
	}
}
