package table

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

type sheet struct {
	name string
	rows [][]any
}

// formatted is a number under one of Excel's built-in formats.
type formatted struct {
	value  float64
	format int
}

func saveWorkbook(t *testing.T, sheets ...sheet) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file := excelize.NewFile() // its first sheet stays empty
	defer file.Close()
	for _, s := range sheets {
		_, err := file.NewSheet(s.name)
		must(err)
		for i, row := range s.rows {
			for j, value := range row {
				cell := fmt.Sprintf("%c%d", 'A'+j, i+1)
				if f, ok := value.(formatted); ok {
					style, err := file.NewStyle(&excelize.Style{NumFmt: f.format})
					must(err)
					must(file.SetCellStyle(s.name, cell, cell, style))
					value = f.value
				}
				must(file.SetCellValue(s.name, cell, value))
			}
		}
	}
	path := filepath.Join(t.TempDir(), "book.xlsx")
	must(file.SaveAs(path))
	return path
}

func TestWorkbookReadsAsText(t *testing.T) {
	const whole, thousands = 1, 3
	path := saveWorkbook(t,
		sheet{"About", [][]any{{"A report", "made", "by", "someone"}}},
		sheet{"Data", [][]any{{"Title"}, {}, {"T", "x", "u", "note"}, {0, formatted{1250.5, thousands}, "-0,25"}, {}, {"30", 2, formatted{0.001, whole}}}})
	got, _, err := ReadFloats(t.Context(), path, Options{}, "t", "x", "u")
	if err != nil || !cmp.Equal(got, cleanColumns) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWorkbookNumbersIgnoreTheDecimalOption(t *testing.T) {
	path := saveWorkbook(t, sheet{"Data", [][]any{{"u"}, {14.341}, {62.7}, {"1,500"}}})
	got, _, err := ReadFloats(t.Context(), path, Options{Decimal: "comma"}, "u")
	if err != nil || !cmp.Equal(got[0], []float64{14.341, 62.7, 1.5}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWorkbookDatesAndPercentages(t *testing.T) {
	const percent, date, hoursMinutes = 9, 14, 20
	r, err := Open(t.Context(), saveWorkbook(t, sheet{"Data", [][]any{
		{"stamp", "date", "clock", "share"},
		{time.Date(2024, 3, 4, 6, 30, 15, 0, time.UTC), formatted{45355, date}, formatted{23415.0 / 86400, hoursMinutes}, formatted{0.125, percent}},
	}}), Options{})
	if err != nil || !r.Next() {
		t.Fatal(err)
	}
	defer r.Close()
	for _, columns := range [][]int{{0}, {1, 2}} {
		if got, err := r.Time(columns...); err != nil || got != (Time{Local, unix(2024, 3, 4, 6, 30, 15), 0}) {
			t.Errorf("columns %v: got %v, %v", columns, got, err)
		}
	}
	if got, err := r.FloatIn(3, "%"); err != nil || got != 12.5 {
		t.Errorf("got %v %%, %v", got, err)
	}
}

func TestWorkbookSheets(t *testing.T) {
	path := saveWorkbook(t, sheet{"Monday", [][]any{{"t", "u"}, {1, "fast"}}}, sheet{"Tuesday", [][]any{{"t", "u"}, {3, 4}}})
	_, _, err := ReadFloats(t.Context(), path, Options{}, "t", "u")
	wantError(t, err, `"Monday", "Tuesday"`, "--sheet")
	_, _, err = ReadFloats(t.Context(), path, Options{Sheet: "Friday"}, "t", "u")
	wantError(t, err, `no sheet "Friday"`, `"Tuesday"`)
	_, _, err = ReadFloats(t.Context(), path, Options{Sheet: "Monday"}, "t", "u")
	wantError(t, err, `sheet "Monday", row 2, column 2 ("u")`)
	if got, _, err := ReadFloats(t.Context(), path, Options{Sheet: "tuesday"}, "t", "u"); err != nil || !cmp.Equal(got, [][]float64{{3}, {4}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// zipped returns a workbook of one sheet, whose parts are written by hand.
// Style 1 is a date. Each edit replaces a text in whichever part has it.
func zipped(t *testing.T, rows string, edits ...string) string {
	t.Helper()
	const links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for _, part := range [][2]string{
		{"_rels/.rels", `<Relationships><Relationship Id="a" Type="` + links + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns:r="` + links + `"><workbookPr/><sheets><sheet name="Data" sheetId="1" r:id="a"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Type="` + links + `/worksheet" Target="/xl/data.xml"/>` +
			`<Relationship Id="b" Type="` + links + `/styles" Target="styles.xml"/>` +
			`<Relationship Id="c" Type="` + links + `/sharedStrings" Target="sharedStrings.xml"/></Relationships>`},
		{"xl/styles.xml", `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>`},
		{"xl/SharedStrings.xml", `<sst><si><t>t</t></si><si><r><t>u</t></r><r><t>_x000D_[m]</t></r><rPh><t>you</t></rPh></si></sst>`},
		{"xl/data.xml", `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>` + rows + `</sheetData></worksheet>`},
	} {
		file, err := w.Create(part[0])
		if err != nil {
			t.Fatal(err)
		}
		strings.NewReplacer(edits...).WriteString(file, part[1])
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

// readTexts returns the rows of a table with bars between their cells.
func readTexts(path string, options Options, wanted ...string) ([]string, error) {
	r, err := Open(context.Background(), path, options, wanted...)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	rows := []string{strings.Join(r.Header(), "|")}
	for r.Next() {
		rows = append(rows, strings.Join(r.cells, "|"))
	}
	return rows, r.Err()
}

func wantTexts(t *testing.T, path string, options Options, want ...string) {
	t.Helper()
	if got, err := readTexts(path, options, "t", "u"); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestWorkbookCellTypes(t *testing.T) {
	const rows = `<row r="3"><c t="d" s="1"><v>2024-07-09T06:30:00Z</v></c><c t="b"><v>1</v></c><c r="D3" t="e"><v>#N/A</v></c></row>` +
		`<row><c s="1"><f>NOW()</f><v>44020.25</v></c><c t="str" s="1"><v>7</v></c><c t="inlineStr" s="1"><is><t>8</t></is></c><c s="1"/></row>`
	wantTexts(t, save(t, zipped(t, rows)), Options{}, "t|u\r[m]", "2024-07-09T06:30:00Z|TRUE||#N/A", "2020-07-08T06:00:00|7|8")
}

func TestWorkbookEpoch(t *testing.T) {
	for properties, want := range map[string]float64{
		`<workbookPr/>`:                  unix(2020, 7, 8, 6, 0, 0),
		`<workbookPr date1904="false"/>`: unix(2020, 7, 8, 6, 0, 0),
		`<workbookPr date1904="1"/>`:     unix(2024, 7, 9, 6, 0, 0),
	} {
		r, err := Open(t.Context(), save(t, zipped(t, `<row><c s="1"><v>44020.25</v></c><c><v>44020.25</v></c></row>`, `<workbookPr/>`, properties)), Options{})
		if err != nil || !r.Next() {
			t.Fatal(err)
		}
		defer r.Close()
		const unixEpoch = 25569
		date, _ := r.Time(0)
		number, _ := r.Time(1)
		if fromNumber := (number.Value + r.EpochShift() - unixEpoch) * day; date.Value != want || fromNumber != want {
			t.Errorf("%s: the date is %v and the day number %v; want %v", properties, date.Value, fromNumber, want)
		}
	}
}

func TestWorkbookBuiltInFormats(t *testing.T) {
	for want, ids := range map[string][]int{
		"0.25":         {0, 1, 4, 11, 12, 37, 44, 48, 49, 59},
		"25%":          {9, 10, 67},
		"06:00:00.000": {14, 18, 20, 22, 32, 45, 46, 47, 55, 76},
	} {
		for _, id := range ids {
			book := zipped(t, `<row><c s="1"><v>0.25</v></c></row>`, `"22"`, fmt.Sprintf(`"%d"`, id))
			wantTexts(t, save(t, book), Options{}, "t|u\r[m]", want)
		}
	}
}

func TestWorkbookTextIsAsDoubtfulAsInATextFile(t *testing.T) {
	path := saveWorkbook(t, sheet{"Data", [][]any{{"u"}, {"980"}, {"1.260"}, {1.261}}})
	_, _, err := ReadFloats(t.Context(), path, Options{}, "u")
	wantError(t, err, "row 3", "ambiguous")
	if got, _, err := ReadFloats(t.Context(), path, Options{Decimal: "comma"}, "u"); err != nil || !cmp.Equal(got[0], []float64{980, 1260, 1.261}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// edit changes a saved workbook.
func edit(t *testing.T, path string, change func(*excelize.File) error) {
	t.Helper()
	file, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(change(file), file.Save(), file.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestMergedCells(t *testing.T) {
	path := saveWorkbook(t, sheet{"Data", [][]any{
		{"A title"}, {"t", "u", "v", "road"}, {nil, 0}, {10, 1, 2, "I-5"}, {nil, 3, 4}, {}, {nil, 5}, {nil, 6, 7}, {20, 8, 9},
	}})
	edit(t, path, func(f *excelize.File) (err error) {
		for _, cells := range [][2]string{{"A1", "D1"}, {"A2", "A3"}, {"A4", "A7"}, {"B7", "C7"}, {"D4", "E9"}} {
			err = errors.Join(err, f.MergeCell("Data", cells[0], cells[1]))
		}
		return err
	})
	wantTexts(t, path, Options{}, "t|u|v|road", "|0", "10|1|2|I-5", "10|3|4|I-5", "10|5||I-5", "|6|7|I-5", "20|8|9|I-5")
}

func TestHiddenSheets(t *testing.T) {
	beside := func(visible ...[]any) string {
		path := saveWorkbook(t, sheet{"Old", [][]any{{"t", "u"}, {1, 2}}}, sheet{"New", visible})
		edit(t, path, func(f *excelize.File) error { return f.SetSheetVisible("Old", false) })
		return path
	}
	both := beside([]any{"t", "u"}, []any{3, 4})
	wantTexts(t, both, Options{}, "t|u", "3|4")
	wantTexts(t, both, Options{Sheet: "old"}, "t|u", "1|2")
	wantTexts(t, beside([]any{"A cover page"}), Options{}, "t|u", "1|2")
	for _, header := range [][]any{{"Zeit", "u"}, {"Zeit", "Wert"}} {
		_, _, err := ReadFloats(t.Context(), beside(header, []any{3, 4}), Options{}, "t", "u")
		wantError(t, err, `no column "t" in the sheet "New"`, `hidden sheet with --sheet to read it: "Old"`)
	}
}

func TestBrokenXMLIsAnError(t *testing.T) {
	rows := strings.Repeat(`<row><c><v>1</v></c><c><v>2</v></c></row>`, 2*maxTitle) + `<row><c s="1"><v>3</v></c><c><v>4</v></c></row>`
	if got, err := readTexts(save(t, zipped(t, rows)), Options{}); err != nil || len(got) != 2*maxTitle+2 {
		t.Fatalf("intact: %d rows, %v", len(got), err)
	}
	for name, change := range map[string][2]string{
		"bare ampersand":     {"<v>3", "<v>&3"},
		"cut after a row":    {"</sheetData></worksheet>", ""},
		"cut after the data": {"</worksheet>", ""},
		"crossed tags":       {"<v>4</v></c>", "<v>4</c></v>"},
		"not a worksheet":    {"worksheet>", "other>"},
		"bad address":        {`<c s="1">`, `<c r="7">`},
		"bad style":          {`s="1"`, `s="x"`},
		"absent style":       {`s="1"`, `s="2"`},
		"absent string":      {"<c><v>4", `<c t="s"><v>4`},
		"row out of order":   {`<row><c s="1">`, `<row r="1"><c s="1">`},
		"bad merge":          {"</sheetData>", `</sheetData><mergeCells><mergeCell ref="A2:"/><mergeCell ref="?"/></mergeCells>`},
		"cut strings":        {"</sst>", ""},
		"cut styles":         {"</styleSheet>", ""},
		"cut workbook":       {"</workbook>", ""},
		"cut links":          {"</Relationships>", ""},
		"absent sheet":       {"/xl/data.xml", "/xl/gone.xml"},
		"absent link":        {`r:id="a"`, `r:id="z"`},
		"absent styles":      {`"styles.xml"`, `"gone.xml"`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readTexts(save(t, zipped(t, rows, change[:]...)), Options{})
			wantError(t, err, "table.csv: not a readable xlsx workbook")
		})
	}
}

// flipBits checks that a workbook with one bit changed, in every step-th byte,
// is refused or reads as before.
func flipBits(t *testing.T, book []byte, step int, wanted ...string) {
	path := save(t, string(book))
	want, err := readTexts(path, Options{}, wanted...)
	if err != nil {
		t.Fatal(err)
	}
	flips, refused := 0, 0
	for i := 4; i < len(book); i += step { // the first four bytes say that it is a workbook
		flipped := slices.Clone(book)
		flipped[i] ^= 1 << (flips % 8)
		if err := os.WriteFile(path, flipped, 0o600); err != nil {
			t.Fatal(err)
		}
		flips++
		if got, err := readTexts(path, Options{}, wanted...); err != nil {
			refused++
			wantError(t, err, path, "workbook")
		} else if !slices.Equal(got, want) {
			t.Fatalf("byte %d: %d rows that differ from the %d saved", i, len(got), len(want))
		}
	}
	t.Logf("%d of %d flips were refused, and the others changed nothing", refused, flips)
}

func TestFlippedBitsNeverChangeATable(t *testing.T) {
	var rows strings.Builder
	for i := range 20 {
		fmt.Fprintf(&rows, `<row><c s="1"><v>%d</v></c><c><v>%d</v></c></row>`, 45000+i, i*i)
	}
	flipBits(t, []byte(zipped(t, rows.String())), 3, "t", "u")
}

func TestFlippedBitsNeverChangeARealExport(t *testing.T) {
	book, err := os.ReadFile(filepath.Join(os.Getenv("STACKPINN_DATA"), "exports", "pems-i405-speed.xlsx"))
	if err != nil || testing.Short() {
		t.Skip("needs the public data and a few seconds")
	}
	flipBits(t, book, 1009, "Time", "AggSpeed")
}

func TestCutWorkbookIsAnError(t *testing.T) {
	book := zipped(t, `<row><c><v>1</v></c><c><v>2</v></c></row>`)
	for n := 4; n < len(book); n += 37 {
		_, err := readTexts(save(t, book[:n]), Options{})
		wantError(t, err, "not a readable xlsx workbook")
	}
}

func TestPartsWithoutLinksAreFound(t *testing.T) {
	book := zipped(t, `<row><c s="1"><v>0.25</v></c></row>`, `/styles"`, `/other"`, `/sharedStrings"`, `/other"`)
	wantTexts(t, save(t, book), Options{}, "t|u\r[m]", "06:00:00.000")
}
