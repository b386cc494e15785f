package training

import "math"

// March cuts a long time into windows, which are trained in turn, each from the last
// one's final state (Wight and Zhao, 2021; Krishnapriyan et al., 2021).
//
// A window's length follows the residual, as a time step follows its error estimate. One
// that is far off is tried again at about half the length, and the next is scaled by how the
// last one did. The steps that are left always suffice to reach the end.
type March struct {
	End float64
	// Cut returns the end, at most End, of a window from start. At pace 1 that is the length
	// that one network is expected to fit. It must reach End at a great enough pace.
	Cut func(start, pace float64) float64
	// Tolerance is the residual to aim at. Zero keeps the pace.
	Tolerance float64
	// Steps are those of the whole march, and WindowSteps the most of one window.
	Steps, WindowSteps int
}

// Position is how far a march has come.
type Position struct {
	Time  float64 `json:"time"`
	Pace  float64 `json:"pace"`
	Spent int     `json:"spent"` // steps, those of rejected windows included
}

// Begin returns the position at which a march starts.
func (m March) Begin(start float64) Position { return m.afford(Position{Time: start, Pace: 1}) }

// Windows returns how many are left at the position's pace, or any number above most.
func (m March) Windows(at Position, most int) int {
	count := 0
	for t := at.Time; t < m.End && count <= most; count++ {
		t = m.Cut(t, at.Pace)
	}
	return count
}

// Advance takes the outcome of the window that begins at a position. It returns the
// next position, and whether the window is kept.
func (m March) Advance(at Position, steps int, residual float64) (next Position, kept bool) {
	const (
		rejected       = 3        // times the tolerance
		shrink, growth = 0.7, 1.3 // the most that the pace changes by after a kept window
	)
	at.Spent += steps
	end := m.Cut(at.Time, at.Pace)
	if m.Tolerance == 0 {
		at.Time = end
		return m.afford(at), true
	}
	excess := residual / m.Tolerance
	if !(excess <= rejected) {
		retry := m.afford(Position{Time: at.Time, Pace: at.Pace / 2, Spent: at.Spent})
		if m.affords(retry) && m.Cut(retry.Time, retry.Pace)-at.Time <= shrink*(end-at.Time) {
			return retry, false
		}
	}
	at.Time = end
	if !math.IsNaN(excess) {
		at.Pace *= min(max(1/math.Sqrt(excess), shrink), growth)
	}
	return m.afford(at), true
}

func (m March) affords(at Position) bool {
	most := (m.Steps - at.Spent) / m.WindowSteps
	return m.Windows(at, most) <= most
}

// afford quickens the pace until the steps that are left suffice.
func (m March) afford(at Position) Position {
	for !m.affords(at) && m.Cut(at.Time, at.Pace) < m.End {
		at.Pace *= 1.1
	}
	return at
}
