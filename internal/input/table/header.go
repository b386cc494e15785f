package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stackpinn/stackpinn/internal/input/advice"
)

var errNoHeader = errors.New("no header found; the file is empty or is not a table with a row of column names")

// Header returns the names of the columns. The caller must not change them.
func (r *Reader) Header() []string { return r.header }

func (r *Reader) setHeader(cells []string) {
	r.width = len(cells)
	for _, cell := range cells[:filled(cells)] {
		r.header = append(r.header, strings.TrimSpace(cell))
	}
	if len(r.header) > 0 && r.header[0] == "" && slices.Contains(r.wanted, AnyNames) {
		r.header[0] = "index" // as data frames leave that of their times blank
	}
}

// HeaderFloat returns a column's name as a number, as [Reader.FloatIn] would. Call it before Next.
func (r *Reader) HeaderFloat(column int, unit string) (float64, error) {
	r.cells = r.header
	return r.FloatIn(column, unit)
}

// Has reports whether any column answers to name.
func (r *Reader) Has(name string) bool { return len(find(r.header, name)) > 0 }

// Column returns the index of the named column. Case and spaces do not count,
// and a unit in brackets may be left off: "speed" finds "Speed [km/h]".
func (r *Reader) Column(name string) (int, error) {
	switch found := find(r.header, name); len(found) {
	case 0:
		return -1, advice.Errorf("%s: no column %s%v; the columns are %s",
			r.path, Quote(name), r.book.hiddenHint(), List(r.header))
	case 1:
		return found[0], nil
	default:
		return -1, fmt.Errorf("%s: %s could be column %d (%s) or column %d (%s); rename one", r.path,
			Quote(name), found[0]+1, Quote(r.header[found[0]]), found[1]+1, Quote(r.header[found[1]]))
	}
}

// Columns is Column for a name in which * stands for any text. It returns the
// matching columns in order of name, so that their order in the file does not count.
func (r *Reader) Columns(pattern string) ([]int, error) {
	found := find(r.header, pattern)
	if len(found) == 0 || !strings.Contains(pattern, "*") {
		column, err := r.Column(pattern)
		return []int{column}, err
	}
	slices.SortFunc(found, func(i, j int) int {
		a, b := Fold(r.header[i]), Fold(r.header[j])
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) // lane2 before lane10
	})
	return found, nil
}

// matches reports whether name fits a pattern in which * stands for any text.
func matches(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return name == pattern
	}
	name, ok := strings.CutPrefix(name, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, name, ok = strings.Cut(name, part)
		}
	}
	return ok && strings.HasSuffix(name, parts[len(parts)-1])
}

// List quotes names for a message, leaving off the end of a long list.
func List(names []string) string {
	const most = 40
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}

// find returns the columns that have the name or, failing that, have it before a unit.
func find(header []string, name string) []int {
	var whole, partial []int
	name = Fold(name)
	for i, cell := range header {
		if i == 0 && Fold(cell) != name {
			cell = strings.TrimPrefix(cell, "#") // as NumPy's savetxt writes a header
		}
		if base, _ := SplitUnit(cell); matches(name, Fold(cell)) {
			whole = append(whole, i)
		} else if matches(name, Fold(base)) {
			partial = append(partial, i)
		}
	}
	if whole != nil {
		return whole
	}
	return partial
}

// Fold returns the form in which names are compared: lower case, without spaces.
func Fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(name), ""))
}

// SplitUnit splits a column name such as "speed [km/h]" or "speed (mph)".
// The unit is empty if the name does not end in brackets.
func SplitUnit(name string) (base, unit string) {
	name = strings.TrimSpace(name)
	for _, pair := range []string{"[]", "()"} {
		rest, closed := strings.CutSuffix(name, pair[1:])
		if i := strings.LastIndex(rest, pair[:1]); closed && i > 0 {
			return strings.TrimSpace(rest[:i]), strings.TrimSpace(rest[i+1:])
		}
	}
	return name, ""
}

// A likeness says how much a row looks like the header.
type likeness struct {
	wanted int // names asked for that it has
	words  int // cells that start with a letter
}

// AnyNames, among the wanted names, lets the header be numbers: it is then the first of the longest rows.
const AnyNames = "\x00"

func likenessOf(cells, wanted []string) likeness {
	var l likeness
	for _, name := range wanted {
		if len(find(cells, name)) > 0 {
			l.wanted++
		}
	}
	if slices.Contains(wanted, AnyNames) {
		l.words = filled(cells)
		return l
	}
	for _, cell := range cells {
		if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(cell)); unicode.IsLetter(first) {
			l.words++
		}
	}
	return l
}

func (l likeness) beats(m likeness) bool {
	if l.wanted != m.wanted {
		return l.wanted > m.wanted
	}
	return l.words > m.words
}
