package command

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
)

// The names of files that several commands write or read.
const (
	SummaryFile     = output.SummaryFile
	ReportFile      = "report.html"
	FieldCSVFile    = "field.csv"
	FieldNPZFile    = "field.npz"
	ModelFile       = "model.json"
	RoadModelFile   = "road-model.json"
	CalibrationFile = "road-calibration.json"
)

// A Picture is a figure with its file name and its caption in the report.
type Picture struct {
	Name, Caption string
	Figure        figure.Figure
}

// SavePictures writes each picture to its file and returns them for a report.
func SavePictures(folder *output.Folder, pictures ...Picture) ([]report.Figure, error) {
	var figures []report.Figure
	for _, p := range pictures {
		if err := folder.Interrupted(); err != nil {
			return nil, err
		}
		var png bytes.Buffer
		if err := p.Figure.WritePNG(&png); err != nil {
			return nil, err
		}
		if err := folder.WriteBytes(p.Name, png.Bytes()); err != nil {
			return nil, err
		}
		figures = append(figures, report.Figure{PNG: png.Bytes(), Caption: p.Caption})
	}
	return figures, nil
}

// PrintTables prints the tables that have rows on standard output, each followed by an empty line.
func PrintTables(cmd *cobra.Command, tables ...report.Table) error {
	var text bytes.Buffer
	for _, table := range WithRows(tables...) {
		table.WriteText(&text)
		text.WriteByte('\n')
	}
	_, err := text.WriteTo(cmd.OutOrStdout())
	return err
}

// WithRows returns the tables that are not empty.
func WithRows(tables ...report.Table) []report.Table {
	return slices.DeleteFunc(slices.Clone(tables), func(t report.Table) bool { return len(t.Rows) == 0 })
}

// None fills a table's cell that has no value.
const None = "–"

// Percent formats a fraction for a table, with at least two significant digits.
func Percent(fraction float64) string {
	switch {
	case math.IsNaN(fraction):
		return None
	case fraction != 0 && math.Abs(fraction) < 1e-3:
		return fmt.Sprintf("%.2g %%", 100*fraction)
	}
	return fmt.Sprintf("%.2f %%", 100*fraction)
}

// Rounded formats a value for a table, to four significant digits.
func Rounded(v float64) string {
	if math.IsNaN(v) {
		return None
	}
	return fmt.Sprintf("%.4g", v)
}
