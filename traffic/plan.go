package traffic

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// Settings say how much work to do, and what is known of the road. All else is chosen from the readings.
type Settings struct {
	Steps   int // of training in each window, at least 1
	Threads int // zero means all processors; the results do not depend on it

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
	settings    Settings
	survey      *survey
	road        road
	subdomains  []subdomain
	changes     [][]stockChange
	regimes     *regimes // nil unless the road has fronts
	fingerprint string
}

// NewPlan studies the readings, which takes a few seconds. It is an error if
// they are too few to say anything, or contradict the layout.
func NewPlan(ctx context.Context, set *sensor.Set, settings Settings) (*Plan, error) {
	if err := settings.Layout.Check(set); err != nil {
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
	s, err := newSurvey(set, settings)
	if err != nil {
		return nil, err
	}
	p := &Plan{settings: settings, survey: s, fingerprint: fingerprint(set, settings)}
	p.road = road{
		T: [2]float64{s.domain.T.Min, s.domain.T.Max}, X: [2]float64{s.domain.X.Min, s.domain.X.Max},
		Architecture: architecture{Blocks: 1, Hidden: []int{24, 24}},
		Source:       set.Source, Blanks: s.blanks(), Distrusted: s.distrusted,
	}
	p.road.setLayout(s)
	if set.Frame.Zone != nil {
		p.road.Zone = set.Frame.Zone.String()
	}
	if err := p.fit(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// fit chooses the covariances, the diagram and the windows.
func (p *Plan) fit(ctx context.Context) (err error) {
	s, r := p.survey, &p.road
	free, pace := max(freeSpeedOf(s.samples), slowestRoad), typicalPace
	if !s.probes {
		p.regimes = s.findRegimes(free)
		s.findLocalSpeeds(free)
		s.noteSlowStations(free)
	}
	if r.Jam, err = fitJam(ctx, s, free); err != nil {
		return err
	} else if r.Jam != nil {
		pace = r.Jam.Speed.Waves.Pace
	}
	if r.Speed, err = fitSpeed(ctx, s, pace); err != nil {
		return err
	}
	if len(samplesIn(jammed, s.samples)) < 2 || len(samplesIn(flowing, s.samples)) < 2 {
		p.regimes = nil
	}
	for in := jammed; in < p.regimeCount(); in++ {
		fit, err := s.only(samplesIn(in, s.samples)).likelihood(speed, pace).Maximize(ctx)
		if err != nil {
			return err
		}
		r.States = append(r.States, fit.Covariance)
	}
	if why := whyNoDensity(s); why != "" {
		s.notices.Notef(notice.NoDensity, "density and flow are not given, because %s", why)
	} else if err := p.fitRates(ctx, pace); err != nil {
		return err
	} else {
		p.changes = stockChangesOf(s)
	}
	if r.Diagram = fitDiagram(s.samples, -kmh/pace, r.Jam != nil); r.Diagram.Jammed {
		r.Jam.noteUntimedWaves(s)
	}
	p.subdomains, r.Sections = partition(s, pace), p.sections()
	return nil
}

// regimeCount returns how many of the regimes the road has.
func (p *Plan) regimeCount() regime {
	if p.regimes == nil {
		return smooth + 1
	}
	return flowing + 1
}

// fitSpeed returns the covariance of speed, and sets the samples' noise inflation.
func fitSpeed(ctx context.Context, s *survey, pace float64) (gp.Covariance, error) {
	fit, err := s.likelihood(speed, pace).Maximize(ctx)
	if err == nil && !s.probes {
		s.inflateNoise(&fit.Covariance)
		fit, err = s.likelihood(speed, pace).Maximize(ctx)
	}
	return fit.Covariance, err
}

// Domain returns that of the model to come.
func (p *Plan) Domain() law.Domain { return p.survey.domain }

// Windows returns the number of windows.
func (p *Plan) Windows() int { return len(p.subdomains) }

// Notes say what the estimate will lack, or where it has little to go by.
func (p *Plan) Notes() []string { return p.survey.notices.Texts(notice.Note) }

// Notices are the warnings and notes that are known before training. The model has them too.
func (p *Plan) Notices() notice.List { return slices.Clone(p.survey.notices) }

// Fingerprint returns a digest of all that decides the model. Up to its first
// hyphen it is the one that the first release gave the same readings and steps.
func (p *Plan) Fingerprint() string { return p.fingerprint }
