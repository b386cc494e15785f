package traffic

import (
	"cmp"
	"math"
)

// A Section is the stretch of road that one station stands for.
type Section struct {
	From, To float64 // m
	Lanes    int     // 0 if unknown
	// FreeSpeed, in km/h, is NaN if traffic never flowed freely there.
	FreeSpeed float64
	// PeakFlow, in veh/h, is the highest mean over 15 minutes, and so a lower
	// bound of the capacity. It is NaN without trusted counts.
	PeakFlow float64
	// Capacity, in veh/h, is NaN unless a queue shows it. Where one discharged at
	// about the peak flow into the section, it is that flow. Where one stood in the
	// section, it is the apex of the triangular diagram through its readings.
	Capacity float64
}

// Sections returns the road's, in order. They meet midway between stations, or
// at the layout's ramps and lane drops. Probes, and models of format 1, have none.
func (m *Model) Sections() []Section {
	var sections []Section
	x0, unknown := m.estimate.Road.X[0], math.NaN()
	for _, s := range m.estimate.Road.Sections {
		sections = append(sections, Section{x0 + s.X[0], x0 + s.X[1], s.Lanes, cmp.Or(s.FreeSpeed, unknown),
			cmp.Or(s.PeakFlow, unknown), cmp.Or(s.Capacity, unknown)})
	}
	return sections
}
