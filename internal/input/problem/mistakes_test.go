package problem

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/pinn"
)

func inLaw(lines string) string     { return "[law]\n" + lines + "\n" + domain + initial }
func inDomain(lines string) string  { return traffic + "[domain]\n" + lines + "\n" + initial }
func inInitial(lines string) string { return head + "[initial]\n" + lines }
func inTrain(lines string) string   { return head + initial + "[train]\n" + lines }

// Each message starts with the file and the place, and holds the cause.
var mistakes = []struct{ text, data, place, cause string }{
	{"", "", "", "no [law] section"},
	{traffic, "", "", "no [domain] section"},
	{head, "", "", "no readings and no conditions"},
	{head + "[boundary]", "", "line 8, boundary", "the sections are [law], [domain], [initial]"},
	{"steps = 5\n" + head, "", "line 1, steps", "a key above the first section"},
	{"left = 0.2\n" + head, "", "line 1, left", "put [left] on a line of its own"},
	{head + "[[initial]]\nvalue = 0", "", "line 8, initial", "this must be a section"},
	{head + initial + "[Initial]", "", "line 10, Initial", "given twice"},
	{"t,x,u\n0,0,0\n", "", "line 1, column 2", "a problem file is TOML"},
	{inLaw("name = burgers"), "", "line 2, column 8", `name = "text"`},
	{inLaw("name = “burgers”"), "", "line 2, column 8", "straight quotes"},
	{inInitial("value = 0,5"), "", "line 9, column 10", "decimal points"},
	{inInitial("value = 0\nvalue = 1"), "", "line 10, column 1", "keep only one"},
	{inInitial(`file = "data\sensors.csv"`), "", "line 9, column 13", "write paths with /"},
	{inInitial(`file = "data\new.csv"`), "", "line 9, [initial] file", `with / and not \`},

	{inLaw(""), "", "line 1, [law]", `"buckley-leverett" or "burgers"`},
	{inLaw("nmae = 'burgers'"), "", "line 2, [law] nmae", "the keys here are name, flux"},
	{inLaw("name = 'lwr'"), "", "line 2, [law] name", `"burgers", "euler", "greenshields"`},
	{inLaw("name = 'burgers'\nflux = 'u'"), "", "line 3, [law] flux", "conflicts with name"},
	{inLaw("name = 'burgers'\nviscocity = 1"), "", "line 3, [law] viscocity", "the keys here are name, viscosity, fit"},
	{inLaw("name = 'burgers'\n\"a\\nb\" = 1"), "", `line 3, [law] "a\nb"`, "unknown key"},
	{inLaw("name = 'burgers'\nviscosity = -1"), "", "line 3, [law] viscosity", "negative"},
	{inLaw("name = 'burgers'\nviscosity = nan"), "", "line 3, [law] viscosity", "NaN is not a finite number"},
	{inLaw("name = 'burgers'\nfit = ['viscosity']"), "", "line 3, [law] fit", "a first guess above zero"},
	{inLaw("flux = 'u'\npositive = ['a']"), "", "line 3, [law] positive", "no parameters"},
	{inLaw("name = 'burgers'\nsource = 'r*u'"), "", "line 3, [law] source", `unknown name "r"; the names here are u, t, x,`},
	{inLaw("name = 'burgers'\nsource = 'u'\nr = 1"), "", "line 4, [law] r", "not a name in the flux or the source"},
	{inLaw("name = 'burgers'\nsource = true"), "", "line 3, [law] source", "true is not text"},
	{inLaw("flux = 'u'\nsource = 'log(x - 3)'"), "", "line 3, [law] source", "the source is NaN at u = 0.5"},
	{inLaw("flux = 'u*sqrt(x - 3)'"), "", "line 2, [law] flux", "not finite"},
	{head + initial + "[left]\nkind = 'neumann'", "", "line 11, [left] kind", `"open", "wall", "flux", "gradient"`},
	{head + initial + "[left]\nkind = 'wall'\nvalue = 0", "", "line 12, [left] value", "takes no value"},
	{head + initial + "[left]\nkind = 'flux'", "", "line 10, [left]", "no flux is given"},
	{head + initial + "[left]\nkind = 'gradient'\nformula = '1/t'", "", "line 12, [left] formula", "+Inf at t = 0"},
	{inInitial("kind = 'open'"), "", "line 9, [initial] kind", `"open" is not one of the choices`},
	{head + initial + "[truth]", "", "line 10, [truth]", "no answer is given"},
	{head + initial + "[truth]\nformula = 'sqrt(x - 3)'", "", "line 11, [truth] formula", "NaN at t ="},
	{head + initial + "[truth]\nfile = 'data.csv'", "t,x,u\n1,1000,1", "line 11, [truth] file", "outside the domain"},
	{inLaw("name = 'greenshields'\nfree_speed = 1"), "", "line 1, [law]", "jam_density is missing"},
	{inLaw("name = 'greenshields'\nfreespeed = 1"), "", "line 3, [law] freespeed", "name, free_speed, jam_density"},
	{inLaw("name = 'buckley-leverett'\nmobility_ratio = 0"), "", "line 3, [law] mobility_ratio", "above zero"},
	{inLaw("name = 'buckley-leverett'\nmobility_ratio = 'high'"), "", "line 3, [law] mobility_ratio",
		`unknown name "high"`},
	{inLaw("name = 'triangular'\nsmoothing = 1\nfree_speed = 1\nwave_speed = 1\njam_density = 1"), "", "line 3, [law] smoothing", "from 0 to below 1"},
	{traffic + "fit = ['speed']\n" + domain, "", "line 5, [law] fit", `choose from "free_speed", "jam_density"`},
	{traffic + "fit = ['free_speed']\n" + domain + initial, "", "line 5, [law] fit", "no readings to fit to"},
	{inLaw("flux = 2"), "", "line 2, [law] flux", "does not depend on the state"},
	{inLaw("flux = '2u'"), "", "line 2, [law] flux", "character 2"},
	{inLaw("flux = 'a*u'"), "", "line 2, [law] flux", `unknown name "a"`},
	{inLaw("flux = '1'"), "", "line 2, [law] flux", "does not depend on the state"},
	{inLaw("flux = 'u'\nviscocity = 1"), "", "line 3, [law] viscocity", "unknown key, and not a name in the flux"},
	{inLaw("flux = 'u'\nu = 1"), "", "line 3, [law] u", "cannot name a parameter"},
	{inLaw("flux = 'a*u'\na = -1\npositive = ['a']"), "", "line 3, [law] a", "above zero"},
	{inLaw("flux = 'log(u - 1)'"), "", "line 2, [law] flux", "not finite for some u in [0.5, 0.5]"},
	{"[law]\nflux = 'u < 2 ? u : 5 - u'\n" + domain + "[initial]\nformula = 'x'", "", "line 2, [law] flux", "jumps near u = 2"},
	{inLaw("flux = '" + strings.Repeat("u+", 300) + "u'"), "", "line 2, [law] flux", "past the limit of 200"},

	{inDomain("t = [0, 1]"), "", "line 5, [domain]", "x is missing"},
	{inDomain("t = [1, 1]\nx = [0, 1]"), "", "line 6, [domain] t", "empty"},
	{inDomain("t = [0, 1]\nx = [1, 0]"), "", "line 7, [domain] x", "reversed"},
	{inDomain("t = [0, inf]"), "", "line 6, [domain] t", "item 2: +Inf is not a finite number"},
	{inDomain("t = [0,0, 1,5]"), "", "line 6, [domain] t", "give two numbers"},
	{inDomain("t = [0, 1]\nx = [2024-03-01, 2024-03-02]"), "", "line 7, [domain] x",
		"a date or time is not a finite number"},
	{inDomain("t = ['2024-03-01', '2025-01-01']"), "", "line 6, [domain] t", "not a finite number"},
	{head + "periodic = 'yes'", "", "line 8, [domain] periodic", "neither true nor false"},
	{head + "periodic = true\n[right]\nvalue = 0", "", "line 9, [right]", "a periodic domain takes no boundary condition"},

	{inInitial(""), "", "line 8, [initial]", "no state is given"},
	{inInitial("breaks = [2]"), "", "line 9, [initial] breaks", "this goes with values"},
	{inInitial("value = [0, 1]"), "", "line 9, [initial] value", "a list is not a finite number"},
	{inInitial("value = 0\nformula = 'x'"), "", "line 10, [initial] formula", "conflicts with value"},
	{inInitial("value = 0\ndecimal = 'comma'"), "", "line 10, [initial] decimal", "this goes with file"},
	{inInitial("breaks = [2]\nvalues = [0]"), "", "line 10, [initial] values", "one more value than breaks"},
	{inInitial("breaks = [3, 2]\nvalues = [0, 1, 0]"), "", "line 9, [initial] breaks", "rising order"},
	{inInitial("breaks = [2, 3]\nvalues = [0, nan, 0]"), "", "line 10, [initial] values", "item 2: NaN"},
	{inInitial("formula = 'sin(y)'"), "", "line 9, [initial] formula",
		"the names here are x, t, free_speed, jam_density, pi, e"},
	{head + initial + "[left]\nformula = '1/t'", "", "line 11, [left] formula", "+Inf at t = 0"},
	{inInitial("file = 'data.csv'"), "x,u\n2,0\n2,1", "line 9, [initial] file", "both u = 0 and u = 1 at x = 2"},
	{inInitial("file = 'data.csv'"), "x,u\n1000,0\n5000,1", "line 9, [initial] file", "all outside the domain"},
	{inInitial("file = 'data.csv'"), "x,u\n1,0\n2,NaN\n3,1", "line 9, [initial] file", "data.csv: line 3, column 2"},

	{head + "[readings]", "", "line 8, [readings]", "no table is named"},
	{head + "[readings]\nfile = 'absent.csv'", "", "line 9, [readings] file", "absent.csv: "},
	{head + readings + "columns = ['t', 'T', 'u']", "", "line 10, [readings] columns", "3 different columns"},
	{head + readings + "decimal = ','", "", "line 10, [readings] decimal", `"point", "comma"`},
	{head + readings, "t,x,u\n", "line 9, [readings] file", "a header and no rows"},
	{head + readings, "t,x,rho\n1,1,1", "line 9, [readings] file", `no column "u"`},
	{head + readings, "t,x,u\n1,1,1\n1,oops,1", "line 9, [readings] file", "data.csv: line 3, column 2"},
	{head + readings, "t,x,u\n1,1000,1\n2,5000,1", "line 9, [readings] file", "all 2 readings of data.csv are outside the domain"},
	{head + readings, "t,x,u\n1,1,-1", "line 9, [readings] file", "1 of the 1 readings"},
	{head + readings, "t,x,u\n1,1,0\n1,2,40\n1,3,50", "line 9, [readings] file", "2 of the 3 readings of data.csv are far outside [0, 1]"},

	{inTrain("λ = 1"), "", "line 11, column 1", "lambda"},
	{inTrain("epochs = 5"), "", "line 11, [train] epochs", "the keys here are form, "},
	{inTrain("optimizer = 'sgd'"), "", "line 11, [train] optimizer", `choose from "soap", "adam"`},
	{inTrain("steps = 1.5"), "", "line 11, [train] steps", "whole number"},
	{inTrain("seed = -1"), "", "line 11, [train] seed", "whole number"},
	{inTrain("widths = 32"), "", "line 11, [train] widths", "each hidden layer"},
	{inTrain("viscosities = []"), "", "line 11, [train] viscosities", "empty"},
	{inTrain("blocks = 1\npoints = 0"), "", "line 12, [train] points", "give from 1 to"},
	{inTrain("blocks = 1e6"), "", "line 11, [train] blocks", "give from 0 to"},
	{inTrain("widths = [1000000]"), "", "line 11, [train] widths", "give from 1 to"},
	{inTrain("viscosities = [1, 0]\nblocks = 3"), "", "line 12, [train] blocks", "one for each stage"},
}

func TestMistakes(t *testing.T) {
	for _, m := range mistakes {
		f, err := load(t, m.text, m.data, table.Options{})
		if err == nil {
			_, err = f.Settings(pinn.SharpSystem(f.Problem))
		}
		message := fmt.Sprint(err)
		if !strings.HasPrefix(message, strings.TrimSuffix("p.toml: "+m.place, ": ")+": ") ||
			!strings.Contains(message, m.cause) || !strings.Contains(message, "; ") || strings.Contains(message, "\n") {
			t.Errorf("got  %s\nwant p.toml: %s: …%s…; a remedy", message, m.place, m.cause)
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	manyParams := "flux = 'u'"
	for i := range maxParams + 1 {
		manyParams += fmt.Sprintf("\na%d = 1", i)
	}
	_, tooMany := load(t, inLaw(manyParams), "", table.Options{})
	_, tooLong := load(t, head+initial+strings.Repeat("#", maxBytes), "", table.Options{})
	_, wide := load(t, "a = {"+strings.Repeat("b = 1, ", 100_000)+"c = 1}", "", table.Options{})
	_, absent := Load(t.Context(), "absent.toml", table.Options{})
	_, folder := Load(t.Context(), ".", table.Options{})
	for want, err := range map[string]error{
		"p.toml: line 1, [law]: 65 parameters": tooMany, "p.toml: past the limit of 1048576": tooLong,
		"p.toml: past the limit of 5000 keys": wide, "absent.toml: ": absent, ".: ": folder,
	} {
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
