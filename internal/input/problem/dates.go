package problem

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/system"
)

// A Calendar turns dates into seconds since its Epoch. With none, times are plain numbers.
type Calendar struct {
	// Epoch is in UTC if it names no zone, and otherwise has a fixed offset.
	Epoch time.Time
}

func (c Calendar) dated() bool { return !c.Epoch.IsZero() }
func (c Calendar) zoned() bool { return c.Epoch.Location() != time.UTC }

// toDate accepts one of TOML's dates, with or without a time of day and an offset.
func toDate(value any) (date time.Time, ok bool) {
	switch value := value.(type) {
	case toml.LocalDate:
		return value.AsTime(time.UTC), true
	case toml.LocalDateTime:
		return value.AsTime(time.UTC), true
	case time.Time:
		_, offset := value.Zone()
		return value.In(time.FixedZone("", offset)), true
	}
	return time.Time{}, false
}

var errZone = errors.New("this time names a zone, and the domain's dates do not; " +
	"give those theirs, as in 2024-03-01T00:00:00+01:00")

// toTime accepts a number, or a date if there is an epoch.
func (c Calendar) toTime(value any) (float64, error) {
	date, ok := toDate(value)
	if !ok || !c.dated() {
		return toNumber(value)
	}
	return c.since(float64(date.UnixMilli())/1000, Calendar{date}.zoned())
}

// since takes Unix seconds. A time with no zone is on the epoch's clock.
func (c Calendar) since(unix float64, zoned bool) (float64, error) {
	if zoned && !c.zoned() {
		return 0, errZone
	}
	if _, offset := c.Epoch.Zone(); !zoned {
		unix -= float64(offset)
	}
	return unix - float64(c.Epoch.UnixMilli())/1000, nil
}

// Format returns a time as a date.
func (c Calendar) Format(t float64) string {
	layout := "2006-01-02 15:04:05.999"
	if c.zoned() {
		layout += "-07:00"
	}
	return system.Problem{Epoch: c.Epoch}.Date(t).Format(layout)
}

// Show returns a time for a message: a date, or else a number.
func (c Calendar) Show(t float64) string {
	if c.dated() {
		return c.Format(t)
	}
	return fmt.Sprint(t)
}

// TimeNames are the headers that a column of times may have, the usual one first.
var TimeNames = []string{"t", "datetime", "date time", "date/time", "timestamp", "date", "time"}

// TimeColumns returns the column that holds a table's times, or the two of a date and a time of day.
func TimeColumns(r *table.Reader) ([]int, error) {
	for _, name := range TimeNames {
		if name == "date" && r.Has(name) && r.Has("time") {
			return joinedColumns(r, name, "time")
		}
		if r.Has(name) {
			column, err := r.Column(name)
			return []int{column}, err
		}
	}
	_, err := r.Column(TimeNames[0])
	return nil, err
}

func joinedColumns(r *table.Reader, date, clock string) ([]int, error) {
	first, err := r.Column(date)
	second, other := r.Column(clock)
	return []int{first, second}, cmp.Or(err, other)
}

// Read returns the time in the current row, or NaN if it is missing. With an epoch it is a date, or a spreadsheet's
// count of days. It may instead be in seconds, if counted says so.
func (c Calendar) Read(r *table.Reader, columns []int, counted bool) (float64, error) {
	const day, unixDay, century = 86400, 25569, 36525 // the spreadsheet's day of 1970-01-01
	if !c.dated() {
		t, err := r.Float(columns[0])
		if err == nil && len(columns) == 1 {
			return t, nil
		}
		if date, _ := r.Time(columns...); date.Kind == table.Local || date.Kind == table.Zoned {
			return 0, r.Errorf(columns[0], "%s is a date, and the domain's t is not; write that like "+
				"t = [2024-03-01T00:00:00, 2024-03-04T00:00:00]", table.Quote(r.Text(columns[0])))
		}
		return t, err
	}
	at, err := r.Time(columns...)
	days := at.Value + r.EpochShift() - unixDay
	switch {
	case err != nil || at.Kind == table.NoTime:
		return math.NaN(), err
	case at.Kind == table.Number && counted:
		return at.Value, nil
	case at.Kind == table.Number && math.Abs(days-float64(c.Epoch.Unix())/day) < century/10:
		return c.since(math.Round(days*day), false)
	case at.Kind == table.Number || at.Kind == table.Clock:
		return 0, r.Errorf(columns[0], "%s is no date, and the domain's t has dates; write it like 2024-03-01 06:30",
			table.Quote(r.Text(columns[0])))
	}
	t, err := c.since(at.Value, at.Kind == table.Zoned)
	if err != nil {
		return 0, r.Errorf(columns[0], "%v", err)
	}
	return t, nil
}
