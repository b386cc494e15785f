package congestion

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Change sets a measure's daily values before a date against those from it on.
type Change struct {
	DaysBefore, DaysAfter int
	Before, After         float64 // the means; NaN without a day
	// Low and High are the ends of a 90 % confidence interval for After - Before. It is
	// Welch's, from the spread between days, and NaN unless each side has two of them.
	Low, High float64
}

// Compare returns the change in a measure at a time, over the days of one kind. Only like
// days compare, so it leaves out those that lack a tenth of the usual day's estimate, and
// those whose measure is NaN.
func Compare(days []Day, kind DayKind, at float64, measure func(Day) float64) Change {
	const whole, confidence = 0.9, 0.9
	var covered, before, after []float64
	for _, d := range days {
		covered = append(covered, d.KmHours)
	}
	usual := quantile(0.5, covered)
	for _, d := range days {
		switch v := measure(d); {
		case d.Kind != kind || d.KmHours < whole*usual || math.IsNaN(v):
		case d.Start < at:
			before = append(before, v)
		default:
			after = append(after, v)
		}
	}

	c := Change{len(before), len(after), stat.Mean(before, nil), stat.Mean(after, nil), math.NaN(), math.NaN()}
	if len(before) < 2 || len(after) < 2 {
		return c
	}
	m, n := float64(len(before)), float64(len(after))
	a, b := stat.Variance(before, nil)/m, stat.Variance(after, nil)/n
	reach := 0.0
	if a+b > 0 {
		shareBefore, shareAfter := a/(a+b), b/(a+b)
		freedom := 1 / (shareBefore*shareBefore/(m-1) + shareAfter*shareAfter/(n-1))
		reach = distuv.StudentsT{Sigma: math.Sqrt(a + b), Nu: freedom}.Quantile((1 + confidence) / 2)
	}
	c.Low, c.High = c.After-c.Before-reach, c.After-c.Before+reach
	return c
}
