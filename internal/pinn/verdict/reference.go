package verdict

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// An estimate within Right of the true solution is right, and one beyond wrong is wrong.
const Right, wrong = 0.03, 0.05

// Points returns those at which an estimate is compared with finite volumes.
func Points(d law.Domain) []field.Point { return latticeIn(d, 1<<15) }

func latticeIn(d law.Domain, count int) []field.Point {
	points := training.Lattice(count)
	for i, at := range points {
		points[i] = field.Point{T: network.FromSide(at.T, d.T), X: network.FromSide(at.X, d.X)}
	}
	return points
}

// Comparison is that of an estimate with a finite-volume solution, in the worst component.
type Comparison struct {
	// Distance is their mean distance, and Uncertainty the solution's own error. Both are shares of the
	// component's mean size, or of its range if that is less, as under a large offset.
	Distance, Uncertainty float64
	// OfVariation is the distance as a share of the component's variation. A narrow feature on a
	// background counts in full there.
	OfVariation float64

	notices notice.List // of that solution
}

// Compare takes a solution that was read at [Points].
func Compare(p system.Problem, estimate Estimate, reference *godunov.SystemResult) Comparison {
	const vacuum = 0.01 // of the largest density, below which a velocity means nothing
	_, singular := p.Law.(system.Singular)
	divides := singular && !system.ConservesComponents(p.Law)
	first, points := reference.Values[0], Points(p.Domain)
	floor := vacuum * floats.Max(first)
	c := Comparison{notices: reference.Notices}
	for k, values := range reference.Values {
		mean := 0.0
		for i, w := range estimate.at(points, k) {
			if k == 0 || !divides || first[i] >= floor {
				mean += math.Abs(w-values[i]) / float64(len(points))
			}
		}
		variation := reference.Scales[k]
		size := max(variation, min(numeric.MeanSize(values), floats.Max(values)-floats.Min(values)))
		c.Distance, c.OfVariation = max(c.Distance, mean/size), max(c.OfVariation, mean/variation)
		c.Uncertainty = max(c.Uncertainty, reference.Errors[k]*variation/size)
	}
	return c
}

// compare solves p on ever finer grids, until their error is small beside the distance, or beside
// any that matters. It spends more than a second or two only while the outcome is in doubt.
func (c Case) compare(ctx context.Context, p system.Problem) (Comparison, error) {
	const (
		margin, finest = 5, 1e-4
		usual, most    = godunov.MinuteOfUpdates / 64, godunov.MinuteOfUpdates / 4
	)
	accuracy := godunov.Accuracy{Error: wrong, Updates: usual}
	for {
		reference, err := godunov.Refine(ctx, p, accuracy, Points(p.Domain))
		if err != nil {
			return Comparison{}, err
		}
		found := Compare(p, c.Estimate, reference)
		wanted, spent := max(found.Distance/margin, finest), reference.Error > accuracy.Error
		doubted := found.ofStated().Has(notice.Unconfirmed)
		switch {
		case !c.Conditioned(), !doubted && (spent || !c.FullyStated()), spent && accuracy.Updates == most:
			return found, nil
		case spent:
			accuracy.Updates = most
		case found.Uncertainty > wanted:
			accuracy.Error = reference.Error * wanted / found.Uncertainty
		default:
			return found, nil
		}
	}
}

// ofStated returns the notices on a problem whose conditions fix the solution. They include what
// the finite volumes say of those conditions.
func (c Comparison) ofStated() (notices notice.List) {
	const lost = 1.0 / 3 // of what stands out from the background
	switch {
	case !(c.Distance <= Right) && !(c.Distance < 2*c.Uncertainty):
		notices.Warnf(notice.ReferenceMismatch, "the network is %.3g %% from a finite-volume solution, whose own error is "+
			"about %.2g %%; train for more steps", 100*c.Distance, 100*c.Uncertainty)
	case c.OfVariation > lost && c.Distance > 2*c.Uncertainty:
		notices.Warnf(notice.ReferenceMismatch, "the network misses %.0f %% of what stands out from the background in a "+
			"finite-volume solution; train for more steps", 100*c.OfVariation)
	case c.Distance > Right || c.Distance+c.Uncertainty > wrong || c.notices.Has(notice.UnresolvedDetail):
		notices.Warnf(
			notice.Unconfirmed,
			"the network is %.2g %% from a finite-volume solution that is too coarse to confirm it",
			100*c.Distance,
		)
	}
	for _, n := range c.notices {
		if n.Kind != notice.GridTooCoarse && n.Kind != notice.UnresolvedDetail {
			notices = append(notices, n)
		}
	}
	return notices
}

// ofCompleted returns the notices on a problem that has some of the estimate's own edges. Those
// carry its errors twice over, and the comparison shows only whether it obeys the law.
func (c Comparison) ofCompleted() (notices notice.List) {
	const lawless = 2 * wrong
	if !(c.Distance <= lawless+c.Uncertainty) {
		notices.Warnf(
			notice.ReferenceMismatch,
			"the model is %.3g %% from the finite-volume solution that starts from its own "+
				"edges, so it does not obey the law; train for longer, or give more readings",
			100*c.Distance,
		)
	}
	return notices
}
