package problem

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

func TestFluxAndSource(t *testing.T) {
	for _, c := range []struct {
		lines        string
		params       []string
		varies       bool
		flux, source float64 // at u = 2, t = 3, x = 5
	}{
		{"flux = 'x*u + t'", nil, true, 13, 0},
		{"flux = 'x*u + t*source'\nx = 7\nt = 1\nsource = '1/2'", []string{"source", "t", "x"}, false, 14.5, 0},
		{"flux = 'Source*u'\nSource = 4\nsource = 'Source + t'", []string{"Source"}, false, 8, 7},
		{"flux = 'v*u'\nsource = 'a*v*x - u'\na = 10\nv = 4", []string{"v", "a"}, false, 8, 198},
		{"flux = 'u'\nsource = 'x*t'\nx = 7", []string{"x"}, false, 2, 21},
		{"flux = '0'\nSOURCE = -2.5e-7", nil, false, 0, -2.5e-7},
		{"name = 'greenshields'\nFree-Speed = 3\njam_density = 4\nsource = 'r*(jam_density - u)'\nr = 6", []string{"free_speed", "jam_density", "r"}, false, 3, 12},
	} {
		p := mustLoad(t, inLaw(c.lines), "").scalar()
		at := func(f *law.Function) float64 {
			if f == nil {
				return 0
			}
			return f.At(dual.Const(2), dual.Const(3), dual.Const(5), law.Values(p.Params())).Real
		}
		equal(t, c.lines, []any{paramNames(p.Params()), p.FluxVaries(), at(p.FluxFunction()), at(p.Source)}, []any{c.params, c.varies, c.flux, c.source})
	}
}

func TestFitTakesTheSourceAndTheViscosity(t *testing.T) {
	const lines = "flux = 'v*u'\nsource = 'r*u'\nv = 1\nr = 2\nviscosity = 0.1\npositive = 'r'\nfit = ['viscosity', 'r']"
	p := mustLoad(t, inLaw(lines)+readings, "t,x,u\n1,2,3").scalar()
	equal(t, "fit", p.Fit, []string{"r", "viscosity"})
	equal(t, "parameters", p.Params(), []law.Param{{Name: "v", Value: 1}, {Name: "r", Value: 2, Positive: true}})
}

func TestBreaksOfFormulas(t *testing.T) {
	p := mustLoad(t, inLaw("flux = '(x < 2 ? 1 : 2)*(x < 2 + t ? 1 : 2)*min(u, x)'\nsource = 'abs(x - a) < 1e-7 and t > 0.3 ? 1 : 0'\na = 3.1")+
		"[left]\nformula = 't - 0.7*floor(t/0.7) > 0.69999 ? 1 : 0'", "").scalar()
	for i, c := range [][2][]float64{
		{p.FluxFunction().BreaksX, {2}},
		{p.FluxFunction().BreaksT, nil},
		{p.Source.BreaksX, {3.1 - 1e-7, 3.1, 3.1 + 1e-7}},
		{p.Source.BreaksT, {0.3}},
		{law.Breaks(p.Left, p.Domain.T), {0.69999, 0.7, 1.39999, 1.4}},
	} {
		if !floats.EqualApprox(c[0], c[1], 1e-13) {
			t.Errorf("%d: got %v, want %v", i, c[0], c[1])
		}
	}
}

func TestKindsOfEnd(t *testing.T) {
	p := mustLoad(t, head+initial+"[left]\nkind = 'Flux'\nfile = 'data.csv'\n[right]\nkind = 'wall'", "t,flux\n0,7\n2,9").scalar()
	equal(t, "ends", p.Ends(), []law.End{
		{Name: "left", X: 1, Inward: 1, Kind: law.GivenFlux, Value: law.Sampled{Knots: []float64{0, 2}, Values: []float64{7, 9}}},
		{Name: "right", X: 5, Inward: -1, Kind: law.GivenFlux, Value: law.Constant(0)},
	})
	lo, hi, _ := p.Range()
	equal(t, "range of the states", []float64{lo, hi}, []float64{0.5, 0.5})
}

func TestWhatTheFingerprintCovers(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{
		inLaw("flux = 'u'"), inLaw("flux = 'u*x'"), inLaw("flux = 'u*x'\nx = 1"),
		inLaw("flux = 'u'\nsource = 'r'\nr = 1"), inLaw("flux = 'u'\nsource = 'r'\nr = 2"), inLaw("flux = 'u'\nsource = '-r'\nr = 2"),
		head + initial, head + initial + "[left]\nkind = 'open'", head + initial + "[right]\nkind = 'open'", head + initial + "[right]\nkind = 'wall'",
		head + initial + "[left]\nvalue = 0", head + initial + "[left]\nvalue = 0\nkind = 'flux'",
	} {
		fingerprint := mustLoad(t, text, "").Fingerprint
		if other, ok := seen[fingerprint]; ok {
			t.Errorf("%q and %q have one fingerprint", text, other)
		}
		seen[fingerprint] = text
	}
	equal(t, "with a truth", seen[mustLoad(t, head+initial+"[truth]\nformula = 'x'", "").Fingerprint], head+initial)
}

func TestTruth(t *testing.T) {
	grid := []field.Point{{T: 0, X: 2}, {T: 2, X: 3}}
	points, values := mustLoad(t, head+initial+"[truth]\nformula = 'x/t'", "").Truths["u"].Sample(grid)
	equal(t, "a formula", []any{points, values}, []any{grid[1:], []float64{1.5}})

	f := mustLoad(t, head+initial+"[truth]\nfile = 'data.csv'", "x,t,u\n4,2,-1\n3,1,0.5\n9,1,0.5\n")
	points, values = f.Truths["u"].Sample(grid)
	equal(t, "a table", []any{points, values}, []any{[]field.Point{{T: 1, X: 3}, {T: 2, X: 4}}, []float64{0.5, -1}})
	if !f.Notices.Has(notice.ReadingsOutsideDomain) || len(f.Problem.Readings) > 0 || len(f.Paths) != 2 {
		t.Errorf("notices %v, readings %v, paths %v", f.Notices, f.Problem.Readings, f.Paths)
	}
}

func TestAFormulaWithCountlessBreaksLoads(t *testing.T) {
	p := mustLoad(t, inLaw("flux = 'u'\nsource = 'floor(1e12*t)'"), "").scalar()
	if got := p.Source.At(dual.Const(0), dual.Const(1), dual.Const(1), nil).Real; len(p.Source.BreaksT) > 0 || got != math.Pow(10, 12) {
		t.Errorf("%d breaks, and the value %g", len(p.Source.BreaksT), got)
	}
}
