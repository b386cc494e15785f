package problem

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

const (
	surveyed = "[law.bed]\nfile = 'data.csv'\n"
	pond     = "[initial]\nlevel = 3\nq = 0\n"
	dated    = "[domain]\nt = [2024-03-01T00:00:00, 2024-03-03T00:00:00]\nx = [1, 5]\n"
	gauges   = "gauges = { Bridge = 2, 'Old Weir' = 4 }\n"
)

func TestMistakesInFunctionsAndGauges(t *testing.T) {
	for _, c := range []struct{ text, data, place, want string }{
		{water + surveyed + domain + pond, "x,bed\n1,0\n4,1\n3,1\n5,0", "data.csv: line 4", "out of order"},
		{water + surveyed + domain + pond, "x,bed\n1,0\n2,1", "[law.bed] file", "too short"},
		{water + surveyed + domain + pond, "x,bed\n1,0", "[law.bed] file", "one row"},
		{water + "manning = 'a*nn'\na = 1\n" + domain + pond, "", "line 4, [law] manning", `unknown name "nn"`},
		{water + "manning = 'a'\na = '2*b'\nb = 'a + x'\n" + domain + pond, "", "[law]", "circle"},
		{water + "[derived]\nhead = 'level + energy'\nenergy = 'head'\n" + domain + pond, "", "[derived]", "circle"},
		{water + "bed = 'x*t'\n" + domain + pond, "", "line 4, [law] bed", "x alone"},
		{water + "manning = 'x*h'\nfit = ['manning']\n" + domain + pond, "", "line 4, [law] manning", "one argument"},
		{water + domain + readings, "t,x,level\n2024-03-01 06:00,2,3", "data.csv: line 2", "is a date"},
		{water + dated + readings, "t,x,level\n2024-03-01 06:00Z,2,3", "data.csv: line 2", "names a zone"},
		{water + domain + readings, "t,x,level,level_sd\n1,2,3,0", "data.csv: line 2", "above zero"},
		{water + domain + readings + gauges, "t,Bridge,Old Weir\n1,2,3", "[readings] gauges", "component ="},
		{water + domain + readings, "t,chainage,level\n1,2,3", "[readings] file", "the key columns"},
		{water + domain + readings + gauges, "t,gauge,level\n1,Mill,3", "line 2", "Mill"},
		{
			water + domain + "[[readings]]\nfile = 'data.csv'\n[[readings]]\nfile = 'absent.csv'\n", "t,x,h\n1,2,3",
			"line 10, [readings] file", "absent.csv",
		},
	} {
		_, err := load(t, c.text, c.data, table.Options{})
		if got := fmt.Sprint(err); !strings.Contains(got, c.place) || !strings.Contains(got, c.want) {
			t.Errorf("got  %s\nwant %s: …%s…", got, c.place, c.want)
		}
	}
}

func TestGaugesAsTheyAreKept(t *testing.T) {
	want := []system.Reading{
		{T: 6 * 3600, X: 2, Component: "level", Value: 2.5},
		{T: 6 * 3600, X: 4, Component: "level", Value: 2.25},
		{T: 25 * 3600, X: 4, Component: "level", Value: 2},
	}
	for _, c := range []struct{ keys, data string }{
		{"", "t,x,level\n2024-03-01 06:00,2,2.5\n2024-03-01 06:00,4,2.25\n2024-03-02 01:00,4,2"},
		{gauges, "Date,Time,Station,Level\n2024-03-01,06:00,bridge,2.5\n2024-03-01,06:00,Old Weir,2.25\n" +
			"2024-03-02,01:00,Old Weir,2"},
		{"component = 'level'\ncolumns = ['Date', 'Chainage', 'Stage']",
			"Date,Time,Chainage,Stage\n2024-03-01,06:00,2,2.5\n2024-03-01,06:00,4,2.25\n2024-03-02,01:00,4,2"},
		{"component = 'level'\ncolumns = ['Tag, Uhr', 'Ort', 'Pegel']",
			"Tag,Uhr,Ort,Pegel\n2024-03-01,06:00,2,2.5\n2024-03-01,06:00,4,2.25\n2024-03-02,01:00,4,2"},
		{gauges + "component = 'level'\ndate_order = 'dmy'",
			"date;Bridge;Old Weir\n01/03/2024 06:00;2,5;2,25\n02/03/2024 01:00;;2"},
	} {
		equal(t, c.data, mustLoad(t, water+dated+readings+c.keys, c.data).Problem.Readings, want)
	}
}

func TestAReadingMayHaveItsNoiseAndAnUnusedColumnIsNamed(t *testing.T) {
	f := mustLoad(t, water+domain+readings, "t,x,discharge,discharge_sd,remark\n1,2,40,2,good")
	equal(t, "readings", f.Problem.Readings,
		[]system.Reading{{T: 1, X: 2, Component: "discharge", Value: 40, Noise: 2}})
	if notes := strings.Join(f.Notices.Texts(notice.Note), "; "); !strings.Contains(notes, `"remark"`) {
		t.Errorf("the notes are %q", notes)
	}
}

// Each problem has one number that is known.
func TestWhatCanBeStated(t *testing.T) {
	const reach = "[domain]\nt = [0, 2000]\nx = [0, 1000]\n"
	for name, c := range map[string]struct {
		text, data string
		quantity   string
		at         field.Point
		want       float64
	}{
		"rain on a channel": {
			water + "manning = 0.03\nbed = '-x/1000'\nwidth = 10\ninflow = 0.002\n" + reach +
				"[initial]\nkind = 'steady'\n[left]\ndischarge = 5\n[right]\nlevel = 0\n",
			"", "discharge", field.Point{T: 1000, X: 500}, 6,
		},
		"a lake over a step": {
			water + "[law.bed]\nbreaks = [400]\nvalues = [0, 2]\n" + reach + pond +
				"[left]\nkind = 'wall'\n[right]\nkind = 'wall'\n",
			"", "level", field.Point{T: 2000, X: 450}, 3,
		},
		"a rating curve from a table": {
			water + "manning = 0.03\nbed = '1 - x/1000'\n[law.rating]\nof = 'level'\nfile = 'data.csv'\n" + reach +
				"[initial]\nkind = 'steady'\n[left]\nq = 2\n[right]\nq = 'rating'\n",
			"level,rating\n0,0\n1,1\n2,3\n3,6", "level", field.Point{T: 2000, X: 1000}, 1.5,
		},
		// The state that stays has (1 + u) u' constant, so u + u²/2 is linear.
		"a viscosity of the state": {
			"[law]\nflux = '0'\nviscosity = '1 + u'\n[domain]\nt = [0, 1]\nx = [0, 1]\n" +
				"[initial]\nvalue = 0\n[left]\nvalue = 0\n[right]\nvalue = 2\n",
			"", "u", field.Point{T: 1, X: 0.375}, 1,
		},
		"a derived quantity with a constant of a condition": {
			"[law]\nflux = 'u'\nfeed = 3\n[derived]\nload = 'u*x'\n[domain]\nt = [0, 4]\nx = [0, 2]\n" +
				"[initial]\nvalue = 0\n[left]\nformula = '2*feed'\n",
			"", "load", field.Point{T: 4, X: 1.5}, 9,
		},
	} {
		p, settings := mustLoad(t, c.text, c.data).Problem.Problem, godunov.DefaultSettings()
		settings.Cells = 50
		r, err := godunov.SolveSystem(t.Context(), p, settings, []field.Point{c.at})
		if err != nil {
			t.Fatal(name, err)
		}
		p, _ = p.Resolved()
		meter := p.Meter()
		got := meter.ReadAll(match(meter.Names(), c.quantity), r.Values, []field.Point{c.at})[0]
		if !(math.Abs(got/c.want-1) < 0.01) {
			t.Errorf("%s: %s is %g, and should be %g", name, c.quantity, got, c.want)
		}
	}
}
