package table

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackpinn/stackpinn/notice"
)

// readColumn reads the cells as column u of a file with the given separator.
func readColumn(t *testing.T, separator string, options Options, cells ...string) ([]float64, error) {
	row := "0" + separator
	content := "t" + separator + "u\n" + row + `"` + strings.Join(cells, "\"\n"+row+`"`) + "\"\n"
	columns, _, err := ReadFloats(t.Context(), save(t, content), options, "u", "t")
	if err != nil {
		return nil, err
	}
	return columns[0], nil
}

func TestDecimalMarks(t *testing.T) {
	for _, c := range []struct {
		separator, decimal string
		cells              []string
		want               []float64
	}{
		{",", "", []string{"1.500", "14.341"}, []float64{1.5, 14.341}},
		{",", "", []string{"100", "85.125"}, []float64{100, 85.125}},
		{"\t", "", []string{"980", "1.260", "2.5"}, []float64{980, 1.26, 2.5}},
		{"\t", "comma", []string{"980", "1.260"}, []float64{980, 1260}},
		{";", "", []string{"1,500", "2"}, []float64{1.5, 2}},
		{";", "", []string{"1.500", "2.25"}, []float64{1.5, 2.25}},
		{"\t", "", []string{"1,500", "2,25"}, []float64{1.5, 2.25}},
		{";", "", []string{"1.234.567", "1 234,5", "-1.234,5"}, []float64{1234567, 1234.5, -1234.5}},
		{",", "", []string{"1,234,567", "1'234.5"}, []float64{1234567, 1234.5}},
		{";", "comma", []string{"1.500", "2,25"}, []float64{1500, 2.25}},
		{",", "point", []string{"1,500", "2.25"}, []float64{1500, 2.25}},
	} {
		got, err := readColumn(t, c.separator, Options{Decimal: c.decimal}, c.cells...)
		if err != nil || !cmp.Equal(got, c.want) {
			t.Errorf("%v: got %v, %v", c, got, err)
		}
	}
}

func TestAmbiguousNumbersInAnyOrder(t *testing.T) {
	for _, c := range []struct {
		separator string
		cells     []string
		want      string
	}{
		{";", []string{"1.500", "2,25"}, "--decimal point for 1.500 or pass --decimal comma for 1500"},
		{";", []string{"1.500", "2"}, "--decimal point for 1.500 or pass --decimal comma for 1500"},
		{";", []string{"1.500", "2,250"}, "--decimal point for 1.500 or pass --decimal comma for 1500"},
		{",", []string{"1,500", "2.25"}, "--decimal comma for 1.500 or pass --decimal point for 1500"},
		{"\t", []string{"1.260", "980"}, "--decimal point for 1.260 or pass --decimal comma for 1260"},
		{",", []string{"1.000", "500"}, "--decimal point for 1.000 or pass --decimal comma for 1000"},
		{";", []string{"1,260", "980"}, "--decimal comma for 1.260 or pass --decimal point for 1260"},
		{"\t", []string{"1,500", "2"}, "--decimal comma for 1.500 or pass --decimal point for 1500"},
	} {
		for _, line := range []string{"line 2, column 2", "line 3, column 2"} {
			_, err := readColumn(t, c.separator, Options{}, c.cells...)
			wantError(t, err, line, "ambiguous", "decimals or thousands", c.want)
			slices.Reverse(c.cells)
		}
	}
}

func TestNumbersAgainstTheStatedMark(t *testing.T) {
	_, err := readColumn(t, ";", Options{Decimal: "comma"}, "2.25")
	wantError(t, err, `"2.25"`, "decimal comma")
	for _, text := range []string{"1,23,4", "1.2.3", "12 34", "1-2", "e", "1_000"} {
		_, err := readColumn(t, ";", Options{}, text)
		wantError(t, err, text, "not a finite number")
	}
}

func TestAssumedPointIsNamed(t *testing.T) {
	for content, want := range map[string]bool{
		"t\tu\n0\t1.260\n":   true,
		"t|u\n0|1.261\n":     true,
		"t\tu\n0.5\t1.260\n": false,
		"t,u\n0,1.260\n":     false,
	} {
		r, err := Open(t.Context(), save(t, content), Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		for r.Next() {
			r.Float(0)
			r.Float(1)
		}
		if r.Err() != nil || r.Notices().Has(notice.DecimalMarkAssumed) != want {
			t.Errorf("%q: got %v, %v", content, r.Notices(), r.Err())
		}
	}
}
