package traffic

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/calibration"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Calibration corrects the speeds that are estimated from one road's detectors.
// [Calibrate] learns it from days on which the true speeds are known.
type Calibration struct{ content calibrationContent }

type calibrationContent struct {
	estimate.CalibratedBlock
	Gain calibration.Gain `json:"gain"`
}

// A Gain is what a calibration does to the RMSE of speed, on truth that it was not trained on: Before
// and After in km/h, over so many Speeds. ByDay says that whole days were held out, and not stretches of one.
type Gain = calibration.Gain

// Gain returns the one that was measured in training.
func (c *Calibration) Gain() Gain { return c.content.Gain }

var calibrationKind = stored.Kind{Name: "road-calibration", Newest: 1}

// Save writes the calibration in a versioned format that [LoadCalibration] reads back exactly.
func (c *Calibration) Save(w io.Writer) error { return calibrationKind.Write(w, 1, c.content) }

// LoadCalibration reads one. A file that is cut off, altered or newer is an error.
func LoadCalibration(r io.Reader) (*Calibration, error) {
	c := new(Calibration)
	if err := calibrationKind.Read(r, &c.content); err != nil {
		return nil, err
	}
	if !c.content.WellFormed() {
		return nil, errors.New("the road-calibration is malformed: its sizes do not agree; calibrate again")
	}
	return c, nil
}

// ErrOtherRoad matches the errors that say that readings are not from a calibration's detectors.
var ErrOtherRoad = calibration.ErrOtherRoad

// Check returns an error unless the readings come from the calibration's stations, give
// or take a quarter of them, at its interval and with its quantities.
func (c *Calibration) Check(set *sensor.Set) error {
	return calibration.Check(&c.content.CalibratedBlock, set)
}

// Apply returns a model whose speeds are corrected. The set is the one that m was made from, and must pass Check.
func (c *Calibration) Apply(m *Model, set *sensor.Set) (*Model, error) {
	if err := c.Check(set); err != nil {
		return nil, err
	}
	if !m.HasBand() {
		return nil, errors.New("a model of format 1 cannot be calibrated; reconstruct it again")
	}
	calibrated, gain := *m, c.Gain()
	r := &calibrated.estimate.Road
	r.Correction = &estimate.Correction{
		Block: c.content.CalibratedBlock, Stations: calibration.SeriesOf(&m.estimate, set),
	}
	r.Notices = slices.Clone(r.Notices)
	r.Notices.Notef(notice.Calibrated,
		"the speeds are corrected by a calibration, so they may differ from the stations' own")
	if gain.After >= gain.Before {
		r.Notices.Warnf(notice.UselessCalibration, "the calibration did not lower the error on the truth that "+
			"it held out; leave it out, or calibrate on more days")
	}
	if own, usual := m.estimate.Road.Diagram.FreeSpeed, c.content.FreeSpeed; math.Abs(own/usual-1) > 0.2 {
		r.Notices.Warnf(notice.UnlikeCalibration,
			"the free speed is %.0f %% of that on the days of the calibration, which may not suit this one",
			100*own/usual)
	}
	return &calibrated, nil
}

// Corrects reports whether the model's speeds are corrected by this very calibration.
func (c *Calibration) Corrects(m *Model) bool {
	applied := m.estimate.Road.Correction
	return applied != nil && slices.EqualFunc(applied.Block.Members, c.content.Members, slices.Equal)
}

// A KnownDay is a time for which a road's true speeds are known, as from cameras or many probes.
type KnownDay struct {
	Readings *sensor.Set
	Model    *Model // made from them
	Truth    []sensor.Reading
}

// A DayError says which of the days, counted from 0, cannot be calibrated on.
type DayError struct {
	Day int
	Err error
}

func (e *DayError) Error() string { return fmt.Sprintf("day %d: %v", e.Day+1, e.Err) }
func (e *DayError) Unwrap() error { return e.Err }

// Calibrate trains a residual block to turn the days' estimates into their truth.
// They must all be of one road's stations. If ctx ends first, it returns its error.
func Calibrate(ctx context.Context, days ...KnownDay) (*Calibration, error) {
	if len(days) == 0 {
		return nil, errors.New("no day to calibrate on")
	}
	block := calibration.BlockFor(days[0].Readings)
	block.FreeSpeed = days[0].Model.estimate.Road.Diagram.FreeSpeed
	var examples []calibration.Example
	for i, day := range days {
		err := calibration.Check(&block, day.Readings)
		var own []calibration.Example
		if err == nil {
			own, err = calibration.Examples(day.Model.estimate, day.Readings, day.Truth, block, i, len(days))
		}
		if err != nil {
			return nil, &DayError{i, err}
		}
		examples = append(examples, own...)
	}
	gain, err := calibration.Learn(&block, ctx, examples, len(days), days[0].Model.estimate.Threads)
	if err != nil {
		return nil, err
	}
	return &Calibration{calibrationContent{block, gain}}, nil
}
