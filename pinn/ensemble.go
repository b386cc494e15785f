package pinn

import (
	"context"
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/notice"
)

// addEnsemble adds what an ensemble of 4D-Var tells: the standard errors, the band, and if the model
// leans, where to. Its only error is the context's.
func (r *Result) addEnsemble(ctx context.Context, survey *plan.Survey, s Settings, leans bool) error {
	// bandMargin, a share of the range, stands for the error that all the members share.
	const bandMargin = 0.01
	notices, m := &r.Verdict.Notices, r.Model
	needsErrors := len(survey.Fit) > 0 && r.StandardErrors == nil
	if !leans && !s.Bands && !needsErrors {
		return nil
	}
	grid := tableGrid(m.domain)
	e, err := fourdvar.Sample(ctx, forFourDVar(survey.Task, survey.Readings), s.ofFourDVar(), grid.T, grid.X)
	if err != nil {
		notices.Warnf(notice.NoBand, "there is no band and no standard error: %v", err)
		return ctx.Err()
	}
	if needsErrors {
		r.StandardErrors = map[string]float64{}
		for name, spread := range e.StandardErrors {
			r.StandardErrors[name] = math.Hypot(spread, m.parameters[name]-e.Best.Parameters[name])
		}
	}
	if !fitsWell(e.Best, survey) {
		if s.Bands {
			notices.Warnf(notice.NoBand, "there is no band: it is drawn from finite-volume solutions, and the best of those "+
				"misses the readings by %.3g; check the law and its units", e.Best.Misfit)
		}
		return nil
	}
	if leans {
		m.lean = newLean(e, m.windows[0].Network, survey.Ranges[0])
	}
	if m.lean != nil {
		r.Classical.Leaned = true
		notices.Notef(notice.Leaned, "where the readings leave the state open, the model leans on %d fits by 4D-Var", len(e.Members))
	}
	if s.Bands {
		m.setBand(survey, e.Quantile(0.05), e.Quantile(0.95), bandMargin*survey.Ranges[0])
		r.NextSensor = m.band.widestPlace(m.domain)
	}
	return nil
}

// lean moves the network's state toward a scaled Mean, by the share Weight.
type lean struct {
	Mean   table `json:"mean"`
	Weight table `json:"weight"`
}

// newLean takes an ensemble on the tableGrid, and the range of the data.
//
// The members suppose that many jumps went unseen, which is likely only if many were seen.
// With few, the single fit is nearer, as it invents none. With none, the result is nil:
// a network continues a smooth state better than either.
func newLean(e *fourdvar.Ensemble, n *network.Network, span float64) *lean {
	const (
		few, many  = 2, 6
		evenSpread = 0.002 // of the range, at which the network and the fits weigh the same
	)
	mean, spread := e.Mean(), e.Deviation()
	jumps := jumpsAlongSides(e.Best, mean, span)
	if jumps == 0 {
		return nil
	}
	best, share := e.Best.Field(mean.T, mean.X), min(max(float64(jumps-few)/(many-few), 0), 1)
	return &lean{
		Mean:   newTable(func(i int) float64 { return n.Scale(0, best.U[i]+share*(mean.U[i]-best.U[i]), 0) }),
		Weight: newTable(func(i int) float64 { return 1 / (1 + math.Pow(evenSpread*span/spread.U[i], 2)) }),
	}
}

// jumpsAlongSides counts the places, at a grid's first time and along its two ends, where a
// fit changes by 15 % of the span within a fiftieth of the side.
func jumpsAlongSides(fit *fourdvar.Analysis, grid *field.Field, span float64) (jumps int) {
	const parts, leastJump = 100, 0.15
	t := field.Nodes(grid.T[0], grid.T[len(grid.T)-1], parts+1)
	x := field.Nodes(grid.X[0], grid.X[len(grid.X)-1], parts+1)
	for _, side := range []*field.Field{fit.Field(t[:1], x), fit.Field(t, x[:1]), fit.Field(t, x[parts:])} {
		for i := 0; i+2 <= parts; i++ {
			if math.Abs(side.U[i+2]-side.U[i]) > leastJump*span {
				jumps++
				i += 2
			}
		}
	}
	return jumps
}

// apply moves the network's states at some points.
func (l *lean) apply(states []float64, points []field.Point, n *network.Network) {
	for i, at := range points {
		mean := n.Centres[0] + n.Units[0]*l.Mean.at(n.Domain, at)
		states[i] = n.Limit(states[i]+l.Weight.at(n.Domain, at)*(mean-states[i]), 0)
	}
}

func (l *lean) validate() error {
	if l == nil {
		return nil
	}
	return validateTables(l.Mean, l.Weight)
}
