package fronts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// Between two stations, the vehicles counted in less those counted out are the
// change in the stock: conservation, in the integral form that Newell (1993)
// built on. A queue of known density holds that stock in a known length of road.
//
// Real counts drift, so the balance is a state-space model,
//
//	surplus = signal × deviation + drift + noise,
//
// in which the deviation of the queue's length from its prior is an
// Ornstein–Uhlenbeck process, and the drift gathers random miscounts, a steady
// share of the flow, and the slowly changing flow of uncounted ramps. The sizes
// of those are fitted by likelihood, chiefly where no front lies between the
// stations. That is how counts are trusted only as far as they balance.

// A balanceStep is one step of a gap's balance.
type balanceStep struct {
	surplus float64 // vehicles counted in and not out so far, less the stock under the prior; NaN if unknown
	counted float64 // vehicles that passed in this step
	queued  float64 // share of the gap that is queued under the prior
	stock   float64 // vehicles that the queue holds under the prior, beyond those of free flow
	// slack is the variance, in vehicles², that the drift gains from missing counts.
	slack float64

	signal     float64 // vehicles in one standard deviation of the queue's length
	changed    bool    // whether a queue has just reached or left a station
	rough      float64 // vehicles by which the prior's front may miss the stock from step to step
	persistent float64 // correlation of the deviation with that of the step before
}

// observe returns the surplus that a state gives.
func (s *balanceStep) observe(v *stateVector) float64 {
	return s.signal*v[deviation] + s.stock*v[misjudged] + v[drift]
}

// countNoise holds the sizes of a balance's errors. Pairs are for free flow and a queue.
type countNoise struct {
	stock    [2]float64 // standard deviation of the stock, in vehicles
	miscount [2]float64 // variance for each vehicle counted
	density  float64    // standard deviation of the misjudged share
	ramps    float64    // change in uncounted ramps' flow over an hour, in veh/s
}

const (
	vague      = 1e6  // vehicles², the variance of a drift of which nothing is known
	usualRamps = 0.15 // veh/s, the prior's standard deviation of uncounted ramps' flow
	usualShare = 0.1  // likewise, of a steady miscount or off-ramp
	// Two states are a rough picture from step to step, even where the counts are
	// exact. These shares of the stock and of the signal count as noise.
	roughStock, roughSignal = 0.12, 0.3
)

// The states of the balance.
const (
	deviation = iota
	misjudged // the share by which the queue is denser than the stations suggest
	drift
	rampFlow  // veh/s
	flowShare // of the vehicles counted
	states
)

type (
	stateVector [states]float64
	stateMatrix [states]stateVector
)

// A balance is a gap's steps.
type balance struct {
	steps   []balanceStep
	seconds float64 // in a step
	// lasting is the correlation of the misjudged share from step to step.
	lasting   float64
	imbalance float64 // see meanImbalance
}

// advance multiplies v by step i's transition matrix.
func (b *balance) advance(v *stateVector, i int) {
	s := &b.steps[i]
	v[deviation] *= s.persistent
	v[misjudged] *= b.lasting
	v[drift] += b.seconds*v[rampFlow] + s.counted*v[flowShare]
}

// retreat multiplies v by the transpose of step i's transition matrix.
func (b *balance) retreat(v *stateVector, i int) {
	s := &b.steps[i]
	v[deviation] *= s.persistent
	v[misjudged] *= b.lasting
	v[rampFlow] += b.seconds * v[drift]
	v[flowShare] += s.counted * v[drift]
}

// transform replaces a mean v and its covariance m by A v and A m Aᵀ, where apply multiplies by A.
func transform(v *stateVector, m *stateMatrix, apply func(*stateVector)) {
	apply(v)
	for i := range m {
		apply(&m[i])
	}
	for i := range m {
		for j := range i {
			m[i][j], m[j][i] = m[j][i], m[i][j]
		}
	}
	for i := range m {
		apply(&m[i])
	}
}

// An innovation is what the Kalman filter leaves of one step for the smoother.
type innovation struct {
	mean          float64     // of the deviation, before the step's count
	covariance    stateVector // of the deviation with each state, likewise
	gain          stateVector
	value, weight float64 // the innovation, and the inverse of its variance; both 0 without a count
}

// filter runs the Kalman filter, and returns the negative log likelihood and the
// misjudged share at the end. The likelihood is Student's, so that a queue that
// neither station sees is not taken for noise.
func (b *balance) filter(noise countNoise, record []innovation) (cost float64, last normal) {
	const freedom = 4
	var x stateVector
	var scratch innovation
	p := stateMatrix{
		deviation: {deviation: 1}, misjudged: {misjudged: noise.density * noise.density}, drift: {drift: vague},
		rampFlow: {rampFlow: usualRamps * usualRamps}, flowShare: {flowShare: usualShare * usualShare},
	}
	for i := range b.steps {
		s := &b.steps[i]
		transform(&x, &p, func(v *stateVector) { b.advance(v, i) })
		p[deviation][deviation] += 1 - s.persistent*s.persistent
		p[misjudged][misjudged] += noise.density * noise.density * (1 - b.lasting*b.lasting)
		p[drift][drift] += s.slack + s.counted*(noise.miscount[0]+s.queued*noise.miscount[1])
		p[rampFlow][rampFlow] += noise.ramps * noise.ramps * b.seconds / 3600
		if s.changed { // a queue changes what ramps bring and take, and how stations miscount
			p[rampFlow][rampFlow] += b.imbalance * b.imbalance / 25
		}
		in := &scratch
		if record != nil {
			record[i] = innovation{mean: x[deviation], covariance: p[deviation]}
			in = &record[i]
		}
		if !math.IsNaN(s.surplus) {
			var cross stateVector
			for j := range cross {
				cross[j] = s.observe(&p[j])
			}
			stock := noise.stock[0] + s.queued*noise.stock[1] + roughStock*s.stock + s.rough
			in.value, in.weight = s.surplus-s.observe(&x), 1/(s.observe(&cross)+stock*stock)
			for j := range x {
				in.gain[j] = cross[j] * in.weight
				x[j] += in.gain[j] * in.value
				for k := range x {
					p[j][k] -= in.gain[j] * cross[k]
				}
			}
			cost += ((freedom+1)*math.Log1p(in.value*in.value*in.weight/freedom) - math.Log(in.weight)) / 2
		}
	}
	return cost, normal{x[misjudged], math.Sqrt(p[misjudged][misjudged])}
}

// meanImbalance returns the mean flow, in veh/s, that the counts leave unexplained.
func (b *balance) meanImbalance() float64 {
	var change, seconds float64
	for i := 1; i < len(b.steps); i++ {
		if d := b.steps[i].surplus - b.steps[i-1].surplus; !math.IsNaN(d) {
			change, seconds = change+d, seconds+b.seconds
		}
	}
	return math.Abs(change) / max(seconds, b.seconds)
}

// excerpt returns some stretches, spread evenly over a long balance. They are enough to tell its noise.
func (b *balance) excerpt() *balance {
	const stretches, length = 8, 400
	if len(b.steps) <= stretches*length {
		return b
	}
	part := *b
	part.steps = nil
	for n := range stretches {
		from := n * (len(b.steps) - length) / (stretches - 1)
		part.steps = append(part.steps, b.steps[from:from+length]...)
		part.steps[n*length].slack = 1e4 * vague // days of ramps' traffic lie between
	}
	return &part
}

// fit returns the most probable noise, under a wide log-normal prior.
func (b *balance) fit() countNoise {
	b = b.excerpt()
	// Ramps that bring little on the whole are unlikely to change much.
	ramps := 0.003 + 0.4*b.imbalance
	noise := func(logs []float64) countNoise {
		return countNoise{
			stock:    [2]float64{1 + 2*math.Exp(logs[0]), 5 * math.Exp(logs[1])},
			miscount: [2]float64{0.02 * math.Exp(2*logs[2]), 0.05 * math.Exp(2*logs[3])},
			density:  0.1 * math.Exp(logs[5]/3),
			ramps:    ramps * math.Exp(logs[4]/3),
		}
	}
	cost := func(logs []float64) float64 {
		cost, _ := b.filter(noise(logs), nil)
		return cost + floats.Dot(logs, logs)/(2*2*2)
	}
	best := make([]float64, 6)
	if result, err := optimize.Minimize(optimize.Problem{Func: cost}, best, &optimize.Settings{FuncEvaluations: 200},
		&optimize.NelderMead{SimplexSize: 1.5}); err == nil {
		best = result.X
	}
	return noise(best)
}

// smooth returns the posterior mean and standard deviation of each step's
// deviation, by the Bryson–Frazier smoother, which inverts no matrix.
func (b *balance) smooth(noise countNoise) (means, deviations []float64) {
	record := make([]innovation, len(b.steps))
	b.filter(noise, record)
	means, deviations = make([]float64, len(record)), make([]float64, len(record))
	var adjoint stateVector
	var information stateMatrix
	for i, in := range slices.Backward(record) {
		observed := stateVector{deviation: b.steps[i].signal, misjudged: b.steps[i].stock, drift: 1}
		transform(&adjoint, &information, func(v *stateVector) { // by (I - gain × observed)ᵀ
			floats.AddScaled(v[:], -floats.Dot(in.gain[:], v[:]), observed[:])
		})
		floats.AddScaled(adjoint[:], in.value*in.weight, observed[:])
		cross := in.covariance[:]
		variance := cross[deviation]
		for j := range information {
			floats.AddScaled(information[j][:], in.weight*observed[j], observed[:])
			variance -= cross[j] * floats.Dot(information[j][:], cross)
		}
		means[i], deviations[i] = in.mean+floats.Dot(cross, adjoint[:]), math.Sqrt(max(variance, 0))
		transform(&adjoint, &information, func(v *stateVector) { b.retreat(v, i) })
	}
	return means, deviations
}
