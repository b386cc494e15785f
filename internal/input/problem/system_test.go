package problem

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

const (
	water = "[law]\nname = 'shallow-water'\ngravity = 9.81\n"
	pair  = "[law]\ncomponents = ['a', 'b']\n"
	still = "[initial]\na = 1\nb = 0\n"
)

func TestASystemHasWhatOneEquationHas(t *testing.T) {
	p := mustLoad(t, pair+"flux = ['b', '(x < 2 ? 1 : 4)*a']\nsource = [0, 'sign(t - 0.5)*(x < 3 ? 1 : 0)']\n"+
		"viscosity = 0.1\nfit = 'viscosity'\n"+domain+still+
		"[left]\nkind = 'flux'\na = -3\nb = 0\n[right]\nkind = 'gradient'\na = 0\nb = 1\n"+readings, "t,x,b\n1,2,3").Problem
	equal(t, "viscosity", []any{p.Viscosity, p.Fit}, []any{0.1, []string{"viscosity"}})
	equal(t, "left", p.Left, system.End{Kind: law.GivenFlux, State: system.State{"a": law.Constant(-3), "b": law.Constant(0)}})
	equal(t, "right", p.Right.Kind, law.GivenGradient)
	s := p.Structure()
	for i, c := range [][2][]float64{{s.Flux.X, {2}}, {s.Flux.T, nil}, {s.Source.X, {3}}, {s.Source.T, {0.5}}} {
		if !floats.EqualApprox(c[0], c[1], 1e-13) || s.Uniform {
			t.Errorf("%d: got %v in %+v, want %v", i, c[0], s, c[1])
		}
	}
	uniform := mustLoad(t, pair+"flux = ['b', 'a']\nsource = ['x', 't']\n"+domain+still, "").Problem.Structure().Uniform
	equal(t, "a flux in the state alone is uniform", uniform, true)
}

func TestASystemsReadingsAreScreened(t *testing.T) {
	f := mustLoad(t, water+domain+readings, "t,x,h,q\n0,1,-1,-1\n0,2,-999,\n0,3,2,\n0,4,-0.1,\n9,4,1,1")
	equal(t, "readings", f.Problem.Readings, []system.Reading{
		{X: 1, Component: "q", Value: -1}, {X: 3, Component: "h", Value: 2}, {X: 4, Component: "h", Value: -0.1},
	})
	equal(t, "skipped", f.Skipped, 3)
	for i, kind := range []notice.Kind{notice.ReadingsOutsideDomain, notice.ReadingsWithoutValue, notice.ImpossibleStates} {
		equal(t, "kind", f.Notices[i].Kind, kind)
	}
}

func TestOneEquationTakesSeveralGauges(t *testing.T) {
	const gauge = "[[readings]]\nfile = 'data.csv'\nx = %d\ncolumns = ['t', '%s']\n"
	f := mustLoad(t, head+fmt.Sprintf(gauge+gauge, 4, "b", 2, "a"), "t,a,b\n1,0.25,0.5")
	equal(t, "readings", f.scalar().Readings, []law.Reading{{T: 1, X: 2, U: 0.25}, {T: 1, X: 4, U: 0.5}})
}

func TestEveryTableKeepsItsDoubtOfTheDecimalMark(t *testing.T) {
	for _, text := range []string{head + readings, water + domain + readings + "component = 'h'", head + "[initial]\nfile = 'data.csv'"} {
		if f := mustLoad(t, text, "t\tx\tu\th\n1\t1.500\t1\t1\n"); !f.Notices.Has(notice.DecimalMarkAssumed) {
			t.Errorf("%q has only %v", text, f.Notices)
		}
	}
}

func TestAColumnThatMayBeAComponentIsNotIgnored(t *testing.T) {
	const data = "t,x,h,flow\n1,2,3,\n1,3,3,4"
	_, err := load(t, water+domain+readings, data, table.Options{})
	if !strings.Contains(fmt.Sprint(err), `has no column q, and has numbers under "flow"`) {
		t.Errorf("got %v", err)
	}
	for _, c := range []struct {
		keys, data string
		readings   int
	}{
		{`component = ["h"]`, data, 2},
		{"columns = ['t', 'x', 'h', 'flow']", data, 3},
		{"", "t,x,h,gauge\n1,2,3,G4", 1},
		{"", ",t,x,h\n0,1,2,3", 1},
		{"", "t,x,h,q,temperature\n1,2,3,4,5", 2},
	} {
		equal(t, c.keys+c.data, len(mustLoad(t, water+domain+readings+c.keys, c.data).Problem.Readings), c.readings)
	}
}

func TestUnitsInHeaders(t *testing.T) {
	const si, large = "t = [0, 200]\nx = [0, 5000]", "t = [0, 3]\nx = [0, 5]"
	for _, c := range []struct {
		domain, keys, data string
		want               any // a reading, or part of the refusal
	}{
		{si, "", "t [min],x [km],u\n2,4,0.1", "scale = { t = 60, x = 1000 }"},
		{si, "", "t (min),x,u\n2,4,0.1\n9,4,0.1", "scale = { t = 60 }"},
		{si, "", "t [s],x [m],u [veh/km]\n2,4,0.1", `"u [veh/km]" is not in the units of t and x`},
		{si, "", "t,x,u [kPa]\n2,4,0.1", "scale = { u = FACTOR }"},
		{large, "", "t [s],x [m],u\n0,0,0.1\n10800,5000,0.1", "scale = { t = 0.0002777777778, x = 0.001 }"},
		{si, "scale = 60", "t,x,u\n2,4,0.1", "write it like scale = { t = 1000 }"},
		{si, "scale = { y = 60 }", "t,x,u\n2,4,0.1", "the keys here are t, x, u"},
		{si, "scale = { t = 60, x = 1000 }", "t [min],x [km],u [veh/km]\n2,4,100", "scale = { u = FACTOR }"},

		{si, "scale = { t = 60, x = 1000, u = 0.001 }", "t [min],x [km],u [veh/km]\n2,4,500", law.Reading{T: 120, X: 4000, U: 0.5}},
		{si, "scale = { t = 1, x = 1 }", "t [min],x [km],u [veh/km]\n2,4,0.1", law.Reading{T: 2, X: 4, U: 0.1}},
		{si, "", "t [s],x [m],u [veh/m]\n2,4,0.1\n86400,4,0.1", law.Reading{T: 2, X: 4, U: 0.1}},
		{large, "", "t [h],x [km],u [veh/km]\n2,4,0.1", law.Reading{T: 2, X: 4, U: 0.1}},
		{large, "", "t [ms],x [cm],u [mg/L]\n2,4,0.1", law.Reading{T: 2, X: 4, U: 0.1}},
	} {
		f, err := load(t, "[law]\nname = 'burgers'\n[domain]\n"+c.domain+"\n"+readings+c.keys, c.data, table.Options{})
		if refusal, ok := c.want.(string); ok && strings.Contains(fmt.Sprint(err), refusal) {
			continue
		}
		if err != nil || f.scalar().Readings[0] != c.want {
			t.Errorf("%q with %q: error %v, want %v", c.data, c.keys, err, c.want)
		}
	}
}
