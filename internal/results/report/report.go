// Package report writes a run's findings as one HTML page that needs no other
// file and no network. Every string is shown as text, never as markup.
package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
)

// A Report is a whole page.
type Report struct {
	Title, Subtitle string
	Warnings        []string // reasons to distrust the results, shown first
	// AnswersFirst moves the warnings down to the notes, and leaves a link to them at the top.
	AnswersFirst bool
	Notes        []string // shown last
	Sections     []Section
	Footer       string
}

// A Section shows its paragraphs, then its tables, then its figures.
type Section struct {
	Title      string
	Paragraphs []string
	Tables     []Table
	Figures    []Figure
}

// A Figure is a picture with its caption, which also describes it to screen readers.
type Figure struct {
	PNG     []byte
	Caption string
}

//go:embed report.html
var source string

var page = template.Must(template.New("report").Funcs(template.FuncMap{
	"dataURL": func(png []byte) template.URL {
		return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))
	},
	"numeric": Table.numeric,
	"shade":   Table.shade,
}).Parse(source))

// WriteHTML writes the page.
func (r Report) WriteHTML(w io.Writer) error {
	return page.Execute(w, r)
}
