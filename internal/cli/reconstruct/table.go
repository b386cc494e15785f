package reconstruct

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/sensor"
)

// A dataTable is both shown to people and saved as CSV.
type dataTable struct {
	caption string
	header  []string
	rows    [][]cell
}

// A cell is a value as people are shown it and as a file holds it. Both are empty if there is none.
type cell struct{ shown, saved string }

func (t *dataTable) add(cells ...cell) { t.rows = append(t.rows, cells) }

func text(s string) cell { return cell{strings.Join(strings.Fields(s), " "), s} }

func count(n int) cell { return text(strconv.Itoa(n)) }

func estimate(v float64) cell {
	if math.IsNaN(v) {
		return cell{}
	}
	return cell{threeDigits(v), estimateCell(v)}
}

// threeDigits keeps all of a number's whole part, at most three decimals, and no exponent.
func threeDigits(v float64) string {
	if math.Abs(v) < 5e-4 {
		return "0"
	}
	return strconv.FormatFloat(v, 'f', min(max(2-int(math.Floor(math.Log10(math.Abs(v)))), 0), 3), 64)
}

// place writes a position as the readings do, to about a metre.
func place(frame sensor.Frame, x float64) string {
	scale := math.Pow(10, math.Round(math.Log10(math.Abs(frame.Position.Size))))
	return strconv.FormatFloat(math.Round(frame.Position.FromNative(x)*scale)/scale+0, 'f', -1, 64)
}

// moment shows a time of the calendar to the minute.
func moment(frame sensor.Frame, t float64) cell {
	c := text(frame.FormatTime(math.Round(t)))
	if frame.Clock == sensor.Calendar {
		c.shown = wallTime(frame, t+30).Format("2006-01-02 15:04")
	}
	return c
}

// lengthUnit is that of the positions, but a length does not fall with the mileposts.
func lengthUnit(frame sensor.Frame) sensor.Unit {
	return sensor.Unit{Name: frame.Position.Name, Size: math.Abs(frame.Position.Size)}
}

// shown leaves out the columns that have no value.
func (t dataTable) shown() report.Table {
	shown := report.Table{Caption: t.caption, Rows: make([][]string, len(t.rows))}
	for j, title := range t.header {
		if slices.ContainsFunc(t.rows, func(row []cell) bool { return row[j].shown != "" }) {
			shown.Header = append(shown.Header, title)
			for i, row := range t.rows {
				shown.Rows[i] = append(shown.Rows[i], cmp.Or(row[j].shown, command.None))
			}
		}
	}
	return shown
}

func (t dataTable) save(folder *output.Folder, name string) error {
	rows := make([][]string, len(t.rows))
	for i, row := range t.rows {
		for _, c := range row {
			rows[i] = append(rows[i], c.saved)
		}
	}
	return folder.WriteCSV(name, t.header, slices.Values(rows))
}
