package godunov

import (
	"fmt"
	"math"
)

// A run refuses a grid past these limits before it allocates the field.
const (
	maxCells   = 1_000_000
	maxValues  = 100_000_000 // Cells × Times, which is 800 MB
	maxUpdates = 1e12        // cells × time steps, which would take hours
)

// Settings are the grid, the time step and the order.
type Settings struct {
	Cells int // equal cells over x
	Times int // evenly spaced times to keep, the first and last included

	// CFL, in (0, 1], is the time step as a share of the longest stable one.
	CFL float64
	// Step, unless zero, is the time step, and CFL is not used. Either way,
	// steps are shortened evenly to land on the times that are kept.
	Step float64

	// Order is 1 or 2. Zero means 1.
	Order int
	// Paper asks for the scheme of the paper's experiments, whatever Order is: Godunov's at first
	// order, with steps that the waves alone set. It samples its data, heedless of their breaks.
	Paper bool

	// Progress, unless nil, is called now and then during the work.
	Progress func(Progress)
}

// DefaultSettings returns 500 cells, 201 times, a CFL number of 0.8 and second order.
func DefaultSettings() Settings { return Settings{Cells: 500, Times: 201, CFL: 0.8, Order: 2} }

func (s Settings) secondOrder() bool { return s.Order == 2 && !s.Paper }

// withCells returns the settings for another grid, with a fixed step in proportion.
func (s Settings) withCells(cells int) Settings {
	s.Cells, s.Step = cells, s.Step*float64(s.Cells)/float64(cells)
	return s
}

// coarser returns the settings for half the cells. It keeps half the times if it
// can, or landing on them would hold the steps short and hide their error.
func (s Settings) coarser() Settings {
	if s.Times%2 == 1 {
		s.Times = s.Times/2 + 1
	}
	return s.withCells(s.Cells / 2)
}

// Validate reports a setting that is out of range. A grid may have a million
// cells and a hundred million values.
func (s Settings) Validate() error {
	switch {
	case s.Cells < 1 || s.Cells > maxCells:
		return fmt.Errorf("cells is %d; give from 1 to %d", s.Cells, maxCells)
	case s.Times < 2:
		return fmt.Errorf("times is %d; keep at least 2, the first and the last", s.Times)
	case s.Times > maxValues/s.Cells:
		return fmt.Errorf("%d cells at %d times is past the limit of %d values; use fewer cells or times",
			s.Cells, s.Times, maxValues)
	case s.Order < 0 || s.Order > 2:
		return fmt.Errorf("the order is %d; give 1 or 2", s.Order)
	case !(s.Step >= 0) || math.IsInf(s.Step, 0):
		return fmt.Errorf("the time step is %g; give a positive number, or zero to have it chosen", s.Step)
	case s.Step == 0 && !(s.CFL > 0 && s.CFL <= 1):
		return fmt.Errorf("the CFL number is %g; give one above 0 and at most 1", s.CFL)
	}
	return nil
}
