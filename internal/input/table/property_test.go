package table

import (
	"encoding/csv"
	"flag"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // the command line, parsed later, may choose another
	flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// However a table is saved, it reads back exactly. Its last row leaves no doubt about the decimal mark.
func TestAnySavedFormReadsBack(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		n := rapid.IntRange(0, 6).Draw(rt, "rows")
		number := rapid.OneOf(rapid.Float64Range(-1e12, 1e12), rapid.Map(rapid.IntRange(-9999, 9999), func(i int) float64 { return float64(i) / 1000 }))
		names := []string{"t", "x", "u", "note"}
		want := make([][]float64, 3)
		for i := range want {
			want[i] = append(rapid.SliceOfN(number, n, n).Draw(rt, names[i]), 0.5)
		}
		var text strings.Builder
		text.WriteString(rapid.SampledFrom([]string{"", "\n", "A title, with a comma\n\n"}).Draw(rt, "title"))
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t|")).Draw(rt, "separator"), rapid.Bool().Draw(rt, "CRLF")
		mark := rapid.SampledFrom([]string{".", ","}).Draw(rt, "mark")
		order := rapid.Permutation([]int{0, 1, 2, 3}).Draw(rt, "order")
		for row := -1; row <= n; row++ {
			var cells []string
			for _, column := range order {
				switch {
				case row < 0:
					cells = append(cells, strings.ToUpper(names[column]))
				case column == 3:
					cells = append(cells, rapid.StringOfN(rapid.SampledFrom([]rune("aé1,;\t\"\n #")), 0, 8, -1).Draw(rt, "note"))
				default:
					cells = append(cells, strings.Replace(strconv.FormatFloat(want[column][row], 'g', -1, 64), ".", mark, 1))
				}
			}
			w.Write(cells)
		}
		w.Flush()
		content := text.String()
		if rapid.Bool().Draw(rt, "UTF-16") {
			content = utf16(content, unicode.LittleEndian)
		}
		got, _, err := ReadFloats(t.Context(), save(t, content), Options{}, names[:3]...)
		if err != nil || !cmp.Equal(got, want) {
			rt.Fatalf("%q: got %v, %v", text.String(), got, err)
		}
	})
}

func TestTimesAgreeWithTheStandardLibrary(t *testing.T) {
	layouts := []string{time.RFC3339, time.RFC1123Z, "2006-01-02 15:04:05 -0700", "Jan 2, 2006 3:04:05 PM -07:00", "20060102T150405Z0700"}
	rapid.Check(t, func(rt *rapid.T) {
		seconds, offset := rapid.Int64Range(0, 4e9).Draw(rt, "seconds"), 900*rapid.IntRange(-48, 56).Draw(rt, "offset")
		text := time.Unix(seconds, 0).In(time.FixedZone("", offset)).Format(rapid.SampledFrom(layouts).Draw(rt, "layout"))
		if got, err := readTimes(t, Options{}, text); err != nil || got[0] != (Time{Zoned, float64(seconds), offset}) {
			rt.Fatalf("%q: got %v, %v", text, got, err)
		}
	})
}

// FuzzReader checks that any file gives finite values or a one-line error that names it.
// FuzzNumber checks numbers against strconv, and that the two decimal marks mirror each other.
func FuzzNumber(f *testing.F) {
	for _, text := range []string{"1.500", "-1,234.5", "1 234,5", "1e-3", "−2"} {
		f.Add(text)
	}
	mirror := strings.NewReplacer(".", ",", ",", ".")
	f.Fuzz(func(t *testing.T, text string) {
		n, ok := parseNumber(text, "point")
		if want, err := strconv.ParseFloat(text, 64); ok && err == nil && n.value != want {
			t.Errorf("%q: got %v, want %v", text, n.value, want)
		}
		if m, mirrorOK := parseNumber(mirror.Replace(text), "comma"); ok != mirrorOK || ok && m.value != n.value {
			t.Errorf("%q: %v, %v with a point and %v, %v with a comma", text, n.value, ok, m.value, mirrorOK)
		}
	})
}
