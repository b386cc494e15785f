package table

import (
	"math"
	"strconv"
	"strings"
)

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
func (r *Reader) Time(columns ...int) (Time, error) {
	for _, column := range columns {
		if r.Missing(column) {
			return Time{Value: math.NaN()}, nil
		}
	}
	text := r.timeText(columns)
	if len(columns) == 1 && !strings.Contains(text, ":") {
		if _, ok := parseNumber(text, ""); ok {
			value, err := r.Float(columns[0])
			return Time{Kind: Number, Value: value}, err
		}
	}
	date, clock := splitTime(text)
	t, ok := Time{Kind: Clock}, true
	if clock != "" {
		t, ok = parseClock(clock)
	}
	const day = 24 * 60 * 60
	switch {
	case !ok, date != "" && t.Value > day:
		return Time{}, r.notATime(columns)
	case date == "" && t.Kind == Zoned:
		return Time{}, r.Errorf(columns[0], "%s has a time zone and no date; add the date or remove the zone", Quote(text))
	case date == "":
		return t, nil
	}
	midnight, err := r.midnight(date, columns)
	t.Value += float64(midnight - int64(t.Offset))
	t.Kind = max(t.Kind, Local)
	return t, err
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
		// ISO 8601's basic form, 20240709T063000Z.
		if len(text) >= 15 && text[8] == 'T' && isDigits(text[:8]) && isDigits(text[9:15]) {
			return text[:8], text[9:11] + ":" + text[11:13] + ":" + text[13:]
		}
		return text, ""
	}
	at = len(strings.TrimRight(text[:at], digits))
	date = text[:at]
	if at > 1 && (date[at-1] == 'T' || date[at-1] == 't') {
		date = date[:at-1]
	}
	return strings.TrimRight(date, ", "), text[at:]
}

const digits = "0123456789"

func isDigits(text string) bool { return text != "" && leadingDigits(text) == len(text) }

func leadingDigits(text string) int {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}

// ParseClock returns the seconds since midnight of a time such as 06:30.
func ParseClock(text string) (seconds float64, ok bool) {
	t, ok := parseClock(text)
	return t.Value, ok && t.Kind == Clock
}

// parseClock reads H:MM[:SS[.fff]] [AM|PM] [zone]. Hours may pass 24.
func parseClock(text string) (Time, bool) {
	n := leadingDigits(text)
	if n == 0 || n > 4 {
		return Time{}, false
	}
	hour, _ := strconv.Atoi(text[:n])
	minute, text, ok := cutSixtieths(text[n:])
	if !ok {
		return Time{}, false
	}
	second, text, hasSeconds := cutSixtieths(text)
	fraction := 0.0
	if hasSeconds && len(text) > 1 && (text[0] == '.' || text[0] == ',') {
		n := 1 + leadingDigits(text[1:])
		var err error
		if fraction, err = strconv.ParseFloat("."+text[1:n], 64); err != nil {
			return Time{}, false
		}
		text = text[n:]
	}
	text = strings.ToUpper(strings.TrimSpace(text))
	for i, half := range []string{"AM", "PM", "A.M.", "P.M."} {
		if rest, found := strings.CutPrefix(text, half); found {
			if hour < 1 || hour > 12 {
				return Time{}, false
			}
			hour, text = hour%12+12*(i%2), strings.TrimSpace(rest)
			break
		}
	}
	t := Time{Kind: Clock, Value: float64(3600*hour+60*minute+second) + fraction}
	if text != "" {
		t.Kind = Zoned
		t.Offset, ok = parseOffset(text)
	}
	return t, ok
}

// cutSixtieths cuts a colon and two digits below 60 off the front of text.
func cutSixtieths(text string) (n int, rest string, ok bool) {
	if len(text) < 3 || text[0] != ':' || leadingDigits(text[1:]) != 2 || text[1] > '5' {
		return 0, text, false
	}
	return 10*int(text[1]-'0') + int(text[2]-'0'), text[3:], true
}

// parseOffset reads Z, UTC, -05, -0500 or -05:00. Names such as CST stand for
// several zones, and are refused.
func parseOffset(text string) (seconds int, ok bool) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT")
	if text == "" || text == "Z" {
		return 0, true
	}
	hhmm := strings.Replace(text[1:], ":", "", 1)
	if len(hhmm) == 2 {
		hhmm += "00"
	}
	if len(hhmm) != 4 || !isDigits(hhmm) || hhmm > "1400" || hhmm[2] > '5' {
		return 0, false
	}
	n, _ := strconv.Atoi(hhmm)
	seconds = 3600*(n/100) + 60*(n%100)
	if text[0] == '-' {
		return -seconds, true
	}
	return seconds, text[0] == '+'
}
