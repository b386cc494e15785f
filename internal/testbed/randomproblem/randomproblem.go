// Package randomproblem draws fully stated problems of the kinds that users bring,
// for judging a solver on problems that nobody picked.
//
// A problem is drawn on the unit interval, with states of about 0 to 1 and wave
// speeds of about 1 at most, and is then given units and origins. No draw is
// rejected for what a solver makes of it: each is well posed by construction.
package randomproblem

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
)

// Problem is a drawn problem.
type Problem struct {
	law.Problem
	Description string // one line
}

// New returns the problem of a seed.
func New(seed uint64) Problem {
	d := newDraft(rand.New(rand.NewPCG(seed, 0x5eed)))
	p := d.inUnits(d.drawUnits())
	return Problem{
		p,
		fmt.Sprintf(
			"%s; t in [%.6g, %.6g], x in [%.6g, %.6g]",
			strings.Join(d.words, "; "),
			p.Domain.T.Min,
			p.Domain.T.Max,
			p.Domain.X.Min,
			p.Domain.X.Max,
		),
	}
}

// Truth returns a converged finite-volume solution at evenly spaced times and at
// the centres of equal cells, and an estimate of its relative L1 error.
func (p Problem) Truth(ctx context.Context, times, cells int) (truth *field.Field, estimatedError float64, err error) {
	t, x := p.Domain.T, p.Domain.X
	truth = field.New(field.Nodes(t.Min, t.Max, times), field.Centres(x.Min, x.Max, cells))
	reference, err := godunov.Reference(ctx, p.Problem, godunov.Accuracy{Error: 1e-3, Updates: 8e6}, truth.Points())
	if err != nil {
		return nil, 0, err
	}
	truth.U = reference.Values
	return truth, reference.Error, nil
}

// A draft is a problem before it has units.
type draft struct {
	*rand.Rand
	words []string

	duration, viscosity float64
	ring                bool
	family              family
	factor              *term // multiplies the flux, or nil
	source              *term // or nil
	initial             law.Condition
	ends                [2]end
}

func newDraft(random *rand.Rand) *draft {
	d := &draft{Rand: random}
	d.duration = d.between(0.4, 2)
	d.ring = d.chance(0.2)
	d.drawFlux()
	d.drawVariation()
	if d.chance(0.3) || d.family.top == 0 {
		d.viscosity = d.logBetween(0.003, 0.1)
		d.say("viscosity %.2g", d.viscosity)
	}
	d.drawSource()
	d.drawConditions()
	return d
}

func (d *draft) say(format string, args ...any) {
	d.words = append(d.words, fmt.Sprintf(format, args...))
}

func (d *draft) chance(p float64) bool          { return d.Float64() < p }
func (d *draft) between(lo, hi float64) float64 { return lo + (hi-lo)*d.Float64() }

func (d *draft) logBetween(lo, hi float64) float64 {
	return math.Exp(d.between(math.Log(lo), math.Log(hi)))
}
