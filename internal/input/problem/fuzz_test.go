package problem

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/pinn"
)

// spell writes one problem in a random one of the ways that mean the same.
func spell(random *rand.Rand) (text, data string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	shuffle := func(items ...string) []string {
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		return items
	}
	key := func(name string, values ...string) string {
		return pick(name, strings.ToUpper(name), strings.ReplaceAll(name, "_", "-"), `"`+name+`"`) + pick("=", " = ", "\t=\t") + pick(values...)
	}
	section := func(name string, keys ...string) string {
		return "[" + pick(name, strings.ToUpper(name)) + "]\n" + strings.Join(shuffle(keys...), pick("\n", "\n\n  ", " # remark\n"))
	}
	text = strings.Join(shuffle(
		section("law", key("name", `"greenshields"`, "' Greenshields'"), key("free_speed", "1.5", "15e-1", "'3/2'"), key("jam_density", "1", "1.0"),
			key("fit", "['free_speed', 'jam_density']", "['Jam density', 'free-speed',]")),
		section("domain", key("t", "[0, 2]", "[0.0,\n2]"), key("x", "[0, 5_000]", "[0, 5e3]")),
		section("left", key("value", "0.5", "+0.5")),
		section("readings", key("file", "'data.csv'", `"./data.csv"`)),
		section("train", key("steps", "100", "1e2"), key("optimizer", "'adam'", "'Adam'")),
	), "\n")
	text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	data = "t,x,u\n" + strings.Join(shuffle("0,0,0.25", "1,0,0.5", "1,0,0.75", "1,900,0.5"), "\n")
	if random.IntN(2) == 0 {
		data = strings.NewReplacer(",", ";", ".", ",").Replace(data)
	}
	return pick(text, "\ufeff"+text, utf16), data
}

func TestSpellingMakesNoDifference(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	var want string
	for i := range 40 {
		text, data := spell(random)
		if got := mustLoad(t, text, data).Fingerprint; i == 0 {
			want = got
		} else if got != want {
			t.Fatalf("another problem from %q with %q", text, data)
		}
	}
}

func TestInlineAndDottedSections(t *testing.T) {
	const text = "law = {name = 'greenshields', free_speed = 1.5, jam_density = 1}\ndomain.t = [0, 2]\ndomain.x = [1, 5]\ninitial.value = 0.5"
	equal(t, "problem", mustLoad(t, text, "").scalar(), mustLoad(t, head+initial, "").scalar())
	if _, err := load(t, strings.Replace(text, "[1, 5]", "[5, 1]", 1), "", table.Options{}); !strings.Contains(fmt.Sprint(err), "line 3, [domain] x") {
		t.Errorf("got %v", err)
	}
}

// Any text gives a problem that pinn accepts, or one line that names the file.
func FuzzParse(f *testing.F) {
	for _, m := range mistakes {
		f.Add(m.text)
	}
	f.Add(head + "[left]\nbreaks = [1]\nvalues = [0, 1]\n[initial]\nfile = 'data.csv'\n" + readings + "[train]\nwidths = [4]\nrate = 1")
	f.Add("[law]\nflux = 'a*u^2'\na = 1\nfit = ['a']\n" + domain + "periodic = true\n[initial]\nformula = 'sin(x)'\n" + readings)
	path := filepath.Join(f.TempDir(), "p.toml")
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), "data.csv"), []byte("t,x,u\n0,1,0.5\n1,2,0.25\n"), 0o666); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if namesOutsideFile(text) {
			t.Skip()
		}
		file, err := parse(t.Context(), path, []byte(text), table.Options{})
		if err == nil {
			if err := file.Problem.Problem.Validate(); err != nil {
				t.Fatal(err)
			}
			if err := file.Problem.Validate(); err != nil && len(file.Problem.Initial) > 0 {
				t.Fatal(err)
			}
			_, err = file.Settings(pinn.SharpSystem(file.Problem))
		}
		if err != nil && (!strings.HasPrefix(err.Error(), path+": ") || strings.ContainsAny(err.Error(), "\r\n")) {
			t.Errorf("the message is %q", err)
		}
	})
}

// namesOutsideFile keeps the fuzzer in its own folder.
func namesOutsideFile(text string) bool {
	doc, err := decode("", []byte(text))
	if err != nil {
		return false
	}
	for _, name := range []string{"initial", "left", "right", "readings", "truth"} {
		if path := doc.section(name).text("file"); path != "" && !filepath.IsLocal(path) {
			return true
		}
	}
	return false
}
