package table

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// splitBasic cuts a stamp in ISO 8601's basic form, 20240709T063000Z, into its
// date and a clock time with colons. The seconds may be left off, and the T may
// be a space, an underscore, a hyphen or nothing. Any other text is all date.
func splitBasic(text string) (date, clock string) {
	if len(text) < len("yyyymmddhhmm") || !isDigits(text[:8]) {
		return text, ""
	}
	rest := strings.TrimLeft(text[8:], "T _-")
	suffix := strings.TrimLeft(rest, digits)
	if n := len(rest) - len(suffix); n == 4 || n == 6 {
		if clock, ok := punctuate(rest[:n], n); ok {
			return text[:8], clock + suffix
		}
	}
	return text, ""
}

// isBasicStamp reports whether a number is a stamp such as 20240709063000. From
// 1970 to 2099 these are too large for seconds, and are Unix milliseconds only
// before 1977 or after 2500.
func isBasicStamp(text string) bool {
	if text < "1970" || text >= "2100" {
		return false
	}
	date, clock := splitBasic(text)
	if clock == "" {
		return false
	}
	_, err := time.Parse("20060102", date)
	return err == nil
}

// punctuate writes a time of day of four or six digits with colons. It restores
// the leading zeros that a spreadsheet drops.
func punctuate(text string, width int) (clock string, ok bool) {
	if !isDigits(text) || len(text) > width {
		return "", false
	}
	text = strings.Repeat("0", width-len(text)) + text
	clock = text[:2] + ":" + text[2:4]
	if width > 4 {
		clock += ":" + text[4:]
	}
	seconds, ok := ParseClock(clock)
	return clock, ok && seconds <= day
}

// timeNumbers is what the times read as numbers say of being clock times.
type timeNumbers struct {
	ruledOut bool
	padded   bool // one has a leading zero
	width    int  // of the longest
	seen     map[int]bool
}

func (n *timeNumbers) add(text string) {
	if n.ruledOut = n.ruledOut || !isDigits(text) || len(text) > len("hhmmss"); n.ruledOut {
		return
	}
	if n.seen == nil {
		n.seen = map[int]bool{}
	}
	value, _ := strconv.Atoi(text)
	n.seen[value], n.ruledOut = true, value%100 >= 60
	n.padded = n.padded || len(text) >= len("hhmm") && text[0] == '0'
	n.width = max(n.width, len(text))
}

// ClockLayout returns hhmm or hhmmss if the times that were read as numbers
// look like clock times without colons, and otherwise "". That is likely if
// they keep their least step across a full hour, as 0655, 0700 and 0705
// do. It is merely possible if they only have leading zeros.
func (r *Reader) ClockLayout() (layout string, likely bool) {
	n := r.numbers
	if n.ruledOut {
		return "", false
	}
	layout = "hhmm"
	if n.width > len(layout) {
		layout = "hhmmss"
	}
	// The least steps on the clock, within an hour and from one hour to the next.
	within, across := math.Inf(1), math.Inf(1)
	previous := math.Inf(-1)
	for _, value := range slices.Sorted(maps.Keys(n.seen)) {
		clock, ok := punctuate(strconv.Itoa(value), len(layout))
		if !ok {
			return "", false
		}
		seconds, _ := ParseClock(clock)
		if math.Floor(seconds/3600) == math.Floor(previous/3600) {
			within = min(within, seconds-previous)
		} else {
			across = min(across, seconds-previous)
		}
		previous = seconds
	}
	// Few numbers can fit by chance, as 0, 30 and 100 do.
	const enough = 5
	likely = within == across && len(n.seen) >= enough
	if !likely && !n.padded {
		return "", false
	}
	return layout, likely
}
