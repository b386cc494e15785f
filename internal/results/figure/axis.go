package figure

import (
	"math"
	"strconv"
	"time"

	"gonum.org/v1/plot"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// An Axis says how one coordinate is shown. The zero Axis is linear and fits the data.
type Axis struct {
	Label    string
	Min, Max float64 // fitted to the data unless Min < Max
	Log      bool    // for charts and box plots
	Falling  bool    // values fall along the axis, as mileposts may

	// Clock says that values are seconds since some midnight. Ticks then stand
	// at round times and read 07:30.
	Clock bool

	// Epoch, unless zero, says that values are seconds since that date. Ticks then stand at round times, and name the
	// day.
	Epoch time.Time

	// Format, if not nil, gives the text of each tick.
	Format func(float64) string
}

// shows reports whether v has a place on an axis of this kind.
func (a Axis) shows(v float64) bool {
	return numeric.Finite(v) && (v > 0 || !a.Log)
}

// fitted returns a with a range that is never empty: its own, or else that of
// the data, widened at each end by the fraction pad.
func (a Axis) fitted(pad float64, data ...[]float64) Axis {
	if a.Min < a.Max {
		return a
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, values := range data {
		for _, v := range values {
			if a.shows(v) {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
	}
	if lo > hi {
		lo, hi = 1, 1
	}
	flat := hi-lo <= 1e-12*math.Abs(hi) // constant but for rounding
	switch {
	case flat && hi == 0:
		a.Min, a.Max = -1, 1
	case flat:
		a.Min, a.Max = lo-math.Abs(lo)/2, hi+math.Abs(hi)/2
	case a.Log:
		factor := math.Exp(pad * (math.Log(hi) - math.Log(lo)))
		a.Min, a.Max = lo/factor, hi*factor
	default:
		a.Min, a.Max = lo-pad*(hi-lo), hi+pad*(hi-lo)
	}
	return a
}

// unlabelled returns a with ticks but no text, for a panel that shares its neighbour's.
func (a Axis) unlabelled() Axis {
	a.Label = ""
	a.Format = func(float64) string { return " " } // "" would make the tick minor
	return a
}

func (a Axis) apply(dst *plot.Axis) {
	dst.Min, dst.Max = a.Min, a.Max
	dst.Padding = 0
	dst.Color = muted
	dst.Label.Text = a.Label
	dst.Label.Padding = 5
	dst.Label.TextStyle.Font, dst.Label.TextStyle.Color = sans(11), ink
	dst.Tick.Label.Font, dst.Tick.Label.Color = sans(9.5), ink
	dst.Tick.Color = muted
	dst.Tick.Length = 4
	dst.Tick.Marker = plot.ConstantTicks(a.ticks())
	if a.Log {
		dst.Scale = plot.LogScale{}
	}
	if a.Falling {
		dst.Scale = plot.InvertedScale{Normalizer: dst.Scale}
	}
}

// mostTicks bounds the number of intervals between labelled ticks.
const mostTicks = 6

func (a Axis) ticks() []plot.Tick {
	var ticks []plot.Tick
	switch span := a.Max - a.Min; {
	case a.Log && a.Max >= 100*a.Min:
		ticks = decades(a.Min, a.Max)
	case a.Log && a.Max >= 5*a.Min:
		ticks = roundValues(a.Min, a.Max)
	case !a.Epoch.IsZero():
		ticks = a.dates()
	case a.Clock:
		ticks = multiples(a.Min, a.Max, clockStep(span), clockText)
	default:
		ticks = multiples(a.Min, a.Max, roundStep(span), decimalText)
	}
	if a.Format != nil {
		for i := range ticks {
			ticks[i].Label = a.Format(ticks[i].Value)
		}
	}
	return ticks
}

// multiples returns a tick at each multiple of step in [lo, hi].
func multiples(lo, hi, step float64, label func(v, step float64) string) []plot.Tick {
	const slack = 1e-6
	var ticks []plot.Tick
	first := math.Ceil(lo/step - slack)
	for i := range mostTicks + 1 {
		if v := (first + float64(i)) * step; v <= hi+slack*step {
			ticks = append(ticks, plot.Tick{Value: min(max(v, lo), hi), Label: label(v, step)})
		}
	}
	return ticks
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that cuts span
// into at most mostTicks pieces.
func roundStep(span float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(span/mostTicks)))
	for _, m := range []float64{1, 2, 5} {
		if m*power*mostTicks >= span {
			return m * power
		}
	}
	return 10 * power
}

func decimalText(v, step float64) string {
	if v == 0 {
		return "0"
	}
	if step < 1e-4 || step >= 1e6 {
		return strconv.FormatFloat(v, 'g', 12, 64)
	}
	return strconv.FormatFloat(v, 'f', max(0, int(math.Ceil(-math.Log10(step)-1e-9))), 64)
}

const minute, hour, day = 60, 3600, 86400

func clockStep(span float64) float64 {
	for _, step := range []float64{
		1, 2, 5, 10, 15, 30,
		minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day,
	} {
		if step*mostTicks >= span {
			return step
		}
	}
	return roundStep(span/day) * day
}

func clockText(v, step float64) string {
	layout := "15:04"
	if step < minute {
		layout = time.TimeOnly
	}
	return time.Unix(int64(v), 0).UTC().Format(layout)
}

func (a Axis) dates() []plot.Tick {
	const room = 1.3 // for labels that are longer than numbers
	_, offset := a.Epoch.Zone()
	start := float64(a.Epoch.Unix()) + float64(offset)
	ticks := multiples(start+a.Min, start+a.Max, clockStep(room*(a.Max-a.Min)), func(v, step float64) string {
		if math.Mod(v, day) == 0 {
			return time.Unix(int64(v), 0).UTC().Format("2 Jan")
		}
		return clockText(v, step)
	})
	for i := range ticks {
		ticks[i].Value -= start
	}
	return ticks
}

// decades returns ticks at powers of ten.
func decades(lo, hi float64) []plot.Tick {
	first, last := int(math.Ceil(math.Log10(lo))), int(math.Floor(math.Log10(hi)))
	var ticks []plot.Tick
	for e := first; e <= last; e += 1 + (last-first)/(mostTicks+2) {
		ticks = append(ticks, logTick(math.Pow10(e)))
	}
	return ticks
}

// roundValues returns ticks at 1, 2 and 5 times powers of ten.
func roundValues(lo, hi float64) []plot.Tick {
	var ticks []plot.Tick
	for e := int(math.Floor(math.Log10(lo))); math.Pow10(e) <= hi; e++ {
		for _, m := range []float64{1, 2, 5} {
			if v := m * math.Pow10(e); lo <= v && v <= hi {
				ticks = append(ticks, logTick(v))
			}
		}
	}
	return ticks
}

func logTick(v float64) plot.Tick {
	return plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'g', 5, 64)}
}
