package table

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// readAll reads every cell as a number and as a time. Each error must name the file, and no value be infinite.
func readAll(t *testing.T, content string) {
	path := save(t, content)
	check := func(v float64, err error) {
		if err != nil {
			wantError(t, err, path)
		} else if math.IsInf(v, 0) {
			t.Error("read an infinity")
		}
	}
	r, err := Open(t.Context(), path, Options{}, "t", "x", "u")
	if err != nil {
		wantError(t, err, path)
		return
	}
	defer r.Close()
	for r.Next() {
		for column := range r.Header() {
			check(r.Float(column))
			when, err := r.Time(column)
			check(when.Value, err)
		}
	}
	check(0, r.Err())
}

func FuzzReader(f *testing.F) {
	for _, name := range []string{"quotes", "Excel's sep line", "UTF-16 big-endian", "NumPy's savetxt", "title"} {
		f.Add(savedForms[name])
	}
	f.Add("t,x\n03/04/2024 6:30 PM,2024-07-09T06:30:00.5-05:00\n13 Jul 24,06:30\n")
	f.Fuzz(readAll)
}

// FuzzWorkbook changes the XML inside the archive, whose checksums would stop any other change.
func FuzzWorkbook(f *testing.F) {
	const row = `<row r="2"><c r="A2" s="1"><v>45355.25</v></c><c r="B2" t="inlineStr"><is><t>1,5</t></is></c></row>`
	f.Add(row, "<workbookPr/>", `<workbookPr date1904="1"/>`)
	f.Add(row, "</sheetData>", `</sheetData><mergeCells><mergeCell ref="A2:B9"/></mergeCells>`)
	f.Add(row, `<cellXfs>`, `<numFmts><numFmt numFmtId="22" formatCode="[h]:mm;0%"/></numFmts><cellXfs>`)
	f.Add(`<row><c t="s"><v>7</v></c><c s="9" t="b"><v>1</v></c><c r="XFD3" t="e"><v>#N/A</v></c></row>`, "Data", "")
	f.Add(`<row><c s="1"><v>1e308</v></c><c t="d"><v>2024-03-04T06:30:00</v></c></row>`, "Data", "Rows")
	f.Fuzz(func(t *testing.T, rows, old, replacement string) {
		if old != "" {
			readAll(t, zipped(t, rows, old, replacement))
		}
	})
}

func FuzzSUMO(f *testing.F) {
	f.Add(`<interval begin="0.00" end="60.00" id="a" nVehContrib="3" flow="180" speed="-1.00"/></detector>`)
	f.Add(`<inductionLoop id="a" lane="e_0" pos="-1"/><e1Detector id="b" pos="1e999"/></detector>`)
	f.Add(`<interval nVehContrib="1" begin="1:00:00"><interval/>`)
	f.Fuzz(func(t *testing.T, rest string) { readAll(t, "<detector>"+rest) })
}

var anyNumbers = rapid.SliceOfN(rapid.Float64Range(0, 1e12), 1, 8)

func TestAnyNumbersInAWorkbookReadBack(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		want, rows, number := anyNumbers.Draw(rt, "numbers"), "", 1
		for _, v := range want {
			number += rapid.IntRange(1, 3).Draw(rt, "rows to the next")
			rows += fmt.Sprintf(`<row r="%d"><c r="A%[1]d"><v>%v</v></c></row>`, number, v)
		}
		got, _, err := ReadFloats(t.Context(), save(t, zipped(t, rows)), Options{}, "t")
		if err != nil || !cmp.Equal(got[0], want) {
			rt.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestAnyIntervalsOfSUMOReadBack(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		want, text := anyNumbers.Draw(rt, "numbers"), "<detector>"
		for _, v := range want {
			attributes := []string{`id="a&amp;b"`, `nVehContrib='2'`, `speed="-1"`, fmt.Sprintf(`flow="%v"`, v)}
			text += rapid.SampledFrom([]string{"", "\r\n", "<!-- a note -->"}).Draw(rt, "between")
			text += "<interval " + strings.Join(rapid.Permutation(attributes).Draw(rt, "order"), " ") + "/>"
		}
		got, _, err := ReadFloats(t.Context(), save(t, text+"</detector>"), Options{}, "flow")
		if err != nil || !cmp.Equal(got[0], want) {
			rt.Fatalf("got %v, %v", got, err)
		}
	})
}
