package traffic

import (
	"math"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Model is a reconstructed road.
type Model struct {
	road     road
	windows  []window
	settings Settings // zero for a model that was loaded
}

// road is what all windows share. Their times and positions, and its own from
// Blanks on, count from T[0] and X[0]. docs/road-model-format.md describes each.
type road struct {
	T            [2]float64         `json:"t"`
	X            [2]float64         `json:"x"`
	Zone         string             `json:"zone,omitempty"`
	Diagram      diagram            `json:"diagram"`
	Speed        gp.Covariance      `json:"speed"`
	Jam          *jamBranch         `json:"jam,omitempty"`     // nil without jams
	Density      *densityRegression `json:"density,omitempty"` // format 1 only
	Architecture architecture       `json:"architecture"`

	// The rest came with format 2.
	Source    sensor.Source   `json:"source,omitzero"`
	Notices   notice.List     `json:"notices,omitempty"`
	States    []gp.Covariance `json:"states,omitempty"` // of speed in a queue and in free flow; nil without fronts
	Rates     *passingRates   `json:"rates,omitempty"`  // nil if density is unknown
	Blanks    [][2]float64    `json:"blanks,omitempty"`
	Lanes     []laneCount     `json:"lanes,omitempty"`
	Junctions []junction      `json:"junctions,omitempty"`
	Sections  []section       `json:"sections,omitempty"`
	Fronts    []front         `json:"fronts,omitempty"`
	Stations  []stationFactor `json:"stations,omitempty"`

	Distrusted []distrust  `json:"distrusted,omitempty"`
	Band       *errorBand  `json:"band,omitempty"`
	Correction *correction `json:"correction,omitempty"`
}

// Domain returns the time and the stretch of road that the readings cover.
func (m *Model) Domain() law.Domain {
	return law.Domain{T: law.Interval{Min: m.road.T[0], Max: m.road.T[1]}, X: law.Interval{Min: m.road.X[0], Max: m.road.X[1]}}
}

// Zone returns the name of the readings' time zone, for sensor.Format, or "" if they had none.
func (m *Model) Zone() string { return m.road.Zone }

// Source returns how the readings were read, for sensor.Format, so that points
// and truths can be read alike. A model of format 1 has the zero Source.
func (m *Model) Source() sensor.Source { return m.road.Source }

// Covers reports whether the model has an estimate at p: in its domain, give or
// take 0.1 s and 0.1 m for rounding, and not in a long gap between the readings.
func (m *Model) Covers(p field.Point) bool {
	const slack = 0.1
	r := &m.road
	t := p.T - r.T[0]
	n := sort.Search(len(r.Blanks), func(n int) bool { return r.Blanks[n][1]-slack > t })
	return r.T[0]-slack <= p.T && p.T <= r.T[1]+slack && r.X[0]-slack <= p.X && p.X <= r.X[1]+slack &&
		(n == len(r.Blanks) || t <= r.Blanks[n][0]+slack)
}

// HasDensity reports whether the model gives density and flow as well as speed.
func (m *Model) HasDensity() bool { return m.road.Rates != nil || m.road.Density != nil }

// Diagram returns the fitted diagram, in km/h and veh/km. The free speed is NaN
// if even the fastest readings are queued, the wave speed if the readings hold too
// little of a jam, and the jam density unless they give densities in one.
func (m *Model) Diagram() lwr.Triangular {
	d := m.road.Diagram.triangle()
	if d.FreeSpeed < m.QueueSpeed() {
		d.FreeSpeed = math.NaN()
	}
	if !m.road.Diagram.Jammed {
		d.WaveSpeed = math.NaN()
	}
	if d.JamDensity == 0 {
		d.JamDensity = math.NaN()
	}
	return d
}

// QueueSpeed returns the speed, in km/h, below which traffic counts as queued.
func (m *Model) QueueSpeed() float64 { return m.road.Diagram.queueSpeed() }

func (r *road) local(p field.Point) field.Point { return field.Point{T: p.T - r.T[0], X: p.X - r.X[0]} }
