package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// pointTable is a table with a column for each coordinate of a domain.
type pointTable struct {
	rows   [][]string // the header first
	points []field.Point
}

func readPoints(path string, d pde.Domain) (*pointTable, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff"))).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	t := &pointTable{rows, make([]field.Point, len(rows)-1)}
	for c, axis := range []pde.Axis{d.T, d.X, d.Y, d.Z} {
		if axis == (pde.Axis{}) {
			continue
		}
		name := "txyz"[c : c+1]
		column := slices.IndexFunc(rows[0], func(h string) bool {
			return strings.EqualFold(strings.TrimSpace(h), name)
		})
		if column < 0 {
			return nil, fmt.Errorf("%s has no column %s among %q; separate them by commas", path, name, rows[0])
		}
		for i, row := range rows[1:] {
			p := &t.points[i]
			coordinate := []*float64{&p.T, &p.X, &p.Y, &p.Z}[c]
			if *coordinate, err = strconv.ParseFloat(strings.TrimSpace(row[column]), 64); err != nil {
				return nil, fmt.Errorf("%s, row %d: %w", path, i+1, err)
			}
		}
	}
	return t, nil
}

// write prints the table with a further column for each output.
func (t *pointTable) write(w io.Writer, solution *pde.Solution, outputs []string) error {
	for k, name := range outputs {
		values, err := solution.Predict(k, t.points...)
		if err != nil {
			return err
		}
		if slices.Contains(t.rows[0], name) {
			name += "_predicted"
		}
		t.rows[0] = append(t.rows[0], name)
		for i, value := range values {
			t.rows[i+1] = append(t.rows[i+1], strconv.FormatFloat(value, 'g', -1, 64))
		}
	}
	return csv.NewWriter(w).WriteAll(t.rows)
}
