package sensor

import (
	"context"
	"iter"
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/notice"
)

// Points streams the times and positions of a file, row by row and in native
// units, with NaN for a blank. It ends after an error.
//
// The file is in the native format, or has the headers of f.Source and is read
// in its units, clock and direction. Of the rest of f, Points uses only Zone,
// Decimal, DateOrder, Sheet and Notices.
func Points(path string, f Format) iter.Seq2[field.Point, error] {
	return PointsContext(context.Background(), path, f)
}

// PointsContext is [Points] that ends with the context's error, even while it waits on a pipe.
func PointsContext(ctx context.Context, path string, f Format) iter.Seq2[field.Point, error] {
	return func(yield func(field.Point, error) bool) {
		c, err := openCompanion(ctx, path, f, true)
		if err == nil {
			defer c.close()
			err = c.eachPoint(func(p field.Point) bool { return yield(p, nil) })
		}
		if err != nil {
			yield(field.Point{}, advice.Fields.Word(err))
		}
	}
}

// eachPoint passes each row's point to yield, until that returns false.
func (c *companion) eachPoint(yield func(field.Point) bool) error {
	shift := stampShifts[c.stamp] * c.format.Source.Interval
	latest, repeated := make(map[float64]float64), 0 // by position, in an hour that came twice
	for c.in.Next() {
		t, err := c.times.read(c.in)
		if err != nil {
			return err
		}
		for _, station := range c.wide {
			if !yield(field.Point{T: t + shift, X: station.x}) {
				return nil
			}
		}
		if c.wide != nil {
			continue
		}
		x, _, err := c.readPosition()
		if again := c.times.again; again > 0 && !math.IsNaN(x) {
			if before, seen := latest[x]; seen && t <= before && before < t+again {
				t += again
			}
			latest[x] = t
			repeated++
		}
		if err != nil || !yield(field.Point{T: t + shift, X: x}) {
			return err
		}
	}
	if repeated > 0 {
		c.set.warnf(notice.RepeatedHour, "%d times came twice in %v, as the clocks went back, "+
			"and were taken as the first pass until they go back too; "+
			"to settle it, add the offset from UTC, as in 01:30-05:00", repeated, c.times.zone)
	}
	if shift != 0 {
		c.set.notef(notice.StampAssumed, "the times mark the %s of an interval, as the readings' did, "+
			"and were moved by %+g s to its centre", c.stamp, shift)
	}
	c.finish()
	return c.in.Err()
}
