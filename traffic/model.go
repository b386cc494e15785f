package traffic

import (
	"io"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// State is the traffic at one time and place: Speed in km/h, Density in veh/km
// and Flow in veh/h. What is unknown is NaN.
type State = series.State

// StateOf returns a reading's state, filled in by flow = density × speed.
func StateOf(r sensor.Reading) State { return series.StateOf(r) }

// A Model is a reconstructed road. It is safe for concurrent use.
type Model struct{ estimate estimate.Model }

// Load reads a model. A file that is cut off, altered or newer is an error.
func Load(r io.Reader) (*Model, error) {
	loaded, err := estimate.Load(r)
	if err != nil {
		return nil, err
	}
	return &Model{loaded}, nil
}

// Save writes the model in a versioned format that [Load] reads back exactly.
func (m *Model) Save(w io.Writer) error { return m.estimate.Save(w) }

// Predict stores the state at each point in dst, which has the same length. States
// that the model does not cover are NaN. It is much faster for many points at once
// than for one at a time.
//
// Where a front's place is unsure, each quantity is its own mean over the
// possible places, so flow is then less than density times speed.
func (m *Model) Predict(dst []State, points []field.Point) { m.estimate.Predict(dst, points) }

// Domain returns the time and the stretch of road that the readings cover.
func (m *Model) Domain() law.Domain { return m.estimate.Domain() }

// Covers reports whether the model has an estimate at p: in its domain, give or
// take 0.1 s and 0.1 m for rounding, and not in a long gap between the readings.
func (m *Model) Covers(p field.Point) bool { return m.estimate.Covers(p) }

// HasDensity reports whether the model gives density and flow as well as speed.
func (m *Model) HasDensity() bool { return m.estimate.HasDensity() }

// HasBand reports whether the model has a band. Those of format 1 have none.
func (m *Model) HasBand() bool { return m.estimate.Road.Band != nil }

// Band stores the edges of a band that holds the true speed at about 90 % of all
// points, in km/h. They are NaN where the model has no estimate, and if it has
// no band. It panics if the lengths differ.
func (m *Model) Band(low, high []float64, points []field.Point) {
	m.PredictWithBand(make([]State, len(points)), low, high, points)
}

// PredictWithBand is Predict and Band together, for the cost of one.
func (m *Model) PredictWithBand(dst []State, low, high []float64, points []field.Point) {
	m.Predict(dst, points)
	m.estimate.BandAround(low, high, points, dst)
}

// Zone returns the name of the readings' time zone, for sensor.Format, or "" if they had none.
func (m *Model) Zone() string { return m.estimate.Road.Zone }

// Source returns how the readings were read, for sensor.Format, so that points
// and truths can be read alike. A model of format 1 has the zero Source.
func (m *Model) Source() sensor.Source { return m.estimate.Road.Source }

// Diagram returns the fitted diagram, in km/h and veh/km. The free speed is NaN
// if even the fastest readings are queued, the wave speed if the readings hold too
// little of a jam, and the jam density unless they give densities in one.
func (m *Model) Diagram() lwr.Triangular {
	d := m.estimate.Road.Diagram.Triangle()
	if d.FreeSpeed < m.QueueSpeed() {
		d.FreeSpeed = math.NaN()
	}
	if !m.estimate.Road.Diagram.Jammed {
		d.WaveSpeed = math.NaN()
	}
	if d.JamDensity == 0 {
		d.JamDensity = math.NaN()
	}
	return d
}

// QueueSpeed returns the speed, in km/h, below which traffic counts as queued.
func (m *Model) QueueSpeed() float64 { return m.estimate.Road.Diagram.QueueSpeed() }

// Notices say what the model lacks, where it had little to go by, and which of
// its values are assumed more than fitted.
func (m *Model) Notices() notice.List {
	const freeway = 80 // km/h
	notices, d := slices.Clone(m.estimate.Road.Notices), m.Diagram()
	switch {
	case math.IsNaN(d.WaveSpeed):
		notices.Notef(notice.IncompleteDiagram,
			"the readings hold too little of a jam to give a wave speed, a capacity or a jam density")
	case math.IsNaN(d.JamDensity):
		notices.Notef(notice.IncompleteDiagram, "capacity and jam density need flows or densities from within a jam")
	}
	switch {
	case math.IsNaN(d.FreeSpeed):
		notices.Notef(notice.IncompleteDiagram, "even the fastest readings are as slow as a queue, so they give "+
			"no free speed or capacity; if traffic did flow freely, check the unit of speed")
	case d.FreeSpeed < freeway:
		notices.Notef(notice.LowFreeSpeed, "the free speed is that of the fastest readings; if traffic never "+
			"flowed freely, the real one is higher, and so is the capacity")
	}
	return notices
}
