package table

import (
	"fmt"
	"path/filepath"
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
	got, _, err := ReadFloats(path, Options{}, "t", "x", "u")
	if err != nil || !cmp.Equal(got, cleanColumns) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWorkbookNumbersIgnoreTheDecimalOption(t *testing.T) {
	path := saveWorkbook(t, sheet{"Data", [][]any{{"u"}, {14.341}, {62.7}, {"1,500"}}})
	got, _, err := ReadFloats(path, Options{Decimal: "comma"}, "u")
	if err != nil || !cmp.Equal(got[0], []float64{14.341, 62.7, 1.5}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWorkbookDatesAndPercentages(t *testing.T) {
	const percent, date, hoursMinutes = 9, 14, 20
	r, err := Open(saveWorkbook(t, sheet{"Data", [][]any{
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
	_, _, err := ReadFloats(path, Options{}, "t", "u")
	wantError(t, err, `"Monday", "Tuesday"`, "--sheet")
	_, _, err = ReadFloats(path, Options{Sheet: "Friday"}, "t", "u")
	wantError(t, err, `no sheet "Friday"`, `"Tuesday"`)
	_, _, err = ReadFloats(path, Options{Sheet: "Monday"}, "t", "u")
	wantError(t, err, `sheet "Monday", row 2, column 2 ("u")`)
	if got, _, err := ReadFloats(path, Options{Sheet: "tuesday"}, "t", "u"); err != nil || !cmp.Equal(got, [][]float64{{3}, {4}}) {
		t.Errorf("got %v, %v", got, err)
	}
}
