package godunov

import (
	"errors"
	"math"
)

// Progress tells how far the work has come.
type Progress struct {
	Cells   int     // of the grid that is being solved
	Done    float64 // the share of the domain's time that this grid has covered
	Updates float64 // so far, on all grids, as [Accuracy.Updates] counts them
	Error   float64 // the last estimate of [SystemResult.Error], or NaN before the first
}

// A meter counts the work of a job, and reports it.
type meter struct {
	Progress
	report   func(Progress) // or nil
	reported float64        // the updates at the last report
	limit    float64        // on the updates
}

var errOverspent = errors.New("the grid costs far more than was expected")

func newMeter(report func(Progress)) meter {
	return meter{Progress: Progress{Error: math.NaN()}, report: report, reported: math.Inf(-1), limit: math.Inf(1)}
}

// count adds a step that is tried at time t.
func (m *meter) count(s *scheme, t float64) {
	const between = 1 << 20 // updates between reports, which is a small part of a second
	m.Updates += float64(s.n) * s.effort()
	if m.report != nil && (m.Updates >= m.reported+between || m.Cells != s.n) {
		m.Cells, m.Done, m.reported = s.n, (t-s.domain.T.Min)/s.domain.T.Length(), m.Updates
		m.report(m.Progress)
	}
}

func (m *meter) overspent() bool { return m.Updates > m.limit }

// effort returns how many updates a step of one cell counts as.
func (s *scheme) effort() float64 {
	effort := s.flux.effort()
	if s.source != nil {
		effort += 0.75 * float64(s.m)
	}
	if s.problem.Viscosity > 0 {
		effort += 2 * float64(s.m)
	}
	return effort
}
