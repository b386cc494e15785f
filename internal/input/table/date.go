package table

import (
	"slices"
	"strings"
	"time"
)

// dateOrders are the orders in which a date's three numbers may stand.
var dateOrders = []string{"dmy", "mdy", "ymd"}

// dates is what is known of a file's dates.
type dates struct {
	orders    []string         // those that no date has ruled out
	midnights map[string]int64 // of the dates read so far, in Unix seconds
}

// A meaning is a date, and the order under which a text means it. The order
// is empty if the text shows it, as 2024-07-09 and 9 Jul 2024 do.
type meaning struct {
	order string
	date  time.Time
}

// midnight returns the start of a date in Unix seconds. If the date can be
// read in two ways, it looks through the file for one that cannot.
func (r *Reader) midnight(text string, columns []int) (int64, error) {
	if midnight, ok := r.dates.midnights[text]; ok {
		return midnight, nil
	}
	all := meaningsOf(text)
	if len(all) == 0 {
		return 0, r.notATime(columns)
	}
	left := r.dates.narrow(all)
	if differ(left) && r.input.regular() {
		if r.searchDateOrder(columns); r.input.ctx.Err() != nil {
			return 0, r.input.ctx.Err()
		}
		left = r.dates.narrow(all)
	}
	switch {
	case len(left) == 0 && r.options.DateOrder != "":
		return 0, r.Errorf(columns[0], "%s is not a date in the order %s; correct it or {date-order}",
			Quote(text), r.options.DateOrder)
	case len(left) == 0:
		return 0, r.Errorf(columns[0], "%s is in the order %s and other dates are in the order %s; "+
			"write them all one way",
			Quote(text), all[0].order, r.dates.orders[0])
	case differ(left):
		const long = "2 January 2006"
		var others string
		for _, m := range left[1:] {
			others += ", or " + m.order + " for " + m.date.Format(long)
		}
		return 0, r.Errorf(columns[0], "the date %s is ambiguous; {date-order=%s} for %s%s",
			Quote(text), left[0].order, left[0].date.Format(long), others)
	}
	r.dates.midnights[strings.Clone(text)] = left[0].date.Unix()
	return left[0].date.Unix(), nil
}

func differ(meanings []meaning) bool {
	return slices.ContainsFunc(meanings, func(m meaning) bool { return !m.date.Equal(meanings[0].date) })
}

// narrow returns the meanings whose order is still possible and, if there are
// any, rules out the other orders.
func (d *dates) narrow(meanings []meaning) []meaning {
	var left []meaning
	var orders []string
	for _, m := range meanings {
		if m.order == "" {
			return meanings
		}
		if slices.Contains(d.orders, m.order) {
			left, orders = append(left, m), append(orders, m.order)
		}
	}
	if left != nil {
		d.orders = orders
	}
	return left
}

// searchDateOrder reads the file's dates until one order is left. Errors are
// left to the reading proper, which will meet them too.
func (r *Reader) searchDateOrder(columns []int) {
	ahead, err := Open(r.input.ctx, r.path, r.options, r.wanted...)
	if err != nil {
		return
	}
	defer ahead.Close()
	last := ""
	for len(r.dates.orders) > 1 && ahead.Next() {
		if date, _ := splitTime(ahead.timeText(columns)); date != last {
			r.dates.narrow(meaningsOf(date))
			last = date
		}
	}
}

// meaningsOf returns the dates that a text can mean.
func meaningsOf(text string) []meaning {
	parts := strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return strings.ContainsRune("-/., ", c) })
	if len(parts) == 4 && isWeekday(parts[0]) {
		parts = parts[1:]
	}
	if len(parts) == 1 && len(parts[0]) == 8 {
		parts = []string{parts[0][:4], parts[0][4:6], parts[0][6:]}
	}
	if len(parts) != 3 {
		return nil
	}
	shown := ""
	switch {
	case len(parts[0]) == 4 && isDigits(parts[0]):
		shown = "ymd"
	case !isDigits(parts[0]):
		shown = "mdy"
	case !isDigits(parts[1]):
		shown = "dmy"
	}
	var meanings []meaning
	for _, order := range dateOrders {
		part := func(letter byte) string { return parts[strings.IndexByte(order, letter)] }
		switch date, ok := dateOf(part('y'), part('m'), part('d')); {
		case ok && shown == order:
			return []meaning{{"", date}}
		case ok && shown == "":
			meanings = append(meanings, meaning{order, date})
		}
	}
	return meanings
}

// isWeekday reports whether text is three or more of a weekday's first letters.
func isWeekday(text string) bool {
	_, err := time.Parse("Mon", text[:min(3, len(text))])
	return err == nil
}

// dateOf reads a date whose month is a number, or three or more of its name's
// first letters. A year of two digits is from 1969 to 2068.
func dateOf(year, month, day string) (time.Time, bool) {
	layout := "1 2 2006"
	if !isDigits(month) {
		layout = "Jan 2 2006"
	}
	if len(year) == 2 {
		layout = strings.Replace(layout, "2006", "06", 1)
	}
	date, err := time.Parse(layout, month[:min(3, len(month))]+" "+day+" "+year)
	return date, err == nil && isDigits(year) &&
		(isDigits(month) || strings.HasPrefix(strings.ToLower(date.Month().String()), month))
}
