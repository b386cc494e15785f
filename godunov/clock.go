package godunov

import (
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/exp/stats"
)

// clock holds what chooses the time steps, apart from the waves and the source.
type clock struct {
	stops      []float64 // the times still to come on which a step must land
	breaks     []float64 // those at which the data jump or bend
	sinceBreak int       // steps since the last of them, or the start
	paced      bool      // whether anything but the waves changes the solution
	caution    float64   // half the last step that was taken back, growing again since
}

// startClock also finds the first speed of the waves.
func (s *scheme) startClock() error {
	s.caution = math.Inf(1)
	span, v := s.domain.T, s.survey
	if !s.settings.Paper {
		s.stops, s.breaks = v.inTime().cuts(span.Length()/float64(s.n)), v.inTime().breaks()
		s.paced = s.implicit != nil || v.inTime().varies() || v.fluxInX.varies()
	}
	t, sloped := span.Min+4*hair(span), s.sloped
	if err := s.padEnds(t); err != nil {
		return err
	}
	s.sloped = false
	err := s.flux.fill(t, 0)
	s.sloped = sloped
	return err
}

// stabilityLimit returns the longest stable step for waves of the given speed.
func (s *scheme) stabilityLimit(speed float64) float64 { return s.flux.courant() * s.dx / speed }

// allowedStep returns the longest step that may be tried next.
func (s *scheme) allowedStep() float64 {
	limit := s.stabilityLimit(s.speed)
	if s.settings.Step > 0 {
		return min(s.settings.Step, limit*(1+roundoff), s.caution, s.source.longestStep())
	}
	if s.paced {
		// Slow waves must not allow long steps. This limit shrinks with the cells, so
		// that a finer grid is finer in time too, and a coarser one shows that error.
		const growthTimes = 20
		limit = min(limit, min(s.domain.T.Length(), growthTimes*s.source.bulkGrowthTime())/float64(s.n))
	}
	return min(s.settings.CFL*min(limit, s.source.longestStep()), s.caution)
}

func (s *scheme) tooLong(dt float64) bool { return dt > s.allowedStep()*(1+2*roundoff) }

// unstable reports whether the waves on the faces proved too fast for a step.
func (s *scheme) unstable(dt float64) bool {
	// Half a step that was far too long gives speeds that mean nothing.
	const mostShortening = 4
	limit := s.stabilityLimit(s.speed)
	if s.settings.Step == 0 && !(limit > dt/mostShortening) || math.IsNaN(limit) {
		s.speed = mostShortening * s.flux.courant() * s.dx / dt
	}
	if s.settings.Paper {
		return s.tooLong(dt)
	}
	return !(dt <= limit*(1+3*roundoff))
}

// advance steps the cells from time start through duration, landing on each stop.
func (s *scheme) advance(ctx context.Context, start, duration float64) error {
	near := 1e-9*duration + 8*hair(s.domain.T)
	for len(s.stops) > 0 && s.stops[0] < start+duration-near {
		if part := s.stops[0] - start; part > near {
			if err := s.march(ctx, start, part); err != nil {
				return err
			}
			start, duration = s.stops[0], duration-part
		}
		if _, isBreak := slices.BinarySearch(s.breaks, s.stops[0]); isBreak {
			s.sinceBreak = 0
		}
		s.stops = s.stops[1:]
	}
	return s.march(ctx, start, duration)
}

// march takes equal steps, and divides what is left anew when they prove too long
// or needlessly short.
func (s *scheme) march(ctx context.Context, start, duration float64) error {
	const recovery = 1.1 // of caution at each step; a faster one has more steps taken back
	needed := func(duration float64) float64 { return max(1, math.Ceil(duration/s.allowedStep()*(1-roundoff))) }
	for duration > 0 {
		if err := s.checkStep(start); err != nil {
			return err
		}
		steps, done := needed(duration), 0.0
		dt := duration / steps
		for done < steps && (done == 0 || recovery*needed((steps-done)*dt) >= steps-done) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if s.meter.overspent() {
				return errOverspent
			}
			taken, err := s.try(start+(done+0.5)*dt, dt)
			if err != nil {
				return err
			}
			if !taken {
				break
			}
			done++
			s.sinceBreak++
			s.caution *= recovery
		}
		start, duration = start+done*dt, (steps-done)*dt
	}
	return nil
}

// checkStep reports a fixed step that is unstable, and one so short that the run would not end.
func (s *scheme) checkStep(t float64) error {
	const shorter = "use a shorter step, or zero to have it chosen"
	step, fixed, limit := s.allowedStep(), s.settings.Step, s.stabilityLimit(s.speed)
	steps := s.domain.T.Length() / step
	switch {
	case fixed > limit*(1+roundoff):
		return fmt.Errorf("the time step %g is above the stability limit %.5g "+
			"(top wave speed %.5g, cell width %.5g); %s", fixed, limit, s.speed, s.dx, shorter)
	case fixed <= step && steps*float64(s.n+2) <= maxUpdates:
		return nil
	case s.obstacle != nil:
		return s.obstacle
	case fixed > step:
		return fmt.Errorf("the time step %g is too long for how fast the solution changes at t = %.6g; %s", fixed, t,
			shorter)
	case s.steps == 0 && math.IsInf(s.caution, 1):
		return fmt.Errorf("%.3g time steps on %d cells (top wave speed %.5g) is past the limit of %g cell updates; "+
			"use fewer cells or a shorter time", steps, s.n, s.speed, maxUpdates)
	}
	j := s.mostExtreme()
	return fmt.Errorf("at t = %.6g the time step has fallen to %.3g, with %s at x = %.6g; "+
		"the solution may blow up there, or reach states at which the law is not defined",
		t, step, s.describe(s.cells, j), s.centres[j])
}

// mostExtreme returns the cell whose variables are furthest from their means.
func (s *scheme) mostExtreme() (cell int) {
	most := 0.0
	for k, row := range s.cells {
		mean := stats.Mean(row)
		for j, u := range row {
			if distance := math.Abs(u-mean) / scaleOf(s.met[k]); distance > most {
				cell, most = j, distance
			}
		}
	}
	return cell
}
