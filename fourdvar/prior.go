package fourdvar

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/skyline"
)

// A prior says how an unknown may depart from a centre. The level of the departure is all but free. Along
// its argument the departure is a random walk that has been smoothed, or else it is constant between jumps.
type prior struct {
	centre []float64
	level  float64 // the standard deviation of the mean departure
	smoothing
	usual     smoothing // where the readings say nothing
	variation float64   // unless zero, the weight of the total variation, in place of the smoothing
	// discount is the share of its weight that the prior gives up. That of a state gives up as much as the readings do
	// for being correlated, or it would smooth away what they clearly show.
	discount float64
}

// smoothing gives a departure the spectrum drift²/(k² (1 + length² k²)²), with the span as the unit of length.
type smoothing struct {
	drift  float64 // in the unknown's unit
	length float64
}

// usualSmoothing is that of most unknowns. A usual one is uncertain by a factor of e to the hyperSpread.
var usualSmoothing = smoothing{drift: 0.5, length: 0.1}

const hyperSpread = 1.5

// vague is the standard deviation of a level that is all but free, in units.
const vague = 3

// differences are the weights of the first, second and third.
var differences = [][]float64{{-1, 1}, {1, -2, 1}, {-1, 3, -3, 1}}

// priorBand is how far apart two coefficients of one term may be.
const priorBand = 3

// weights returns those of the squares of the differences.
func (s smoothing) weights(u *unknown) [priorBand]float64 {
	h := u.spacing()
	first, ratio := 1/(s.drift*s.drift*u.unit*u.unit*h), s.length*s.length/(h*h)
	return [...]float64{first, 2 * ratio * first, ratio * ratio * first}
}

// eachTerm visits the terms of the prior's cost, each a weighted sum of neighbouring departures from first on. It
// gives the term's cost, and the weight of its square in the normal equations.
func (u *unknown) eachTerm(visit func(first int, sum []float64, value, cost, weight float64)) {
	const rounding = 0.005 // of the unit, below which a jump costs its square
	departures := floats.SubTo(make([]float64, len(u.values)), u.values, u.centre)
	level := u.level
	if u.start != nil { // A departure from a steady state has no level of its own.
		level = u.drift * u.unit
	}
	one, ridge := []float64{1}, 1/(level*level*float64(len(departures)))
	for i, d := range departures {
		visit(i, one, d, ridge*d*d/2, ridge)
	}
	if u.kind == constant {
		return
	}
	if u.variation > 0 {
		// Total variation (Rudin, Osher and Fatemi, 1992) does not mind how sharp a jump is.
		scale := u.variation / rounding
		for i := range departures[1:] {
			step := departures[i+1] - departures[i]
			loss, _ := numeric.PseudoHuber(step/u.unit, rounding)
			visit(i, differences[0], step, scale*loss/2, scale/(u.unit*u.unit)/math.Hypot(1, step/u.unit/rounding))
		}
		return
	}
	for order, weight := range u.weights(u) {
		sum := differences[order]
		for i := 0; i+len(sum) <= len(departures); i++ {
			value := floats.Dot(sum, departures[i:i+len(sum)])
			visit(i, sum, value, weight*value*value/2, weight)
		}
	}
}

func (u *unknown) priorCost() (total float64) {
	u.eachTerm(func(_ int, _ []float64, _, cost, _ float64) { total += cost })
	return (1 - u.discount) * total
}

// addPrior adds to normal equations, and to a gradient unless that is nil. Columns places the coefficients in both.
func (u *unknown) addPrior(matrix skyline.Matrix, gradient []float64, columns []int) {
	u.eachTerm(func(first int, sum []float64, value, _, weight float64) {
		weight *= 1 - u.discount
		for i, a := range sum {
			if gradient != nil {
				gradient[columns[first+i]] += weight * value * a
			}
			for j, b := range sum[:i+1] {
				matrix.Add(columns[first+i], columns[first+j], weight*a*b)
			}
		}
	})
}

// evidence is what readings say of an unknown's departure d, whatever the other unknowns are: their
// likelihood is exp(pull·d - d·information·d/2).
type evidence struct {
	information skyline.Matrix
	pull        []float64
}

// score returns the logarithm of how likely a smoothing is, but for a constant (MacKay, 1992).
func (e evidence) score(u unknown, s smoothing) float64 {
	const stiffest = 1e9 // beside the unit, beyond which rounding would swamp the level
	u.smoothing = s
	weights := s.weights(&u)
	if (weights[0]+10*weights[2])*u.unit*u.unit > stiffest {
		return math.Inf(-1)
	}
	columns := u.inOrder()
	before, after := skyline.Banded(len(columns), priorBand), e.information.Clone()
	u.addPrior(before, nil, columns)
	u.addPrior(after, nil, columns)
	if !before.Factorize() || !after.Factorize() {
		return math.Inf(-1)
	}
	pull := append([]float64(nil), e.pull...)
	after.Whiten(pull)
	unusual := math.Hypot(math.Log(s.drift/u.usual.drift), math.Log(s.length/u.usual.length)) / hyperSpread
	return (before.LogDet() - after.LogDet() + floats.Dot(pull, pull)/(1-u.discount) - unusual*unusual) / 2
}

// chooseSmoothing climbs toward the likeliest for at most so many moves, and returns by how much the score rose.
func (e evidence) chooseSmoothing(u *unknown, moves int) float64 {
	const stride, worthwhile = 1.5, 0.02
	u.keepSolvable()
	first := e.score(*u, u.smoothing)
	best := first
	for range moves {
		from := u.smoothing
		// Rough detail goes with drift/length², so the likely ones lie along a slanting ridge.
		for _, move := range [][2]float64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 0.5}, {-1, -0.5}} {
			s := smoothing{from.drift * math.Pow(stride, move[0]), from.length * math.Pow(stride, move[1])}
			if score := e.score(*u, s); score > best+worthwhile {
				best, u.smoothing = score, s
			}
		}
		if u.smoothing == from {
			break
		}
	}
	return best - first
}

// keepSolvable shortens the smoothing until rounding leaves the level alone, as it must on closer knots.
func (u *unknown) keepSolvable() {
	const stiffest = 9e8
	for w := u.weights(u); (w[0]+10*w[2])*u.unit*u.unit > stiffest; w = u.weights(u) {
		if w[2] > w[0] {
			u.length /= 1.1
		} else {
			u.drift *= 1.1
		}
	}
}

// inOrder returns the columns of an unknown that stands alone.
func (u *unknown) inOrder() []int {
	columns := make([]int, len(u.values))
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// follow sets the values to the likeliest under some evidence, which it spoils.
func (u *unknown) follow(e evidence) {
	u.addPrior(e.information, nil, u.inOrder())
	if e.information.Factorize() {
		e.information.Solve(e.pull)
		floats.AddTo(u.values, u.centre, e.pull)
	}
}

// smooth takes out the slight corners that new knots leave, which the prior may weigh heavily.
func (u *unknown) smooth() {
	const within = 3e-4 // of the unit
	weight := 1 / (within * within * u.unit * u.unit)
	e := evidence{skyline.Banded(len(u.values), priorBand), make([]float64, len(u.values))}
	for i, value := range u.values {
		e.information.Add(i, i, weight)
		e.pull[i] = weight * (value - u.centre[i])
	}
	u.follow(e)
}
