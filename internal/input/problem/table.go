package problem

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/stackpinn/stackpinn/internal/input/table"
)

// tableKeys name a table and say how to read it.
var tableKeys = []string{"file", "columns", "decimal", "sheet"}

// allowTableKeys fails on the keys of a table, unless the section's form is a file.
func allowTableKeys(s *section, form string) {
	for _, key := range tableKeys {
		if s.has(key) && form != "file" {
			s.fail(key, "this goes with file; remove it")
		}
	}
}

// A tableSource says where a table is and how to read it.
type tableSource struct {
	path    string
	options table.Options
	columns []string
}

// namedTable returns the table that s names. Its columns have the given names
// unless s has others.
func namedTable(s *section, names ...string) tableSource {
	path := s.text("file")
	if path == "" || strings.ContainsFunc(path, unicode.IsControl) {
		s.fail("file", `%s is not a path; give one like "data/sensors.csv", with / and not \`, table.Quote(path))
	}
	if !filepath.IsAbs(path) {
		// Not Join, which would undo a ".." before a symbolic link is followed.
		folder, _ := filepath.Split(s.doc.path)
		path = folder + filepath.FromSlash(path)
	}
	if s.has("columns") {
		own := s.texts("columns")
		distinct := map[string]bool{}
		for _, name := range own {
			distinct[table.Fold(name)] = true
		}
		if len(own) != len(names) || len(distinct) != len(names) || slices.Contains(own, "") {
			s.fail("columns", "these are not %d different columns; list those that hold %s, in that order", len(names), strings.Join(names, ", "))
		}
		names = own
	}
	s.doc.tablePaths = append(s.doc.tablePaths, path)
	options := s.doc.tables
	options.Decimal = cmp.Or(s.choice("decimal", "point", "comma"), options.Decimal)
	options.Sheet = cmp.Or(s.text("sheet"), options.Sheet)
	return tableSource{path, options, names}
}

// samples reads a table of two columns as sorted, distinct pairs. A condition
// is exact, so unlike a reading, a sample must not be missing.
func (t tableSource) samples(ctx context.Context) ([][2]float64, error) {
	r, err := table.Open(ctx, t.path, t.options, t.columns...)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var columns [2]int
	for i := range columns {
		if columns[i], err = r.Column(t.columns[i]); err != nil {
			return nil, err
		}
	}
	var samples [][2]float64
	for r.Next() {
		if r.Text(columns[0]) == "" && r.Text(columns[1]) == "" {
			continue // Other columns are longer.
		}
		var sample [2]float64
		for i, column := range columns {
			if sample[i], err = r.Float(column); err != nil {
				return nil, err
			}
			if math.IsNaN(sample[i]) {
				return nil, r.Errorf(column, "%s is no value, and a condition needs one; fill it in or delete the row", table.Quote(r.Text(column)))
			}
		}
		samples = append(samples, sample)
	}
	if r.Err() == nil && len(samples) == 0 {
		return nil, fmt.Errorf("%s: a header and no rows; add rows of %s", t.path, table.List(t.columns))
	}
	slices.SortFunc(samples, func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(samples), r.Err()
}
