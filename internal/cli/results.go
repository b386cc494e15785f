package cli

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/figure"
	"github.com/stackpinn/stackpinn/internal/output"
	"github.com/stackpinn/stackpinn/internal/report"
)

// The names of files that several commands write or read.
const (
	summaryFile   = "summary.json"
	reportFile    = "report.html"
	fieldCSVFile  = "field.csv"
	fieldNPZFile  = "field.npz"
	modelFile     = "model.json"
	roadModelFile = "road-model.json"
)

// A picture is a figure with its file name and its caption in the report.
type picture struct {
	name, caption string
	figure        figure.Figure
}

// savePictures writes each picture to its file and returns them for a report.
func savePictures(folder *output.Folder, pictures ...picture) ([]report.Figure, error) {
	var figures []report.Figure
	for _, p := range pictures {
		var png bytes.Buffer
		if err := p.figure.WritePNG(&png); err != nil {
			return nil, err
		}
		if err := folder.WriteBytes(p.name, png.Bytes()); err != nil {
			return nil, err
		}
		figures = append(figures, report.Figure{PNG: png.Bytes(), Caption: p.caption})
	}
	return figures, nil
}

// newSummary returns the part of summary.json that all commands share.
func newSummary(cmd *cobra.Command, parameters map[string]float64, resumedFrom int) output.Summary {
	if parameters == nil {
		parameters = map[string]float64{}
	}
	return output.Summary{Command: cmd.Name(), Version: version(), Parameters: parameters, ResumedFromStep: resumedFrom}
}

// finish ends a run. It writes the report, then the summary, whose presence
// marks the results complete. It prints the report's warnings and notes, but
// for those already told, and its path.
func finish(cmd *cobra.Command, folder *output.Folder, page report.Report, summary any, told ...string) error {
	page.Footer = fmt.Sprintf("Made by %s, version %s.", cmd.CommandPath(), version())
	if err := folder.Write(reportFile, page.WriteHTML); err != nil {
		return err
	}
	if err := folder.WriteJSON(summaryFile, summary); err != nil {
		return err
	}
	untold := func(messages []string) []string {
		return slices.DeleteFunc(slices.Clone(messages), func(m string) bool { return slices.Contains(told, m) })
	}
	printWarnings(cmd, untold(page.Warnings))
	printNotes(cmd, untold(page.Notes))
	cmd.PrintErrln("report:", folder.Path(reportFile))
	return nil
}

func printWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", warning)
	}
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		cmd.PrintErrln("note:", note)
	}
}

// printTables prints the tables that have rows on standard output, each followed by an empty line.
func printTables(cmd *cobra.Command, tables ...report.Table) error {
	var text bytes.Buffer
	for _, table := range withRows(tables...) {
		table.WriteText(&text)
		text.WriteByte('\n')
	}
	_, err := text.WriteTo(cmd.OutOrStdout())
	return err
}

// withRows returns the tables that are not empty.
func withRows(tables ...report.Table) []report.Table {
	return slices.DeleteFunc(slices.Clone(tables), func(t report.Table) bool { return len(t.Rows) == 0 })
}

// joined concatenates lists of messages. The result is never nil, which JSON would write as null.
func joined(lists ...[]string) []string { return append([]string{}, slices.Concat(lists...)...) }

// none fills a table's cell that has no value.
const none = "–"

// percent formats a fraction for a table, with at least two significant digits.
func percent(fraction float64) string {
	switch {
	case math.IsNaN(fraction):
		return none
	case fraction != 0 && math.Abs(fraction) < 1e-3:
		return fmt.Sprintf("%.2g %%", 100*fraction)
	}
	return fmt.Sprintf("%.2f %%", 100*fraction)
}

// rounded formats a value for a table, to four significant digits.
func rounded(v float64) string {
	if math.IsNaN(v) {
		return none
	}
	return fmt.Sprintf("%.4g", v)
}
