package problem

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/stackpinn/stackpinn/internal/input/table"
)

// tableKeys name a table and say how to read it.
var tableKeys = []string{"file", "columns", "decimal", "sheet", "scale", "date_order"}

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
	role     string   // t, x, gauge, a quantity, a function, flux or gradient
	name     string   // its header, if that is not its role
	aliases  []string // other headers that it may have
	optional bool
	unlisted bool               // whether the key columns leaves it out
	places   map[string]float64 // for a column of names, what each stands for

	header  string    // empty if the table has no such column
	indices []int     // in the table; a time may have two
	values  []float64 // NaN where one is missing
}

func (c *column) label() string { return cmp.Or(c.name, c.role) }

// A sheet is the columns that a section takes from a table, in the problem's units.
type sheet struct {
	path    string
	rows    int
	columns []*column
	lines   []int32 // of each row
	header  []string
	unused  []string // the headers of the other columns
	spare   []string // those of them that start with a number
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
	renamed := s.has("columns")
	options := s.doc.tables
	options.Decimal = cmp.Or(s.choice("decimal", "point", "comma"), options.Decimal)
	options.Sheet = cmp.Or(s.text("sheet"), options.Sheet)
	options.DateOrder = cmp.Or(s.choice("date_order", "dmy", "mdy", "ymd"), options.DateOrder)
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
	t := &sheet{path: path, header: slices.Clone(r.Header())}
	for i, c := range columns {
		name := names[i]
		if k := slices.IndexFunc(c.aliases, r.Has); k >= 0 && !renamed && !r.Has(name) {
			name = c.aliases[k]
		}
		if c.optional && (!renamed || c.unlisted) && !r.Has(name) {
			continue
		}
		if c.indices, err = c.locate(r, name, renamed, f.Calendar()); err != nil {
			s.check("file", err)
			return nil
		}
		c.header, c.values = r.Header()[c.indices[0]], make([]float64, 0, r.SizeHint())
		t.columns = append(t.columns, c)
	}
	s.check("file", t.fill(r, missing, f.Calendar()))
	if t.rows == 0 {
		s.fail("file", "%s: a header and no rows; add rows of %s", path, table.List(roles(t.columns)))
	}
	if s.doc.err != nil {
		return nil
	}
	s.doc.notices = append(s.doc.notices, r.Notices()...)
	s.check("file", t.convert(scales, f.Problem.Domain, f.Calendar().dated()))
	if s.doc.err != nil {
		return nil
	}
	return t
}

// locate returns the indices of a column of the given name. A time has two if its date and its clock are apart.
func (c *column) locate(r *table.Reader, name string, renamed bool, calendar Calendar) (indices []int, err error) {
	index, err := r.Column(name)
	indices = []int{index}
	isPart := slices.Contains([]string{"date", "time"}, table.Fold(name)) && r.Has("date") && r.Has("time")
	switch {
	case c.role != "t":
	case !renamed:
		indices, err = TimeColumns(r)
	case isPart && calendar.dated():
		indices, err = joinedColumns(r, "date", "time")
	case err != nil && strings.Contains(name, ","):
		date, clock, _ := strings.Cut(name, ",")
		indices, err = joinedColumns(r, date, clock)
	}
	if err != nil && !renamed {
		err = fmt.Errorf("%w; the key columns can list your own headers", err)
	}
	return indices, err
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
		if !slices.Contains(names, c.role) {
			names = append(names, c.role)
		}
	}
	return names
}

// columnNames returns the columns' labels, unless s gives other names.
func columnNames(s *section, columns []*column) (names []string) {
	own, listed := s.texts("columns"), slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		return c.unlisted
	})
	distinct := map[string]bool{}
	for _, name := range own {
		distinct[table.Fold(name)] = true
	}
	if s.has("columns") && (len(own) != len(listed) || len(distinct) != len(listed) || slices.Contains(own, "")) {
		s.fail("columns", "these are not %d different columns; list those that hold %s, in that order",
			len(listed), strings.Join(roles(listed), ", "))
	}
	for _, c := range columns {
		name := c.label()
		if !c.unlisted && len(own) > 0 {
			name, own = own[0], own[1:]
		}
		names = append(names, name)
	}
	return names
}

var numeral = regexp.MustCompile(`^[-+−]?[\d.,]*\d([eE][-+]?\d+)?$`)

func (t *sheet) fill(r *table.Reader, missing gaps, calendar Calendar) error {
	// The other columns, until a cell shows what each one holds.
	var unseen []int
	for i, header := range r.Header() {
		if header != "" && !slices.ContainsFunc(t.columns,
			func(c *column) bool { return slices.Contains(c.indices, i) }) {
			unseen, t.unused = append(unseen, i), append(t.unused, header)
		}
	}
	filled := func(c *column) bool { return r.Text(c.indices[0]) != "" }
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
			value, err := c.read(r, calendar)
			if err != nil {
				return err
			}
			if missing == gapsRefused && math.IsNaN(value) {
				return r.Errorf(c.indices[0], "%s is no value, and a condition needs one; fill it in or delete the row",
					table.Quote(r.Text(c.indices[0])))
			}
			c.values = append(c.values, value)
		}
		t.rows, t.lines = t.rows+1, append(t.lines, int32(r.Line()))
	}
	return r.Err()
}

// read returns the column's value in the current row.
func (c *column) read(r *table.Reader, calendar Calendar) (float64, error) {
	index := c.indices[0]
	switch {
	case c.role == "t":
		return calendar.Read(r, c.indices, false)
	case c.places == nil:
		return r.Float(index)
	case r.Text(index) == "":
		return math.NaN(), nil
	}
	x, ok := c.places[table.Fold(r.Text(index))]
	if !ok {
		return 0, r.Errorf(index, "%s is not among the gauges; give its position there", table.Quote(r.Text(index)))
	}
	return x, nil
}
