package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/input/formula"
)

var params = []dual.Number{dual.Const(2), dual.Const(5)}

func compile(source string) (*formula.Formula, error) { return formula.Compile(source, "u", "a", "V") }

// agree checks a formula's value and derivatives against a plain function's.
func agree(t *testing.T, source string, want func(float64) float64, u float64) {
	t.Helper()
	f, err := compile(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	got := f.Eval(dual.Var(u), params)
	slope := fd.Derivative(want, u, &fd.Settings{Formula: fd.Central})
	curvature := fd.Derivative(want, u, &fd.Settings{Formula: fd.Central2nd})
	if !scalar.EqualWithinAbsOrRel(got.Real, want(u), 1e-13, 1e-13) ||
		!scalar.EqualWithinAbsOrRel(got.E1, slope, 1e-6, 1e-6) || !scalar.EqualWithinAbsOrRel(got.E12, curvature, 1e-4, 1e-4) {
		t.Errorf("%s at %v: got %v, want %v with derivatives %v and %v", source, u, got, want(u), slope, curvature)
	}
}

func TestVocabulary(t *testing.T) {
	for source, want := range map[string]func(u float64) float64{
		"u^3/3":               func(u float64) float64 { return u * u * u / 3 },
		"-u^2":                func(u float64) float64 { return -u * u },
		"(-u)**3":             func(u float64) float64 { return -u * u * u },
		"u^-2*3":              func(u float64) float64 { return 3 / (u * u) },
		"2^u^2":               func(u float64) float64 { return math.Pow(2, u*u) },
		"1/2*u - 1 - +u":      func(u float64) float64 { return -u/2 - 1 },
		"010 + .5 + 1e-1*u":   func(u float64) float64 { return 10.5 + u/10 },
		"V*u*\n(1 - u/a)":     func(u float64) float64 { return 5 * u * (1 - u/2) },
		"-Sin(PI*u) + e^u":    func(u float64) float64 { return math.Exp(u) - math.Sin(math.Pi*u) },
		"2·u×(1 − u)":         func(u float64) float64 { return 2 * u * (1 - u) },
		"pow(u, a)":           func(u float64) float64 { return u * u },
		"abs(u - 1)":          func(u float64) float64 { return math.Abs(u - 1) },
		"min(u, 1)*max(u, 1)": func(u float64) float64 { return u },
		"cos(u)":              math.Cos, "tan(u)": math.Tan, "exp(u)": math.Exp, "log(u)": math.Log, "sqrt(u)": math.Sqrt,
		"sinh(u)": math.Sinh, "cosh(u)": math.Cosh, "tanh(u)": math.Tanh, "floor(u)": math.Floor,
		"atan(u)": math.Atan, "erf(u)": math.Erf,
		"sign(u - 1)*u + sign(0)": func(u float64) float64 { return math.Copysign(u, u-1) },

		"u < 1 ? u : 1":                       func(u float64) float64 { return min(u, 1) },
		"u>1?.5:u":                            func(u float64) float64 { return min(u, 0.5) },
		"0 < u <= 1 ? 1 : u":                  func(u float64) float64 { return max(u, 1) },
		"u >= 9 or u > 1 and u < 5 ? u*u : 0": func(u float64) float64 { return math.Floor(u) * u * u },
	} {
		agree(t, source, want, 0.3)
		agree(t, source, want, 1.2)
	}
}

// grow returns a random formula and the plain function that it stands for.
func grow(random *rand.Rand, depth int) (string, func(float64) float64) {
	if depth == 0 {
		if c := float64(random.IntN(20)) / 10; c < 1 {
			return fmt.Sprint(c), func(float64) float64 { return c }
		}
		return "u", func(u float64) float64 { return u }
	}
	left, a := grow(random, depth-1)
	right, b := grow(random, random.IntN(depth))
	switch random.IntN(5) {
	case 0:
		return left + " + " + right, func(u float64) float64 { return a(u) + b(u) }
	case 1:
		return left + " - (" + right + ")", func(u float64) float64 { return a(u) - b(u) }
	case 2:
		return "(" + left + ")*(" + right + ")", func(u float64) float64 { return a(u) * b(u) }
	case 3:
		return "(" + left + ")/(1 + (" + right + ")^2)", func(u float64) float64 { return a(u) / (1 + b(u)*b(u)) }
	}
	return "-sin(" + left + ")", func(u float64) float64 { return -math.Sin(a(u)) }
}

func TestRandomFormulas(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	for range 300 {
		source, want := grow(random, 4)
		agree(t, source, want, 2*random.Float64()-1)
	}
}

func TestParameters(t *testing.T) {
	f, err := compile("a*u^2")
	if err != nil {
		t.Fatal(err)
	}
	if !f.Uses("a") || !f.Uses("u") || f.Uses("V") {
		t.Error("a and u are used, and V is not")
	}
	u, varied := dual.Number{Real: 3, E1: 1}, []dual.Number{{Real: 2, E2: 1}, {}}
	if got, want := f.Eval(u, varied), (dual.Number{Real: 18, E1: 12, E2: 9, E12: 6}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if n := testing.AllocsPerRun(10, func() { f.Eval(u, varied) }); n != 0 {
		t.Errorf("Eval allocates %v times", n)
	}
}

func TestTheParsersKeywordsCanNameParameters(t *testing.T) {
	for _, name := range strings.Fields("in not let nil true false matches contains startsWith endsWith and or if else len inn") {
		f, err := formula.Compile(fmt.Sprintf("%s*u + (u>%[1]s?.5:%[1]s)", name), "u", name)
		if err != nil || formula.CheckName(name, "u") != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := f.Eval(dual.Const(3), params).Real; got != 6.5 || !f.Uses(name) {
			t.Errorf("%s: got %g, want 6.5", name, got)
		}
	}
}

var mistakes = map[string]string{
	" ":             "empty",
	"2u":            "with every * spelled out",
	"u*(1 - u":      "character 8",
	"0,5*u":         "character 2",
	"u + x":         `character 5: unknown name "x"; the names here are u, a, V, pi, e`,
	"π·u − x":       "character 7",
	"u(1 - u)":      "to multiply, write u*(...)",
	"ln(u)":         `unknown function "ln"; the functions are abs, atan, cos`,
	"sin(u, 1)":     "takes one argument",
	"max(u)":        "takes two arguments",
	"u // 2":        "single /",
	"u % 2":         "not arithmetic",
	"u > 0":         "not arithmetic",
	`"text"`:        "not arithmetic",
	"u>0?.5:x":      `character 8: unknown name "x"`,
	"u>0?.5:)":      "character 8",
	"in*u":          `character 1: unknown name "in"`,
	"2 in":          `Identifier("in")`,
	"u; 2":          "not arithmetic",
	"u ? 1 : 2":     "starts with a comparison",
	"u == 0 ? 1: 2": "starts with a comparison",

	strings.Repeat("u+", 3000) + "u":                  "past the limit of 4096",
	strings.Repeat("u+", 300) + "u":                   "200 operations deep",
	strings.Repeat("(0<", 30) + "u" + doubling + "+1": "past the limit",
}

// doubling closes comparisons whose middle term the parser repeats.
var doubling = strings.Repeat("<1?1:0)", 30)

func TestMistakes(t *testing.T) {
	for source, want := range mistakes {
		if _, err := compile(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", source, err, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, source := range []string{"a*u^3/3", "0 < u < 1 ? -sin(pi*u) : max(V, 1e3)"} {
		f.Add(source)
	}
	for source := range mistakes {
		f.Add(source[:min(len(source), 40)])
	}
	f.Fuzz(func(t *testing.T, source string) {
		compiled, err := compile(source)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Errorf("the message is not one line: %q", err)
			}
			return
		}
		plain, varied := compiled.Eval(dual.Const(0.5), params), compiled.Eval(dual.Var(0.5), params)
		if !math.IsNaN(plain.Real+varied.Real) && plain.Real != varied.Real {
			t.Errorf("asking for derivatives changed the value from %v to %v", plain.Real, varied.Real)
		}
	})
}

func TestVaryingFormulas(t *testing.T) {
	deep := strings.Repeat("(1 + ", 150) + "u*x^2*t" + strings.Repeat(")", 150)
	for source, offset := range map[string]float64{"x < 0 ? 0 : u*x^2*t": 0, deep: 150} {
		f, err := formula.Library(nil).CompileVarying(source)
		if err != nil {
			t.Fatal(err)
		}
		var got dual.Number
		allocations := testing.AllocsPerRun(10, func() {
			got = f.EvalAt(dual.Number{Real: 2, E1: 1}, dual.Const(5), dual.Number{Real: 3, E2: 1}, nil)
		})
		if want := (dual.Number{Real: 90 + offset, E1: 45, E2: 60, E12: 30}); got != want || allocations > 0 || !f.Varies() {
			t.Errorf("got %v with %v allocations, want %v", got, allocations, want)
		}
	}
}
