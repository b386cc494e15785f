package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTextStaysText(t *testing.T) {
	const text = `<b>"A&B"</b>`
	texts := []string{text}
	var page strings.Builder
	err := Report{Title: text, Subtitle: text, Warnings: texts, Notes: texts, Footer: text, Sections: []Section{{
		Title: text, Paragraphs: texts,
		Tables:  []Table{{Caption: text, Header: texts, Rows: [][]string{texts}}},
		Figures: []Figure{{PNG: []byte("png"), Caption: text}},
	}}}.WriteHTML(&page)
	if err != nil {
		t.Fatal(err)
	}
	// Eleven fields, with the title and the figure's caption shown twice.
	if n := strings.Count(page.String(), "&lt;b&gt;&#34;A&amp;B&#34;&lt;/b&gt;"); n != 13 || strings.Contains(page.String(), "<b>") {
		t.Errorf("the text appears escaped %d times, want 13, in:\n%s", n, &page)
	}
	if !strings.Contains(page.String(), `src="data:image/png;base64,cG5n"`) {
		t.Errorf("the figure is not embedded in:\n%s", &page)
	}
}

func TestWriteTextAlignsNumbersRight(t *testing.T) {
	table := Table{Header: []string{"stage", "α", "error"}}
	table.Add("constant", "–", "24.00 %")
	table.Add("1", "-0.25", "3.10 %")
	var text strings.Builder
	if err := table.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	want := "" +
		"stage         α    error\n" +
		"constant      –  24.00 %\n" +
		"1         -0.25   3.10 %\n"
	if diff := cmp.Diff(want, text.String()); diff != "" {
		t.Error(diff)
	}
}
