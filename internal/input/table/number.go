package table

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Missing reports whether a cell is blank or holds a usual word for no value.
func (r *Reader) Missing(column int) bool { return isMissing(r.Text(column)) }

func isMissing(text string) bool {
	if text != "" && '0' <= text[0] && text[0] <= '9' {
		return false
	}
	switch strings.ToLower(text) {
	case "", "na", "n/a", "<na>", "nan", "-nan", "nat", "null", `\n`, "none", "-", "--", "–", "—",
		"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!":
		return true
	}
	return false
}

// Float returns a cell of the current row as a finite number, or NaN if it is missing.
func (r *Reader) Float(column int) (float64, error) { return r.FloatIn(column, "") }

// FloatIn is Float for a column whose cells may repeat its unit, as in "12 %".
func (r *Reader) FloatIn(column int, unit string) (float64, error) {
	text := r.Text(column)
	if isMissing(text) {
		return math.NaN(), nil
	}
	if bare, ok := strings.CutSuffix(text, unit); ok {
		text = strings.TrimSpace(bare)
	}
	if r.book.holdsNumber(column) {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return value, nil // stored with a point, in any language
		}
	}
	n, ok := parseNumber(text, r.options.Decimal)
	if !ok && r.book != nil && !strings.Contains(text, ",") {
		n, ok = parseNumber(text, "point") // a stored number that was turned into text
	}
	switch {
	case !ok && r.options.Decimal != "":
		return 0, r.Errorf(column, "%s is not a finite number with a decimal %s; correct it or leave it blank",
			Quote(r.Text(column)), r.options.Decimal)
	case !ok:
		return 0, r.Errorf(column, "%s is not a finite number; correct it or leave it blank", Quote(r.Text(column)))
	case r.options.Decimal != "":
		return n.value, nil
	}
	return n.value, r.weigh(n, column)
}

type number struct {
	value    float64
	mark     byte // the decimal mark that the text shows or implies, or 0
	doubtful bool // the mark could also group thousands
	padded   bool // it is doubtful and ends in a zero, as 1.260 does
}

// grouped matches digits in groups of three, with a sign and any fraction.
var grouped = regexp.MustCompile(
	`^([-+]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?:[ '’\x{a0}\x{202f}\x{2009}]\d{3})+))([.,]\d+)?$`,
)

// parseNumber reads a finite decimal number. decimal is "point", "comma", or
// empty to let the text decide.
func parseNumber(text, decimal string) (number, bool) {
	if rest, ok := strings.CutPrefix(text, "−"); ok {
		text = "-" + rest
	}
	var n number
	at := -1
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9', c == '-', c == '+', c == 'e', c == 'E':
		case (c == '.' || c == ',') && at < 0:
			at, n.mark = i, c
		default:
			return parseGrouped(text, decimal)
		}
	}
	if at >= 0 {
		if !allows(decimal, n.mark) {
			return parseGrouped(text, decimal)
		}
		whole := strings.TrimLeft(text[:at], "+-")
		n.doubtful = 1 <= len(whole) && len(whole) <= 3 && whole[0] != '0' &&
			len(text) == at+4 && !strings.ContainsAny(text, "eE")
		n.padded = n.doubtful && strings.HasSuffix(text, "0")
	}
	var err error
	n.value, err = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return n, err == nil
}

// parseGrouped reads a number whose thousands are marked.
func parseGrouped(text, decimal string) (number, bool) {
	match := grouped.FindStringSubmatch(text)
	if match == nil {
		return number{}, false
	}
	whole, fraction := match[1], match[2]
	var n number
	switch {
	case strings.Contains(whole, ","):
		n.mark = '.'
	case strings.Contains(whole, "."):
		n.mark = ','
	case fraction != "":
		n.mark = fraction[0]
	}
	if fraction != "" && fraction[0] != n.mark || n.mark != 0 && !allows(decimal, n.mark) {
		return number{}, false
	}
	digits := strings.Map(func(c rune) rune {
		if c == '-' || '0' <= c && c <= '9' {
			return c
		}
		return -1
	}, whole)
	var err error
	n.value, err = strconv.ParseFloat(digits+strings.Replace(fraction, ",", ".", 1), 64)
	return n, err == nil
}

func allows(decimal string, mark byte) bool {
	return decimal == "" || (decimal == "comma") == (mark == ',')
}

// ReadFloats reads whole columns of numbers, in the order named. It
// leaves out, and counts, the rows in which any of them is missing. A table
// with no complete row is an error.
func ReadFloats(
	ctx context.Context,
	path string,
	options Options,
	names ...string,
) (columns [][]float64, skipped int, err error) {
	r, err := Open(ctx, path, options, names...)
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	index := make([]int, len(names))
	for i, name := range names {
		if index[i], err = r.Column(name); err != nil {
			return nil, 0, err
		}
		columns = append(columns, make([]float64, 0, r.SizeHint()))
	}
	row := make([]float64, len(names))
	for r.Next() {
		complete := true
		for i, column := range index {
			if row[i], err = r.Float(column); err != nil {
				return nil, 0, err
			}
			complete = complete && !math.IsNaN(row[i])
		}
		if !complete {
			skipped++
			continue
		}
		for i, value := range row {
			columns[i] = append(columns[i], value)
		}
	}
	switch {
	case r.Err() != nil:
		return nil, 0, r.Err()
	case r.rows == 0:
		return nil, 0, fmt.Errorf("%s: a header and no rows; add rows of %s", path, List(names))
	case r.rows == skipped:
		return nil, 0, fmt.Errorf("%s: none of the %d rows has a value for all of %s; fill them in",
			path, skipped, List(names))
	}
	return columns, skipped, nil
}
