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
		Caption: "Each station's section. Its capacity is known only where a queue stood in it or " +
			"discharged into it; elsewhere it is at least the peak flow over 15 minutes.",
		Header: []string{
			f.Position.Label("section"), "lanes", f.Speed.Label("free speed"),
			f.Flow.Label("peak flow"), f.Flow.Label("capacity"),
		},
	}
	for _, s := range o.model.Sections() {
		lanes := command.None
		if s.Lanes > 0 {
			lanes = strconv.Itoa(s.Lanes)
		}
		if o.model.HasDensity() {
			t.Add(fmt.Sprintf("%.6g to %.6g", f.Position.FromNative(s.From), f.Position.FromNative(s.To)), lanes,
				command.Rounded(f.Speed.FromNative(s.FreeSpeed)),
				roundedInFull(f.Flow.FromNative(s.PeakFlow)), roundedInFull(f.Flow.FromNative(s.Capacity)))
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
			Title:      "On readings that were left out",
			Paragraphs: []string{c.verdict("On the readings left out") + c.bandVerdict()},
			Tables:     []report.Table{foldsTable(o.folds, unit), c.table("all folds", unit)},
		})
	}
	return sections
}

// An illustrated is a section whose pictures are still to be drawn.
type illustrated struct {
	report.Section
	pictures []command.Picture
}

// section leaves out the tables that are empty.
func section(title, paragraph string, pictures []command.Picture, tables ...report.Table) illustrated {
	s := illustrated{report.Section{Title: title, Tables: command.WithRows(tables...)}, pictures}
	if paragraph != "" {
		s.Paragraphs = []string{paragraph}
	}
	return s
}

// roadSections opens with the answers.
func (o *roadOutcome) roadSections() []illustrated {
	answers := o.oneDaySections
	if o.severalDays() {
		answers = o.severalDaysSections
	}
	diagram := section("Capacity and the fundamental diagram", "", []command.Picture{o.diagramPicture()},
		o.sectionsTable(), o.diagramTable())
	return append(answers(), diagram)
}

func (o *roadOutcome) oneDaySections() []illustrated {
	return []illustrated{
		section("Bottlenecks", o.bottlenecksText(), []command.Picture{o.speedPicture()},
			o.bottlenecksTable(o.viewedBottlenecks()).shown()),
		section("Travel and delay", o.totalsText(), []command.Picture{o.queuePicture()},
			o.daysTable().shown(), o.sectionTotalsTable().shown()),
		section("Travel time", o.tripText(), []command.Picture{o.travelPicture()},
			o.peaksTable().shown(), o.reliabilityTable(hour).shown()),
		section("The road", "", o.mapPictures()),
	}
}

func (o *roadOutcome) severalDaysSections() []illustrated {
	sections := []illustrated{
		section("Sites", o.sitesText(), nil, o.sitesTable(worstOf(o.sites)).shown()),
		section("A typical day", "", o.typicalPictures()),
		section("Reliability", o.tripText(), []command.Picture{o.reliabilityPicture()}, o.peaksTable().shown()),
		section("Delay by day", o.totalsText(), nil, o.calendar()),
	}
	if o.detectors != nil {
		sections = append(sections,
			section("Detectors", "", []command.Picture{o.healthPicture()}, o.detectorsTable().shown()))
	}
	if o.changes != nil {
		sections = append(sections, section("Before and after", o.changesText(), nil, o.changesTable().shown()))
	}
	worst := "The worst day: " + o.dayName(o.worstDay()).shown
	pictures := append([]command.Picture{o.speedPicture(), o.queuePicture(), o.travelPicture()}, o.mapPictures()...)
	return append(sections,
		section(worst, "", pictures, o.bottlenecksTable(o.viewedBottlenecks()).shown()),
		section("Along the road", "", nil, o.sectionTotalsTable().shown()))
}

// print gives the gist of the report.
func (o *roadOutcome) print(cmd *cobra.Command) error {
	worst, worstText := o.bottlenecksTable(worstOf(o.bottlenecks)), o.bottlenecksText()
	if o.severalDays() {
		worst, worstText = o.sitesTable(worstOf(o.sites)), o.sitesText()
	}
	sections := []report.Section{{
		Tables: []report.Table{
			inspect.OverviewTable(o.job.set), o.diagramTable(), o.sectionsTable(), worst.shown(),
		},
		Paragraphs: []string{worstText, o.totalsText(), o.tripText()},
	}}
	if o.changes != nil {
		sections = append(sections, section("", o.changesText(), nil, o.changesTable().shown()).Section)
	}
	sections = append(sections, o.scoreSections()...)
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
	tables := inspect.ReadingsTables(job.set)
	if !o.severalDays() {
		tables = slices.Insert(tables, 1, o.detectorsTable().shown())
	}
	readings := section("The readings", "", nil, tables...).Section
	summary := o.summary(cmd)
	return command.Finish(cmd, job.folder, report.Report{
		Title:        "Traffic from " + job.name,
		Subtitle:     fmt.Sprintf("Estimated from %d readings, in %d windows.", summary.Readings, summary.Windows),
		AnswersFirst: o.severalDays(),
		Sections:     slices.Concat(sections, o.scoreSections(), []report.Section{readings}),
	}, summary, job.warnings...)
}
