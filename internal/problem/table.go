package problem

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/stackpinn/stackpinn/internal/table"
)

// tableKeys name a table and say how to read it.
var tableKeys = []string{"file", "columns", "decimal", "sheet"}

// numbers are the complete rows of a table, by column.
type numbers struct {
	path    string
	columns [][]float64
	skipped int
}

// readTable reads the table that s names. Its columns have the given names
// unless s has others. It returns nil after an error.
func readTable(s *section, names ...string) *numbers {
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
			s.fail("columns", "list the %d different columns that hold %s, in that order", len(names), strings.Join(names, ", "))
		}
		names = own
	}
	options := s.doc.tables
	options.Decimal = cmp.Or(s.choice("decimal", "point", "comma"), options.Decimal)
	options.Sheet = cmp.Or(s.text("sheet"), options.Sheet)
	if s.doc.err != nil {
		return nil
	}
	columns, skipped, err := table.ReadFloats(path, options, names...)
	if s.check("file", err); err != nil {
		return nil
	}
	if skipped > 0 {
		s.note("file", "skipped %d of the %d rows of %s for a missing value", skipped, skipped+len(columns[0]), path)
	}
	return &numbers{path, columns, skipped}
}
