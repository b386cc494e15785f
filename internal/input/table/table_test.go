package table

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// wantError checks that err is one line that holds each of the parts.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %q; want one line with %q", err, part)
		}
	}
}

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const clean = "t,x,u\n0,1250.5,-0.25\n30,2,0.001\n"

var cleanColumns = [][]float64{{0, 30}, {1250.5, 2}, {-0.25, 0.001}}

var savedForms = map[string]string{
	"clean":                clean,
	"no last line end":     strings.TrimSpace(clean),
	"byte-order mark":      "\ufeff" + clean,
	"UTF-16 little-endian": utf16(strings.ReplaceAll(clean, "\n", "\r\n"), unicode.LittleEndian),
	"UTF-16 big-endian":    utf16(clean, unicode.BigEndian),
	"Latin-1 elsewhere":    "t,x,u,Stra\xdfe\n0,1250.5,-0.25,Br\xfccke\n30,2,0.001,\n",
	"CRLF":                 strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
	"semicolons":           strings.ReplaceAll(clean, ",", ";"),
	"decimal commas":       "t;x;u\n0;1250,5;-0,25\n30;2;0,001\n",
	"Excel's sep line":     "sep=;\nt;x;u\n0;1.250,5;-0,25\n30;2;1,00E-03\n",
	"quoted commas":        "t,x,u\n0,\"1250,5\",\"-0,25\"\n30,2,\"0,001\"\n",
	"tabs":                 "t\tnote\tx\tu\n0\t\t1250.5\t-0.25\n30\ta, b\t2\t0.001\n",
	"tabs, bare quotes":    "t\tn\tx\tu\n0\t\"B ST\t1250.5\t-0.25\n30\tN OF \"C\"\t2\t0.001\n",
	"tabs, quoted lines":   "m\tt\tx\tu\tn\n\"a\nb\"\t0\t1250.5\t-0.25\t\n\t\"30\"\t2\t0.001\t\"c\nd\"\n",
	"bars":                 strings.ReplaceAll(clean, ",", "|"),
	"NumPy's savetxt":      "# t x u\n0e0 1.2505e+03 -2.5e-01\n3e1   2 1e-3\n",
	"commented header":     "# " + clean,
	"quotes":               "\"t\",\"x\",\"u\",n\n\"0\",\"1,250.5\",\"-0.25\",\"a \"\"b\"\"\nc\"\n\"30\",\"2\",\"0.001\",\n",
	"case and spaces":      " T , X,U \n 0 , 1250.5 , -0.25\n30,2,0.001\n",
	"units":                "t [s],x (m),u [-]\n0,1250.5,−0.25\n+30,2,.001\n",
	"column order":         "u,t,x\n-0.25,0,1250.5\n0.001,30,2\n",
	"extra columns":        ",t,note,x,u,\n0,0,ok,1250.5,-0.25,\n1,30,,2,0.001,\n",
	"empty rows":           "\n\nt,x,u\n,,\n0,1250.5,-0.25\n\n  \n30,2,0.001\n,,\n",
	"title":                "Run 4, \"north\" side; t, in s\nExported by,someone,on,Monday\n\n" + clean,
	"comments":             "# made by a script\nt,x,u\n0,1250.5,-0.25\n# a pause\n30,2,0.001\n",
	"files joined":         "\ufefft,x,u\n0,1250.5,-0.25\n\ufefft,x,u\n30,2,0.001\n",
}

func TestSavedFormsReadAlike(t *testing.T) {
	for name, content := range savedForms {
		t.Run(name, func(t *testing.T) {
			got, skipped, err := ReadFloats(t.Context(), save(t, content), Options{}, "t", "x", "u")
			if err != nil || skipped != 0 {
				t.Fatalf("skipped %d, error %v", skipped, err)
			}
			if diff := cmp.Diff(cleanColumns, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestMissingValuesAreCounted(t *testing.T) {
	words := []string{"", " ", "NULL", "NA", "NaN", "n/a", "None", "#N/A", "#DIV/0!", "-"}
	got, skipped, err := ReadFloats(t.Context(), save(t, clean+"1,1,"+strings.Join(words, "\n1,1,")+"\n"), Options{}, "t", "x", "u")
	if err != nil || skipped != len(words) || !cmp.Equal(got, cleanColumns) {
		t.Errorf("got %v, skipped %d, error %v", got, skipped, err)
	}
}

func TestBadTablesAreNamed(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		want    []string
	}{
		"empty":           {"", []string{"no header"}},
		"no header":       {"1,2,3\n4,5,6\n", []string{"no header"}},
		"header only":     {"t,x,u\n", []string{"a header and no rows"}},
		"no complete row": {"t,x,u\n1,2,\n", []string{"none of the 1 rows"}},
		"unknown column":  {"t,x,speed\n1,2,3\n", []string{`no column "u"`, `"t", "x", "speed"`}},
		"column twice":    {"t,x,u,U\n1,2,3,4\n", []string{"column 3", "column 4", "rename"}},
		"word":            {"title\n\n" + clean + "1,two,3\n", []string{`line 6, column 2 ("x")`, `"two"`}},
		"infinity":        {clean + "1,2,inf\n", []string{"line 4, column 3", "finite"}},
		"overflow":        {clean + "1,2,1e999\n", []string{"line 4, column 3", "finite"}},
		"hexadecimal":     {clean + "1,2,0x10\n", []string{"line 4, column 3"}},
		"cut off":         {clean + "1,2", []string{"line 4, column 3", "2 of 3 fields"}},
		"unquoted comma":  {clean + "1,2,3,5\n", []string{"line 4, column 4", "quotes"}},
		"open quote":      {clean + "1,\"2,3\n4,5,6\n", []string{"line 4, column 2", "quote"}},
		"after two lines": {"t,x,u,n\n1,2,3,\"a\nb\"\n1,?,3,c\n", []string{"line 4, column 2"}},
		"CR lines":        {"t,x,u\r1,2,3\r1,?,3\r", []string{"line 3, column 2"}},
		"binary":          {"\x7fELF\x00\x00", []string{"not UTF-8 text"}},
		"old workbook":    {"\xd0\xcf\x11\xe0\xa1\xb1", []string{"xls", "save it"}},
		"cut-off xlsx":    {"PK\x03\x04abc", []string{"not a readable xlsx"}},
		"row too long":    {clean + "1,\"" + strings.Repeat("2", maxRowBytes+8192), []string{"line 4", "limit"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := ReadFloats(t.Context(), save(t, c.content), Options{}, "t", "x", "u")
			wantError(t, err, append(c.want, "table.csv: ")...)
		})
	}
}

func TestBadPathsAndOptions(t *testing.T) {
	_, err := Open(t.Context(), filepath.Join(t.TempDir(), "gone.csv"), Options{})
	wantError(t, err, "gone.csv", "check the path")
	_, err = Open(t.Context(), t.TempDir(), Options{})
	wantError(t, err, "folder")
	_, err = Open(t.Context(), save(t, clean), Options{Decimal: "dot"})
	wantError(t, err, "--decimal", "point or comma")
	_, err = Open(t.Context(), save(t, clean), Options{DateOrder: "us"})
	wantError(t, err, "--date-order", "dmy, mdy or ymd")
}

func TestTooManyLinesAreRefusedAtOpen(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 30 MB")
	}
	_, err := Open(t.Context(), save(t, clean+string(bytes.Repeat([]byte{'\n'}, MaxRows))), Options{})
	wantError(t, err, "30000000 lines", "limit")
}

func TestColumnsByPattern(t *testing.T) {
	r, err := Open(t.Context(), save(t, "Lane10 Speed [mph],lane1_vol,Lane2 Speed [mph],speed\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for pattern, want := range map[string][]int{"lane*speed": {2, 0}, "l*1*": {1, 0}, "speed": {3}} {
		if got, err := r.Columns(pattern); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", pattern, got, err, want)
		}
	}
	_, err = r.Columns("lane*occ")
	wantError(t, err, `no column "lane*occ"`, `"lane1_vol"`)
}

func TestAccentsSurviveEitherEncoding(t *testing.T) {
	for _, content := range []string{"t,Straße\n0,Brücke – Süd\n", "t,Stra\xdfe\n0,Br\xfccke \x96 S\xfcd\n"} {
		got, err := readTexts(save(t, content), Options{}, "Straße")
		if want := "Brücke – Süd"; err != nil || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestXMLThatWouldFillTheMemoryIsRefused(t *testing.T) {
	nested := strings.Repeat("<a>", 200)
	for _, content := range []string{"<detector>" + nested, zipped(t, nested)} {
		_, _, err := ReadFloats(t.Context(), save(t, content), Options{}, "t")
		wantError(t, err, "100 elements deep", "limit")
	}
	if !testing.Short() {
		huge := zipped(t, "<row><c><v>"+strings.Repeat("1", 33<<20)+"</v></c></row>")
		_, _, err := ReadFloats(t.Context(), save(t, huge), Options{}, "t")
		wantError(t, err, "a cell", "limit")
	}
}
