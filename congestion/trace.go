package congestion

import (
	"math"
	"slices"
)

// In a queue, all that happens moves upstream at the speed of the jam waves. So a
// queued point's cause is found by following its wave back, downstream and to
// earlier times, up to where it left free flow. That holds also for what is left of
// a queue after its cause has gone, and for stop-and-go waves that have left theirs.

const (
	// A queue has not ended until the speed has risen to this many times the queue speed,
	recovery = 1.25
	// and has stayed there for this many seconds: the lull between two stop-and-go waves is shorter.
	longestLull = 300
)

// A sheet is one span of a road, seen along its waves. Wave w crosses column j at row from + w - lags[j].
type sheet struct {
	*Road
	span
	step   float64 // s between rows
	lags   []int
	traces [][]*trace // by wave
}

// A trace is the part of one wave that lies in one queue.
type trace struct {
	*sheet
	wave       int
	tail, head int     // its first and last column
	t, x       float64 // of its source, which is at its head
	early      bool    // whether the real source lies before the sheet's first row
	beyond     bool    // whether it lies further on than the readings reach
	shownIn    []int   // the rows in which readings show it
	totals     Totals
	cause      *activation // nil until one is found
}

func (s *sheet) row(wave, column int) int { return s.from + wave - s.lags[column] }

func (r *Road) newSheet(rows span) *sheet {
	t, x := r.Speed.T, r.Speed.X
	s := &sheet{Road: r, span: rows, step: t[rows.from+1] - t[rows.from]}
	closed := make([][]float64, len(x))
	for j := range x {
		s.lags = append(s.lags, int(math.Round((x[j]-x[0])*kmh/r.WaveSpeed/s.step)))
		closed[j] = s.withoutLulls(j)
	}
	s.traces = make([][]*trace, s.to-s.from+s.lags[len(x)-1])
	speeds := make([]float64, len(x))
	for wave := range s.traces {
		for j := range speeds {
			speeds[j] = math.NaN()
			if i := wave - s.lags[j]; 0 <= i && i < len(closed[j]) {
				speeds[j] = closed[j][i] / r.queueSpeed(j)
			}
		}
		s.follow(wave, speeds)
	}
	if r.Readings != nil {
		s.weighEvidence()
	}
	return s
}

// withoutLulls returns a column's speeds with their brief peaks cut off: their morphological opening.
func (s *sheet) withoutLulls(column int) []float64 {
	speeds, reach := make([]float64, s.to-s.from), int(longestLull/2/s.step)
	for i := range speeds {
		speeds[i] = s.Speed.At(s.from+i, column)
	}
	for _, extreme := range []func([]float64) float64{slices.Min[[]float64], slices.Max[[]float64]} {
		before := slices.Clone(speeds)
		for i := range speeds {
			speeds[i] = extreme(before[max(i-reach, 0):min(i+reach+1, len(before))])
		}
	}
	return speeds
}

// follow finds a wave's traces from its speeds, which are in units of the queue
// speed, and NaN outside the sheet.
func (s *sheet) follow(wave int, speeds []float64) {
	x := s.Speed.X
	for j := 0; j < len(speeds); j++ {
		if !(speeds[j] < 1) {
			continue
		}
		c := &trace{sheet: s, wave: wave, tail: j}
		for ; j < len(speeds) && speeds[j] < recovery; j++ {
			if speeds[j] < 1 {
				c.head = j
			}
		}
		c.t, c.x = s.Speed.T[s.row(wave, c.head)], x[c.head]
		switch next := c.head + 1; {
		case next == len(speeds):
			c.beyond = true
		case math.IsNaN(speeds[next]):
			c.early = true
		default:
			c.x += (x[next] - c.x) * (1 - speeds[c.head]) / (speeds[next] - speeds[c.head])
		}
		// The slow road to each side of the queue belongs to it.
		from := c.tail
		for from > 0 && speeds[from-1] < recovery {
			from--
		}
		for k := from; k < j; k++ {
			i := s.row(wave, k)
			c.totals.add(s.rowExtent(s.span, i).Length()/hour*cell(x, k).Length()/1000, s.rates(i, k))
		}
		s.traces[wave] = append(s.traces[wave], c)
	}
}

// weight says how much a trace counts in placing a bottleneck: the more, the longer and slower it is.
func (c *trace) weight() float64 { return c.totals.QueueKmHours + c.DelaySpeed*c.totals.LostHours }

// adoptStrays gives each trace without a cause that of one that it touches: on the
// wave before it, or else on the wave after it.
func (s *sheet) adoptStrays() {
	adopt := func(own, neighbours []*trace) {
		for _, c := range own {
			for _, other := range slices.Backward(neighbours) {
				if c.cause == nil && other.cause != nil && c.tail <= other.head+1 && other.tail <= c.head+1 {
					c.cause = other.cause
					c.cause.traces = append(c.cause.traces, c)
				}
			}
		}
	}
	for wave := 1; wave < len(s.traces); wave++ {
		adopt(s.traces[wave], s.traces[wave-1])
	}
	for wave := len(s.traces) - 2; wave >= 0; wave-- {
		adopt(s.traces[wave], s.traces[wave+1])
	}
}
