package table

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * 60 * 60 // seconds

// A TimeKind is a way of writing a time.
type TimeKind int

const (
	NoTime TimeKind = iota // a missing cell
	Number                 // 1720522830
	Clock                  // 06:00:30
	Local                  // 2024-07-09 06:00:30
	Zoned                  // 2024-07-09T06:00:30-05:00
)

func (k TimeKind) String() string {
	return [...]string{"blank", "a number", "a clock time without a date", "a date without a time zone", "a date with a time zone"}[k]
}

// A Time is a cell that tells the time.
type Time struct {
	Kind TimeKind
	// Value is the Number as written, a Clock's seconds since midnight, or Unix
	// seconds. A Local time is taken as UTC, and NoTime is NaN.
	Value  float64
	Offset int // of a Zoned time, in seconds east of UTC
}

// Time returns the time in a column of the current row, or in two columns that
// hold a date and a clock time.
func (r *Reader) Time(columns ...int) (Time, error) { return r.TimeAs("", columns...) }

// TimeAs is Time for a column whose unit the user has named. In the units hhmm
// and hhmmss, digits are a clock time without its colons. In mmss, 12:30 is 750
// seconds. Other units are left to the caller.
func (r *Reader) TimeAs(unit string, columns ...int) (Time, error) {
	for _, column := range columns {
		if r.Missing(column) {
			return Time{Value: math.NaN()}, nil
		}
	}
	text := r.timeText(columns)
	if unit == "mmss" {
		return r.stopwatch(text, columns)
	}
	if last := columns[len(columns)-1]; (unit == "hhmm" || unit == "hhmmss") && !strings.Contains(r.Text(last), ":") {
		clock, ok := punctuate(r.Text(last), len(unit))
		if !ok {
			return Time{}, r.Errorf(last, "%s is not a time of day written as %s; correct it or the unit",
				Quote(r.Text(last)), unit)
		}
		text = strings.TrimSuffix(text, r.Text(last)) + clock
	}
	if len(columns) == 1 && !strings.Contains(text, ":") {
		if _, ok := parseNumber(text, ""); ok && !isBasicStamp(text) {
			value, err := r.Float(columns[0])
			r.numbers.add(text)
			return Time{Kind: Number, Value: value}, err
		}
	}
	date, clock := splitTime(text)
	t, ok := Time{Kind: Clock}, true
	if clock != "" {
		t, ok = parseClock(clock)
	}
	switch {
	case !ok, date != "" && t.Value > day:
		return Time{}, r.notATime(columns)
	case date == "" && t.Kind == Zoned:
		return Time{}, r.Errorf(columns[0], "%s has a time zone and no date; add the date or remove the zone",
			Quote(text))
	case date == "":
		return t, nil
	}
	midnight, err := r.midnight(date, columns)
	t.Value += float64(midnight - int64(t.Offset))
	t.Kind = max(t.Kind, Local)
	return t, err
}

// stopwatch reads minutes and seconds, with or without hours before them, as a number of seconds.
func (r *Reader) stopwatch(text string, columns []int) (Time, error) {
	whole, fraction, _ := strings.Cut(strings.Replace(text, ",", ".", 1), ".")
	seconds, ok := ParseClock(whole)
	part, err := strconv.ParseFloat("0."+fraction, 64)
	if !ok || err != nil {
		return Time{}, r.Errorf(columns[0], "%s is not minutes and seconds, as 12:30 is; correct it or the unit",
			Quote(text))
	}
	if strings.Count(whole, ":") == 1 {
		seconds /= 60
	}
	return Time{Kind: Number, Value: seconds + part}, nil
}

func (r *Reader) notATime(columns []int) error {
	return r.Errorf(columns[len(columns)-1], "%s is not a time; write a number, 06:30:00 or 2024-07-09T06:30:00-05:00",
		Quote(r.timeText(columns)))
}

func (r *Reader) timeText(columns []int) string {
	text := r.Text(columns[0])
	if len(columns) == 1 {
		return text
	}
	// Spreadsheets and data frames give a date column the time 00:00.
	date, _ := splitTime(text)
	return date + " " + r.Text(columns[1])
}

// splitTime cuts a time before its hour. Either part may be empty.
func splitTime(text string) (date, clock string) {
	at := strings.IndexByte(text, ':')
	if at < 0 {
		return splitBasic(text)
	}
	at = len(strings.TrimRight(text[:at], digits))
	date = text[:at]
	if at > 1 && (date[at-1] == 'T' || date[at-1] == 't') {
		date = date[:at-1]
	}
	return strings.TrimRight(date, ", "), text[at:]
}

const digits = "0123456789"

func isDigits(text string) bool { return text != "" && strings.TrimLeft(text, digits) == "" }

// ParseClock returns the seconds since midnight of a time such as 06:30.
func ParseClock(text string) (seconds float64, ok bool) {
	t, ok := parseClock(text)
	return t.Value, ok && t.Kind == Clock
}

// parseClock reads H:MM[:SS[.fff]] [AM|PM] [zone]. Hours may pass 24.
func parseClock(text string) (Time, bool) {
	hours, text, _ := strings.Cut(text, ":")
	suffix := strings.TrimLeft(text, digits+":.,")
	layout := "04"
	if text = text[:len(text)-len(suffix)]; len(text) > len(layout) {
		layout = "04:05"
	}
	past, err := time.Parse(layout, text)
	if err != nil || !isDigits(hours) || len(hours) > 4 {
		return Time{}, false
	}
	hour, _ := strconv.Atoi(hours)
	suffix = strings.ToUpper(strings.TrimSpace(strings.ReplaceAll(suffix, ".", "")))
	if strings.HasPrefix(suffix, "AM") || strings.HasPrefix(suffix, "PM") {
		half, err := time.Parse("3PM", hours+suffix[:2])
		if err != nil {
			return Time{}, false
		}
		hour, suffix = half.Hour(), strings.TrimSpace(suffix[2:])
	}
	t, ok := Time{
		Kind:  Clock,
		Value: float64(3600*hour+60*past.Minute()+past.Second()) + float64(past.Nanosecond())/1e9,
	}, true
	if suffix != "" {
		t.Kind = Zoned
		t.Offset, ok = parseOffset(suffix)
	}
	return t, ok
}

// parseOffset reads Z, UTC, -05, -0500 or -05:00. Names such as CST stand for
// several zones, and are refused.
func parseOffset(text string) (seconds int, ok bool) {
	const farthest = 14 * 3600 // of any zone from UTC
	text = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT"), "Z")
	layout := "Z07:00"
	switch len(text) {
	case len("-05"):
		layout = "Z07"
	case len("-0500"):
		layout = "Z0700"
	}
	t, err := time.Parse(layout, text)
	_, seconds = t.Zone()
	return seconds, err == nil && max(seconds, -seconds) <= farthest
}
