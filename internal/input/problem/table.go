package problem

import (
	"cmp"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/stackpinn/stackpinn/internal/input/table"
)

// tableKeys name a table and say how to read it.
var tableKeys = []string{"file", "columns", "decimal", "sheet", "scale"}

// allowTableKeys fails on the keys of a table, unless the section's form is a file.
func allowTableKeys(s *section, form string) {
	for _, key := range tableKeys {
		if s.has(key) && form != "file" {
			s.fail(key, "this goes with file; remove it")
		}
	}
}

// A column is the part of a table that holds one quantity.
type column struct {
	role     string // t, x, a component, flux or gradient
	optional bool
	header   string    // empty if the table has no such column
	index    int       // in the table
	values   []float64 // NaN where one is missing
}

// A sheet is the columns that a section takes from a table, in the problem's units.
type sheet struct {
	path    string
	rows    int
	columns []*column
	spare   []string // the headers of the other columns that start with a number
}

// gaps says what a missing value means.
type gaps bool

const (
	gapsAllowed gaps = true
	gapsRefused gaps = false // as in a condition, which is exact
)

// readTable fills the columns from the table that s names. After a fault it returns nil.
func (f *File) readTable(s *section, missing gaps, columns ...*column) *sheet {
	path, names := tablePath(s), columnNames(s, columns)
	options := s.doc.tables
	options.Decimal = cmp.Or(s.choice("decimal", "point", "comma"), options.Decimal)
	options.Sheet = cmp.Or(s.text("sheet"), options.Sheet)
	scales := readScales(s, columns)
	if s.doc.err != nil {
		return nil
	}
	s.doc.tablePaths = append(s.doc.tablePaths, path)
	r, err := table.Open(s.doc.ctx, path, options, names...)
	if err != nil {
		s.check("file", err)
		return nil
	}
	defer r.Close()
	t := &sheet{path: path}
	for i, c := range columns {
		if c.optional && !s.has("columns") && !r.Has(names[i]) {
			continue
		}
		c.index, err = r.Column(names[i])
		if err != nil {
			s.check("file", err)
			return nil
		}
		c.header, c.values = r.Header()[c.index], make([]float64, 0, r.SizeHint())
		t.columns = append(t.columns, c)
	}
	s.check("file", t.fill(r, missing))
	if t.rows == 0 {
		s.fail("file", "%s: a header and no rows; add rows of %s", path, table.List(names))
	}
	if s.doc.err != nil {
		return nil
	}
	s.doc.notices = append(s.doc.notices, r.Notices()...)
	s.check("file", t.convert(scales, f.Problem.Domain))
	if s.doc.err != nil {
		return nil
	}
	return t
}

func tablePath(s *section) string {
	path := s.text("file")
	if path == "" || strings.ContainsFunc(path, unicode.IsControl) {
		s.fail("file", `%s is not a path; give one like "data/sensors.csv", with / and not \`, table.Quote(path))
	}
	if filepath.IsAbs(path) {
		return path
	}
	// Not Join, which would undo a ".." before a symbolic link is followed.
	folder, _ := filepath.Split(s.doc.path)
	return folder + filepath.FromSlash(path)
}

func roles(columns []*column) (names []string) {
	for _, c := range columns {
		names = append(names, c.role)
	}
	return names
}

// columnNames returns the columns' roles, unless s gives other names.
func columnNames(s *section, columns []*column) []string {
	if !s.has("columns") {
		return roles(columns)
	}
	own := s.texts("columns")
	distinct := map[string]bool{}
	for _, name := range own {
		distinct[table.Fold(name)] = true
	}
	if len(own) != len(columns) || len(distinct) != len(columns) || slices.Contains(own, "") {
		s.fail("columns", "these are not %d different columns; list those that hold %s, in that order",
			len(columns), strings.Join(roles(columns), ", "))
	}
	return own
}

var numeral = regexp.MustCompile(`^[-+−]?[\d.,]*\d([eE][-+]?\d+)?$`)

func (t *sheet) fill(r *table.Reader, missing gaps) error {
	// The other columns, until a cell shows what each one holds.
	var unseen []int
	for i, header := range r.Header() {
		if header != "" && !slices.ContainsFunc(t.columns, func(c *column) bool { return c.index == i }) {
			unseen = append(unseen, i)
		}
	}
	filled := func(c *column) bool { return r.Text(c.index) != "" }
	for r.Next() {
		unseen = slices.DeleteFunc(unseen, func(i int) bool {
			if numeral.MatchString(r.Text(i)) {
				t.spare = append(t.spare, r.Header()[i])
			}
			return !r.Missing(i)
		})
		if missing == gapsRefused && !slices.ContainsFunc(t.columns, filled) {
			continue // Other columns are longer.
		}
		for _, c := range t.columns {
			value, err := r.Float(c.index)
			if err != nil {
				return err
			}
			if missing == gapsRefused && math.IsNaN(value) {
				return r.Errorf(c.index, "%s is no value, and a condition needs one; fill it in or delete the row",
					table.Quote(r.Text(c.index)))
			}
			c.values = append(c.values, value)
		}
		t.rows++
	}
	return r.Err()
}
