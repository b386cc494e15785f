package fourdvar

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/skyline"
	"github.com/stackpinn/stackpinn/notice"
)

// normal90 is the half width of a 90 % band, in standard deviations.
const normal90 = 1.645

// gridShare is the standard error that a grid adds, as a share of the change from half as many cells. It would be a
// third at second order, and all of it at first.
const gridShare = 0.5

// A posterior is the normal distribution of the coefficients about a fit (Laplace's approximation).
type posterior struct {
	factor skyline.Matrix // of its precision
	// slack holds further independent changes, along which the cost rises less than the factor says.
	slack [][]float64
}

// deviationOf returns about the standard deviation of a coefficient, from the last step.
func (f *fit) deviationOf(column int) float64 {
	if f.factor == nil {
		return 0
	}
	sum := make([]float64, f.size)
	sum[column] = 1
	return (&posterior{factor: f.factor}).deviation(sum)
}

// deviation returns that of a weighted sum of the coefficients.
func (p *posterior) deviation(sum []float64) float64 {
	white := slices.Clone(sum)
	p.factor.Whiten(white)
	for _, change := range p.slack {
		white = append(white, floats.Dot(sum, change))
	}
	return floats.Norm(white, 2)
}

// along returns the likeliest change of all the coefficients with which a weighted sum of them rises by 1.
func (p *posterior) along(sum []float64) []float64 {
	change := slices.Clone(sum)
	p.factor.Solve(change)
	floats.Scale(1/floats.Dot(sum, change), change)
	return change
}

// mostDraws is the most runs that a band takes. With no more coefficients than that, it is exact.
const mostDraws = 40

// changes returns independent changes of the coefficients, whose squares add up to their covariance.
func (p *posterior) changes(seed uint64) (changes [][]float64) {
	random, size := rand.New(rand.NewPCG(seed, 3)), len(p.factor)
	for k := range min(size, mostDraws) {
		change := make([]float64, size)
		change[k] = 1
		for i := 0; i < size && size > mostDraws; i++ {
			change[i] = math.Copysign(1/math.Sqrt(mostDraws), random.NormFloat64())
		}
		p.factor.Colour(change)
		changes = append(changes, change)
	}
	return append(changes, p.slack...)
}

// levelOf returns the weights of an unknown's mean.
func (f *fit) levelOf(u *unknown) []float64 {
	sum := make([]float64, f.size)
	for _, column := range u.columns {
		sum[column] = 1 / float64(len(u.columns))
	}
	return sum
}

func (f *fit) newPosterior(ctx context.Context) (*posterior, error) {
	const (
		tradesOff = 400 // times its variance with all else known, from which a constant's is put to the test
		mostTries = 14
	)
	if f.rows == nil || f.linearized == nil {
		if err := f.linearize(ctx); err != nil {
			return nil, err
		}
	}
	shifted := f.clone()
	for _, u := range shifted.unknowns { // Where no reading tells, the prior holds in full.
		u.discount = 0
	}
	e := shifted.withPriors(f.dataEquations())
	p := &posterior{factor: e.matrix.Clone()}
	shifted.damping = 1e-3
	for try := 0; !p.factor.Factorize(); try++ { // Rounding can swamp what only a vague prior holds.
		if try == mostTries {
			return nil, fmt.Errorf("the normal equations of %d unknowns are singular; fit fewer", f.size)
		}
		p.factor = e.matrix.Clone()
		shifted.addDamping(p.factor)
		shifted.damping *= 10
	}
	for k, u := range f.unknowns {
		if u.kind != constant {
			continue
		}
		sum, column := f.levelOf(u), u.columns[0]
		linear := p.deviation(sum)
		if linear*linear*e.matrix.At(column, column) < tradesOff || u.undetermined(linear) {
			continue
		}
		change := p.along(sum)
		if actual := f.profile(ctx, k, change, linear); actual > 2*linear {
			floats.Scale(math.Sqrt(actual*actual-linear*linear), change)
			p.slack = append(p.slack, change)
		}
	}
	return p, ctx.Err()
}

// profile moves a constant well away along a change of all the coefficients, fits the others again, and returns the
// standard deviation that the rise in the cost implies. Where unknowns trade off, the linear one may rest on mere
// errors in the derivatives.
func (f *fit) profile(ctx context.Context, k int, change []float64, linear float64) float64 {
	const share, steps = 0.2, 3
	u := f.unknowns[k]
	distance := share
	if !u.positive {
		distance *= math.Abs(u.values[0])
	}
	if distance < 6*linear {
		return linear
	}
	other := f.clone()
	other.unknowns, other.held, other.damping = f.moved(change, distance), make([]bool, len(f.unknowns)), 0
	other.held[k] = true
	if other.run(ctx) != nil || other.descend(ctx, steps, fixed) != nil {
		return linear
	}
	return min(distance/math.Sqrt(2*max(other.presentCost()-f.presentCost(), 1e-9)), u.level)
}

// undetermined reports whether the standard deviation of an unknown's mean leaves it open.
func (u *unknown) undetermined(deviation float64) bool {
	const open = 0.3 // of its size, or of a large change
	if u.kind == constant && !u.positive {
		return deviation > open*u.unit || deviation > math.Abs(u.values[0])/2 && deviation > open*u.unit/100
	}
	return deviation > open*u.unit
}

// title returns the unknown's name in a message.
func (u *unknown) title() string {
	switch u.kind {
	case initial:
		return "the initial " + u.name
	case left:
		return u.name + " at the left boundary"
	case right:
		return u.name + " at the right boundary"
	}
	return u.name
}

func list(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// describeUnknowns sets the constants and the functions, and tells of those that the readings leave open.
func (a *Analysis) describeUnknowns(ctx context.Context) {
	f := a.fit
	a.Parameters, a.StandardErrors = map[string]float64{}, map[string]float64{}
	for k, u := range f.unknowns {
		if u.isState() {
			continue
		}
		deviation := a.posterior.deviation(f.levelOf(u))
		if u.kind == function {
			a.Functions = append(a.Functions, a.describeFunction(u, a.coarser.unknowns[k]))
		} else {
			total := math.Hypot(deviation, gridShare*(u.values[0]-a.coarser.unknowns[k].values[0]))
			if u.positive {
				total = u.number() * math.Sinh(total)
			}
			a.Parameters[u.name], a.StandardErrors[u.name] = u.number(), total
		}
		switch {
		case u.floating:
			a.Notices.Notef(notice.UpToAConstant,
				"the readings tell %s only up to a constant, so its mean is that of the "+
					"first guess, and its band is that of its shape", u.name)
		case u.undetermined(deviation):
			a.Notices.Warnf(notice.UndeterminedParameter, "%s cannot be determined from the data: %s", u.name,
				a.whyOpen(ctx, u))
		}
	}
}

func (a *Analysis) describeFunction(u, coarser *unknown) Function {
	const nodes = 257
	f, curve := a.fit, u.curve()
	places := field.Nodes(u.span.Min, u.span.Max, nodes)
	for _, corner := range curve.BreaksIn(u.span) {
		hair := 1e-9 * u.span.Length()
		places = append(places, corner-hair, corner+hair)
	}
	slices.Sort(places)
	// The band is smooth, and is found at the even nodes alone.
	even, basis := field.Nodes(u.span.Min, u.span.Max, nodes), spline{u.span, make([]float64, len(u.values))}
	weights, changes := make([][]float64, nodes), make([]float64, nodes)
	mean := make([]float64, f.size)
	for j, at := range even {
		weights[j] = make([]float64, f.size)
		for i, column := range u.columns {
			basis.coefficients[i] = 1
			weights[j][column], _, _ = basis.at(at)
			basis.coefficients[i] = 0
		}
		own, _, _ := curve.change.at(at)
		other, _, _ := coarser.curve().change.at(at)
		changes[j] = own - other
		floats.AddScaled(mean, 1.0/nodes, weights[j])
	}
	widths := make([]float64, nodes)
	for j := range even {
		change := changes[j]
		if u.floating {
			floats.Sub(weights[j], mean)
			change -= stats.Mean(changes)
		}
		widths[j] = normal90 * math.Hypot(a.posterior.deviation(weights[j]), gridShare*change)
	}
	described := Function{Name: u.name, Of: u.guess.Argument(), Knots: slices.Compact(places)}
	for _, at := range described.Knots {
		value, width := curve.At(at), numeric.Polyline(even, widths, at)
		low, high := value-width, value+width
		if u.positive {
			low, high = value*math.Exp(-width), value*math.Exp(width)
		}
		described.Values = append(described.Values, value)
		described.Low, described.High = append(described.Low, low), append(described.High, high)
	}
	return described
}

// whyOpen names what changes together with an unknown and leaves the readings as they are.
func (a *Analysis) whyOpen(ctx context.Context, u *unknown) string {
	const (
		along = 0.2  // of the unknown's own change, in units, from which another counts as changing with it
		small = 1e-4 // of its unit
	)
	f := a.fit
	change := a.posterior.along(f.levelOf(u))
	var partners, quantities []string
	for _, other := range f.unknowns {
		share := floats.Dot(f.levelOf(other), change) * u.unit / other.unit
		if other != u && !other.isState() && !other.floating && math.Abs(share) > along {
			partners = append(partners, other.name)
		}
	}
	points, view := f.lattice(), f.overview(ctx)
	p, err := f.problemOf(f.moved(change, small*u.unit))
	var moved [][]float64
	if err == nil {
		moved, err = f.tape.Replay(ctx, p, points)
	}
	for q, name := range f.meter.Names() {
		if err != nil || view == nil {
			break
		}
		before, after := f.problem.Meter().ReadAll(q, view, points), p.Meter().ReadAll(q, moved, points)
		if floats.Distance(before, after, 1)/float64(len(points)) > along*small*f.scales[q] {
			quantities = append(quantities, name)
		}
	}
	remedy := "fix one of them"
	if len(quantities) > 0 {
		remedy = "add a reading of " + strings.Join(quantities, " or ") + ", or " + remedy
	}
	if all := append(partners, quantities...); len(all) > 0 {
		return fmt.Sprintf("it trades off against %s, which can change with it and leave the readings as they are; %s",
			list(all), remedy)
	}
	return "the solution at the readings hardly depends on it; add readings that it acts on, or give its value"
}
