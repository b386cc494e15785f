package pinn

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/notice"
)

// draw makes the fit's ensemble, unless it has one.
func (c *classicalFit) draw(ctx context.Context) (err error) {
	if c.ensemble == nil {
		like := bandGrid(c.Problem.Domain, c.Crossings)
		c.ensemble, err = c.Ensemble(ctx, like.T, like.X)
	}
	return err
}

// addEnsemble adds what an ensemble of 4D-Var tells: the bands, and if the model leans, where to. Its only error
// is the context's.
func (r *Result) addEnsemble(ctx context.Context, s Settings, leans bool) error {
	notices, m, c := &r.Verdict.Notices, r.Model, r.fit
	switch {
	case !leans && !s.Bands:
		return nil
	case !c.fitsWell():
		if s.Bands {
			notices.Warnf(notice.NoBand, "there is no band: it is drawn from finite-volume solutions, and the best of those "+
				"misses the readings by %.3g; check the law and its units", c.Misfit)
		}
		return nil
	}
	if err := c.draw(ctx); err != nil {
		notices.Warnf(notice.NoBand, "there is no band: %v", err)
		return ctx.Err()
	}
	if leans {
		m.lean, r.Classical.Leaned = c.newLean(m.windows[0].Network), true
		notices.Notef(notice.Leaned, "where the readings leave the state open, the model is blended with %d fits by 4D-Var",
			len(c.ensemble.Members))
	}
	if !s.Bands {
		return nil
	}
	like := bandGrid(m.domain, c.Crossings)
	m.setBands(c.Problem.Law, like, !c.Jumps, func(q int) (low, high []float64) {
		lower, upper := c.ensemble.Of(q).Band()
		if !c.Jumps {
			centre := c.ensemble.Of(q).Mean()
			if m.grid == nil {
				centre = m.Component(q).Field(m.Stages()-1, like.T, like.X)
			}
			floats.Sub(lower.U, centre.U)
			floats.Sub(upper.U, centre.U)
		}
		return lower.U, upper.U
	})
	r.NextSensor = m.bands.widestPlace(m.domain)
	return nil
}

// lean moves the network's state toward a scaled Mean, by the share Weight.
type lean struct {
	Mean   table `json:"mean"`
	Weight table `json:"weight"`
}

// shareOfMean returns how far an estimate should move from the best fit toward the ensemble's mean. The members
// suppose that many jumps went unseen, which is likely only if many were seen. With few, the single fit is nearer,
// as it invents none.
func (c *classicalFit) shareOfMean() float64 {
	const few, many = 2, 6
	jumps := jumpsAlongSides(c.Analysis, tableGrid(c.Problem.Domain), c.survey.Ranges[0])
	return min(max(float64(jumps-few)/(many-few), 0), 1)
}

func (c *classicalFit) newLean(n *network.Network) *lean {
	const evenSpread = 0.002 // of the range, at which the network and the fits weigh the same
	grid, span := tableGrid(c.Problem.Domain), c.survey.Ranges[0]
	mean, spread, points := c.ensemble.Mean(), c.ensemble.Deviation(), grid.Points()
	best, share := c.Field(grid.T, grid.X), c.shareOfMean()
	return &lean{
		Mean: newTable(func(i int) float64 {
			return n.Scale(0, best.U[i]+share*(mean.Interpolate(points[i])-best.U[i]), 0)
		}),
		Weight: newTable(func(i int) float64 {
			return 1 / (1 + math.Pow(evenSpread*span/spread.Interpolate(points[i]), 2))
		}),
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
