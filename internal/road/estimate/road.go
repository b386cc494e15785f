package estimate

import (
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/road/detectors"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Model is a road's estimate: what is stored, and all that evaluating it needs.
type Model struct {
	Road    Road
	Windows []Window
	Threads int // the most that evaluation uses; zero means all processors
}

// Road is what all windows share. Their times and positions, and its own from
// Blanks on, count from T[0] and X[0]. docs/road-model-format.md describes each.
type Road struct {
	T            [2]float64         `json:"t"`
	X            [2]float64         `json:"x"`
	Zone         string             `json:"zone,omitempty"`
	Diagram      Diagram            `json:"diagram"`
	Speed        gp.Covariance      `json:"speed"`
	Jam          *JamBranch         `json:"jam,omitempty"`     // nil without jams
	Density      *densityRegression `json:"density,omitempty"` // format 1 only
	Architecture Architecture       `json:"architecture"`

	// These came with format 2.
	Source    sensor.Source   `json:"source,omitzero"`
	Notices   notice.List     `json:"notices,omitempty"`
	States    []gp.Covariance `json:"states,omitempty"` // of speed in a queue and in free flow; nil without fronts
	Rates     *PassingRates   `json:"rates,omitempty"`  // nil if density is unknown
	Blanks    [][2]float64    `json:"blanks,omitempty"`
	Lanes     []LaneCount     `json:"lanes,omitempty"`
	Junctions []Junction      `json:"junctions,omitempty"`
	Sections  []Section       `json:"sections,omitempty"`
	Fronts    []Front         `json:"fronts,omitempty"`
	Stations  []StationFactor `json:"stations,omitempty"`

	Distrusted []detectors.Verdict `json:"distrusted,omitempty"`
	Band       *Band               `json:"band,omitempty"`
	Correction *Correction         `json:"correction,omitempty"`

	// These came with format 3.
	VehicleLength float64 `json:"vehicle_length,omitempty"` // as it was given, in m
	Ramps         []Ramp  `json:"ramps,omitempty"`
}

// Domain returns the time and the stretch of road that the readings cover.
func (m *Model) Domain() law.Domain {
	return law.Domain{
		T: law.Interval{Min: m.Road.T[0], Max: m.Road.T[1]}, X: law.Interval{Min: m.Road.X[0], Max: m.Road.X[1]},
	}
}

// Covers reports whether the model has an estimate at p: in its domain, give or
// take 0.1 s and 0.1 m for rounding, and not in a long gap between the readings.
func (m *Model) Covers(p field.Point) bool {
	const slack = 0.1
	r := &m.Road
	t := p.T - r.T[0]
	n := sort.Search(len(r.Blanks), func(n int) bool { return r.Blanks[n][1]-slack > t })
	return r.T[0]-slack <= p.T && p.T <= r.T[1]+slack && r.X[0]-slack <= p.X && p.X <= r.X[1]+slack &&
		(n == len(r.Blanks) || t <= r.Blanks[n][0]+slack)
}

// HasDensity reports whether the model gives density and flow as well as speed.
func (m *Model) HasDensity() bool { return m.Road.Rates != nil || m.Road.Density != nil }

func (r *Road) Local(p field.Point) field.Point { return field.Point{T: p.T - r.T[0], X: p.X - r.X[0]} }

// A Section is a Section as it is stored, with zero for what is unknown.
type Section struct {
	X         [2]float64 `json:"x"`
	Lanes     int        `json:"lanes"`
	FreeSpeed float64    `json:"free_speed"`
	PeakFlow  float64    `json:"peak_flow"`
	Capacity  float64    `json:"capacity"`
}
