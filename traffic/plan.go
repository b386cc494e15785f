package traffic

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/capacity"
	"github.com/stackpinn/stackpinn/internal/road/detectors"
	"github.com/stackpinn/stackpinn/internal/road/fronts"
	"github.com/stackpinn/stackpinn/internal/road/kriging"
	"github.com/stackpinn/stackpinn/internal/road/network"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// Settings say how much work to do, and what is known of the road. All else is chosen from the readings.
type Settings struct {
	Steps   int // of training in each window, at least 1
	Threads int // for the plan and its model; zero means all processors. The results do not depend on it.

	// Layout gives the lanes, the ramps and their counts, as far as they are
	// known. It may be nil.
	Layout *layout.Road
	// VehicleLength is the mean length of a vehicle and a detector together, in m,
	// which turns occupancy into density. If it is zero it is fitted in free flow.
	VehicleLength float64
}

// DefaultSettings returns the settings for any road.
func DefaultSettings() Settings { return Settings{Steps: 600} }

// Reconstruct estimates a road's state from its readings, with the default settings.
func Reconstruct(ctx context.Context, set *sensor.Set) (*Model, error) {
	plan, err := NewPlan(ctx, set, DefaultSettings())
	if err != nil {
		return nil, err
	}
	return plan.Train(ctx, Hooks{})
}

// A Plan is a reconstruction whose covariances, diagram and windows have been
// chosen, and whose windows are still to be trained. They are independent of
// each other.
type Plan struct {
	settings Settings
	set      *sensor.Set
	input    string // see inputHash
	fit      *kriging.Fit
	regimes  *fronts.Regimes // nil unless the road has fronts
	trainer  *network.Trainer
}

// NewPlan studies the readings, which takes a few seconds. It is an error if
// they are too few to say anything, lie on two roads, or contradict the layout.
func NewPlan(ctx context.Context, set *sensor.Set, settings Settings) (*Plan, error) {
	if err := cmp.Or(settings.Layout.Check(set), detectors.CheckOneRoad(set)); err != nil {
		return nil, err
	}
	return newPlan(ctx, set, settings)
}

func newPlan(ctx context.Context, set *sensor.Set, settings Settings) (*Plan, error) {
	const shortest, longest = 1, 30 // m
	if settings.Steps < 1 || settings.Threads < 0 {
		return nil, errors.New("the steps must be at least 1, and the threads not negative")
	}
	if length := settings.VehicleLength; length != 0 && !(shortest <= length && length <= longest) {
		return nil, fmt.Errorf("a vehicle length of %g m is not between %d and %d m", length, shortest, longest)
	}
	readings, err := survey.New(set, settings.Layout, settings.VehicleLength, settings.Threads)
	if err != nil {
		return nil, err
	}
	p := &Plan{settings: settings, set: set, input: inputHash(set, settings)}
	if !readings.Probes {
		p.regimes = fronts.FindRegimes(readings)
	}
	if p.fit, err = kriging.New(ctx, readings); err != nil {
		return nil, err
	}
	r := &p.fit.Road
	if r.States == nil {
		p.regimes = nil
	}
	r.Diagram = capacity.FitDiagram(readings.Samples, -series.Kmh/p.fit.Pace(), r.Jam != nil)
	if r.Diagram.Jammed {
		kriging.NoteUntimedWaves(readings, p.fit.Timed)
	}
	r.Sections = capacity.Sections(p.fit, p.regimes)
	r.Source, r.VehicleLength, r.Distrusted = set.Source, settings.VehicleLength, readings.Distrusted
	if set.Frame.Zone != nil {
		r.Zone = set.Frame.Zone.String()
	}
	p.trainer = network.NewTrainer(p.fit, settings.Steps)
	return p, nil
}

// Domain returns that of the model to come.
func (p *Plan) Domain() law.Domain { return p.fit.Survey.Domain }

// Windows returns the number of windows.
func (p *Plan) Windows() int { return len(p.fit.Subdomains) }

// Notices are the warnings and notes that are known before training. The model has them too.
func (p *Plan) Notices() notice.List { return slices.Clone(p.fit.Survey.Notices) }

// Fingerprint returns a digest of the input and the settings, which is all that decides the model.
func (p *Plan) Fingerprint() string { return fmt.Sprintf("%s-%d", p.input, p.settings.Steps) }

// inputHash digests the readings and what is known of the road.
func inputHash(set *sensor.Set, settings Settings) string {
	hash := sha256.New()
	write := func(readings []sensor.Reading) {
		fmt.Fprintln(hash, len(readings))
		for _, r := range readings {
			values := []float64{r.Time, r.Position, r.Speed, r.Density, r.Flow, r.Occupancy}
			for i, v := range values {
				if math.IsNaN(v) {
					values[i] = -1 // NaN has many spellings
				}
			}
			binary.Write(hash, binary.LittleEndian, values)
		}
	}
	write(set.Readings)
	d := survey.DomainOf(set)
	fmt.Fprintln(hash, set.Probes, set.Interval, d.X.Min, d.X.Max, settings.VehicleLength)
	if known := settings.Layout; known != nil {
		for _, lanes := range known.Lanes {
			fmt.Fprintln(hash, lanes.From, lanes.Count)
		}
		for _, ramp := range known.Ramps {
			fmt.Fprintln(hash, ramp.At, ramp.Off)
			write(ramp.Counts)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// ErrTooFewReadings matches the errors that say that the readings cannot give an estimate.
var ErrTooFewReadings = series.ErrTooFewReadings
