package reconstruct

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/inspect"
	"github.com/stackpinn/stackpinn/internal/results/report"
)

func (o *roadOutcome) diagramTable() report.Table {
	t := report.Table{Caption: "The fitted diagram", Header: []string{"diagram", "value", "unit"}}
	for _, p := range o.parameters() {
		t.Add(p.name, roundedInFull(p.unit.FromNative(p.value)), p.unit.Name)
	}
	return t
}

// sectionsTable is empty without counts.
func (o *roadOutcome) sectionsTable() report.Table {
	f := o.job.set.Frame
	t := report.Table{
		Caption: "Each station's section. Its capacity is known only where a queue stood in it or discharged into it; elsewhere it is at least the peak flow over 15 minutes.",
		Header:  []string{f.Position.Label("section"), "lanes", f.Speed.Label("free speed"), f.Flow.Label("peak flow"), f.Flow.Label("capacity")},
	}
	for _, s := range o.model.Sections() {
		lanes := command.None
		if s.Lanes > 0 {
			lanes = strconv.Itoa(s.Lanes)
		}
		if o.model.HasDensity() {
			t.Add(fmt.Sprintf("%.6g to %.6g", f.Position.FromNative(s.From), f.Position.FromNative(s.To)), lanes,
				command.Rounded(f.Speed.FromNative(s.FreeSpeed)), roundedInFull(f.Flow.FromNative(s.PeakFlow)), roundedInFull(f.Flow.FromNative(s.Capacity)))
		}
	}
	return t
}

// roundedInFull is like rounded, but writes a flow of 10,000 and more without an exponent.
func roundedInFull(v float64) string {
	if v >= 1000 {
		return fmt.Sprintf("%.0f", v)
	}
	return command.Rounded(v)
}

// scoreSections returns one for the truth and one for the validation, if they exist.
func (o *roadOutcome) scoreSections() []report.Section {
	unit := o.job.set.Frame.Speed
	var sections []report.Section
	if c := o.truth; c != nil {
		sections = append(sections, report.Section{
			Title: "Against the truth", Paragraphs: []string{c.verdict("Against the truth") + c.bandVerdict()},
			Tables: []report.Table{c.table("against the truth", unit)},
		})
	}
	if c := o.leftOut; c != nil {
		sections = append(sections, report.Section{
			Title: "On readings that were left out", Paragraphs: []string{c.verdict("On the readings left out") + c.bandVerdict()},
			Tables: []report.Table{foldsTable(o.folds, unit), c.table("all folds", unit)},
		})
	}
	return sections
}

// An illustrated is a section whose pictures are still to be drawn.
type illustrated struct {
	report.Section
	pictures []command.Picture
}

// roadSections opens with the answers.
func (o *roadOutcome) roadSections() []illustrated {
	section := func(title string, paragraphs []string, pictures []command.Picture, tables ...report.Table) illustrated {
		return illustrated{report.Section{Title: title, Paragraphs: paragraphs, Tables: command.WithRows(tables...)}, pictures}
	}
	return []illustrated{
		section("Bottlenecks", []string{o.bottlenecksText()}, []command.Picture{o.speedPicture()}, o.bottlenecksTable(o.worstBottlenecks()).shown()),
		section("Travel and delay", []string{o.totalsText()}, []command.Picture{o.queuePicture()}, o.daysTable().shown(), o.sectionTotalsTable().shown()),
		section("Travel time", []string{o.tripText()}, o.travelPictures(), o.reliabilityTable(hour).shown()),
		section("The road", nil, o.mapPictures()),
		section("Capacity and the fundamental diagram", nil, []command.Picture{o.diagramPicture()}, o.sectionsTable(), o.diagramTable()),
	}
}

// print gives the gist of the report.
func (o *roadOutcome) print(cmd *cobra.Command) error {
	sections := append([]report.Section{{
		Tables:     []report.Table{inspect.OverviewTable(o.job.set), o.diagramTable(), o.sectionsTable(), o.bottlenecksTable(o.worstBottlenecks()).shown()},
		Paragraphs: []string{o.bottlenecksText(), o.totalsText(), o.tripText()},
	}}, o.scoreSections()...)
	for _, section := range sections {
		if err := command.PrintTables(cmd, section.Tables...); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n\n", strings.Join(section.Paragraphs, "\n"))
	}
	return nil
}

// present prints the gist, and writes every file but the model.
func (o *roadOutcome) present(cmd *cobra.Command) (err error) {
	job := o.job
	if err := o.print(cmd); err != nil {
		return err
	}
	if err := o.saveTables(); err != nil {
		return err
	}
	var sections []report.Section
	for _, s := range o.roadSections() {
		if s.Figures, err = command.SavePictures(job.folder, s.pictures...); err != nil {
			return err
		}
		sections = append(sections, s.Section)
	}
	readings := report.Section{Title: "The readings", Tables: command.WithRows(slices.Insert(inspect.ReadingsTables(job.set), 1, o.detectorsTable().shown())...)}
	summary := o.summary(cmd)
	return command.Finish(cmd, job.folder, report.Report{
		Title:    "Traffic from " + job.name,
		Subtitle: fmt.Sprintf("Estimated from %d readings, in %d windows.", summary.Readings, summary.Windows),
		Sections: slices.Concat(sections, o.scoreSections(), []report.Section{readings}),
	}, summary, job.warnings()...)
}
