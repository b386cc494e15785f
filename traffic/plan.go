package traffic

import (
	"context"
	"errors"
	"slices"

	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/sensor"
)

// Settings say how much work to do. All else is chosen from the readings.
type Settings struct {
	Steps   int // of training in each window, at least 1
	Threads int // zero means all processors; the results do not depend on it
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
	plots       []plot
	balances    [][]balance
	fingerprint string
}

// NewPlan studies the readings, which takes a few seconds. It is an error if
// they are too few to say anything.
func NewPlan(ctx context.Context, set *sensor.Set, settings Settings) (*Plan, error) {
	if settings.Steps < 1 || settings.Threads < 0 {
		return nil, errors.New("the steps must be at least 1, and the threads not negative")
	}
	s, err := newSurvey(set)
	if err != nil {
		return nil, err
	}
	p := &Plan{settings: settings, survey: s, fingerprint: stored.Fingerprint(settings.Steps, s.domain, s.probes, s.interval, s.samples)}
	p.road = road{
		T: [2]float64{s.domain.T.Min, s.domain.T.Max}, X: [2]float64{s.domain.X.Min, s.domain.X.Max},
		Architecture: architecture{Blocks: 1, Hidden: []int{24, 24}},
	}
	if set.Frame.Zone != nil {
		p.road.Zone = set.Frame.Zone.String()
	}
	pace := typicalPace
	if p.road.Jam, err = fitJam(ctx, s, settings.Threads); err != nil {
		return nil, err
	} else if p.road.Jam != nil {
		pace = p.road.Jam.Speed.Waves.Pace
	}
	if p.road.Speed, err = fitSpeed(ctx, s, pace, settings.Threads); err != nil {
		return nil, err
	}
	if why := whyNoDensity(s, set); why != "" {
		s.notes = append(s.notes, "density and flow are not given, because "+why)
	} else if p.road.Density, err = fitCrowding(ctx, s, pace, settings.Threads); err != nil {
		return nil, err
	}
	p.road.Diagram = fitDiagram(s.samples, -kmh/pace, p.road.Jam != nil)
	if p.road.Diagram.Jammed {
		if doubt := p.road.Jam.doubtOfWaves(s.interval); doubt != "" {
			s.notes = append(s.notes, doubt)
		}
	}
	p.plots = layOut(s, pace)
	if p.road.Density != nil {
		p.balances = balancesOf(s)
	}
	return p, nil
}

// fitSpeed returns the covariance of speed, and sets the samples' doubts.
func fitSpeed(ctx context.Context, s *survey, pace float64, threads int) (covariance, error) {
	c, err := newLikelihood(s, speed, pace, threads).fit(ctx)
	if err != nil || s.probes {
		return c, err
	}
	doubtStations(s, &c, threads)
	return newLikelihood(s, speed, pace, threads).fit(ctx)
}

// Domain returns that of the model to come.
func (p *Plan) Domain() law.Domain { return p.survey.domain }

// Windows returns the number of windows.
func (p *Plan) Windows() int { return len(p.plots) }

// Notes say what the estimate will lack, or where it has little to go by.
func (p *Plan) Notes() []string { return slices.Clone(p.survey.notes) }

// Fingerprint returns a digest of all that decides the model.
func (p *Plan) Fingerprint() string { return p.fingerprint }
