package xlsx

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

// A class is what a number format takes a number for.
type class int

const (
	unshown class = iota // the format shows only fixed text
	plain
	percentage
	days // a date, a time of day or a duration
)

// A format is a number format, in its sections for numbers.
type format []section

type section struct {
	class     class
	operator  string // of its condition, as in [<1]; empty if it has none
	threshold float64
}

type styleSheet struct {
	Codes []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		ID int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// formats returns the format of each style. There is always a style 0.
func (s styleSheet) formats() []format {
	custom := map[int]format{}
	for _, c := range s.Codes {
		custom[c.ID] = parseFormat(c.Code)
	}
	formats := make([]format, max(1, len(s.Styles)))
	for i, style := range s.Styles {
		var ok bool
		if formats[i], ok = custom[style.ID]; !ok {
			formats[i] = format{{class: builtIn(style.ID)}}
		}
	}
	return formats
}

// builtIn returns the class of a format that is known by its number alone.
// Those from 27 to 36 and from 50 to 81 are East Asian and Thai.
func builtIn(id int) class {
	switch {
	case id == 9, id == 10, id == 67, id == 68:
		return percentage
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 45 <= id && id <= 47, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return days
	}
	return plain
}

// literal matches quoted, escaped and padding text, which nfp would search
// for percent signs and semicolons.
var literal = regexp.MustCompile(`"[^"]*"|[\\_*].`)

func parseFormat(code string) (f format) {
	parser := nfp.NumberFormatParser()
	for _, parsed := range parser.Parse(literal.ReplaceAllString(code, " ")) {
		var s section
		for _, token := range parsed.Items {
			switch token.TType {
			case nfp.TokenTypeCondition:
				s.operator = token.Parts[0].Token.TValue
				s.threshold, _ = strconv.ParseFloat(token.Parts[1].Token.TValue, 64)
			case nfp.TokenTypePercent:
				s.class = percentage
			// Otherwise the first token decides: ss.00 is a time, and 0 m is not.
			case nfp.TokenTypeDateTimes, nfp.TokenTypeElapsedDateTimes:
				s.class = cmp.Or(s.class, days)
			case nfp.TokenTypeGeneral,
				nfp.TokenTypeZeroPlaceHolder,
				nfp.TokenTypeHashPlaceHolder,
				nfp.TokenTypeDigitalPlaceHolder:
				s.class = cmp.Or(s.class, plain)
			}
		}
		if parsed.Type != nfp.TokenSectionText {
			f = append(f, s)
		}
	}
	// Without conditions, the sections are for positive, negative and zero numbers.
	if len(f) > 1 && f[0].operator == "" {
		f[0].operator = ">="
	}
	if len(f) > 2 && f[1].operator == "" {
		f[1].operator = "<"
	}
	return f
}

// classOf returns the class of the section that shows a number. If that shows
// only fixed text, such as a dash for zero, the first that shows more decides.
func (f format) classOf(number float64) class {
	shown, first := unshown, unshown
	for _, s := range slices.Backward(f) {
		if s.applies(number) {
			shown = s.class
		}
		first = cmp.Or(s.class, first)
	}
	return cmp.Or(shown, first)
}

func (s section) applies(number float64) bool {
	relation := "<=>"[1+cmp.Compare(number, s.threshold)]
	return s.operator == "" || strings.IndexByte(s.operator, relation) >= 0
}

// text writes a percentage with its sign, a time as 06:30:00.000 and a date as
// in ISO 8601. It returns "" for any other number.
func (f format) text(number float64, date1904 bool) string {
	const (
		firstDate = 366       // fewer days are a time of day or a duration, whatever the format
		endOfTime = 2_958_466 // the year 10000, where spreadsheets stop
		day       = 24 * time.Hour
	)
	class := f.classOf(number)
	if class == percentage {
		return strconv.FormatFloat(100*number, 'g', 15, 64) + "%"
	}
	if class != days || math.Abs(number) >= endOfTime {
		return ""
	}
	ms := int64(math.Round(math.Abs(number) * float64(day.Milliseconds())))
	if number < firstDate {
		clock := fmt.Sprintf("%02d:%02d:%02d.%03d", ms/3600_000, ms/60_000%60, ms/1000%60, ms%1000)
		if number < 0 && ms > 0 {
			return "-" + clock
		}
		return clock
	}
	// Day 1 is 1 January 1900, but the count includes a 29 February which that year did not have.
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if date1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.UnixMilli(epoch.UnixMilli() + ms).UTC().Format("2006-01-02T15:04:05.999")
}
