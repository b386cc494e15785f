package traffic

import (
	"context"
	"math"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/optimize"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
)

// fitBand calibrates a band on the errors that kriging makes at each station
// without that station. The model must not have its stations' factors yet.
func (p *Plan) fitBand(ctx context.Context, m *Model) (*errorBand, error) {
	s, c := p.survey, &p.road.Speed
	near := newNeighbourhood(s, c)
	b := &errorBand{T: s.latticeTimes(near.span), X: s.latticePlaces()}
	nodes := (&field.Field{T: b.T, X: b.X}).Points()
	variances, misses, err := p.krigingErrors(ctx, m, nodes, near)
	if err != nil {
		return nil, err
	}
	b.Kriging, b.Mean, b.Spread = make([]float64, len(nodes)), make([]float64, len(nodes)), make([]float64, len(nodes))
	tenths := func(v float64) float64 { return math.Round(10*v) / 10 }
	inChunks(len(nodes), func(from, to int) {
		for n := from; n < to; n++ {
			mean, spread := near.around(nodes[n], math.NaN())
			kriging := math.Sqrt(variances[n] + c.Spread*c.Spread*c.Noise)
			b.Kriging[n], b.Mean[n], b.Spread[n] = max(tenths(kriging), 0.1), tenths(mean), tenths(spread)
		}
	})
	b.Coefficients = fitCoefficients(m, misses, near)
	return b, ctx.Err()
}

// latticeTimes are about a step apart, and leave out the blanks.
func (s *survey) latticeTimes(step float64) (times []float64) {
	for _, span := range s.coveredSpans() {
		times = append(times, field.Nodes(span.Min, span.Max, 2+int(span.Length()/step))...)
	}
	return slices.Compact(times)
}

// latticePlaces are closest near the stations, where the error grows fastest.
func (s *survey) latticePlaces() (places []float64) {
	length := s.domain.X.Length()
	if s.probes {
		return field.Nodes(0, length, 2+int(length/s.spacing))
	}
	ends := slices.Compact(slices.Concat([]float64{0}, positions(s.samples), []float64{length}))
	for i := 1; i < len(ends); i++ {
		for _, share := range []float64{0, 0.1, 0.3, 0.5, 0.7, 0.9} {
			places = append(places, ends[i-1]+share*(ends[i]-ends[i-1]))
		}
	}
	return append(places, length)
}

// A miss is the error of kriging at a sample, without the sample's group.
type miss struct {
	sample
	residual, variance float64
}

// krigingErrors returns the variance at each node, and the misses at up to some tens of thousands of samples.
func (p *Plan) krigingErrors(ctx context.Context, m *Model, nodes []field.Point, near *neighbourhood) (variances []float64, misses []miss, err error) {
	const mostWindows = 100 // that give misses
	c := &p.road.Speed
	blends := make([][]blend, len(m.windows))
	for n, at := range nodes {
		for w, weight := range covering(m.windows, at.T-c.Waves.Pace*at.X, at.X) {
			blends[w] = append(blends[w], blend{n, weight})
		}
	}
	parts, own := make([][]float64, len(m.windows)), make([][]miss, len(m.windows))
	var workers errgroup.Group
	workers.SetLimit(p.survey.threads)
	for w, subdomain := range p.subdomains {
		workers.Go(func() error {
			var posterior gp.Posterior
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := posterior.Condition(c, observations(subdomain.samples, speed)); err != nil {
				return err
			}
			points := make([]field.Point, len(blends[w]))
			for i, b := range blends[w] {
				points[i] = nodes[b.point]
			}
			if parts[w] = posterior.Variances(points); w*mostWindows%len(m.windows) >= mostWindows {
				return nil
			}
			groups := make([]float64, len(subdomain.samples))
			for i, u := range subdomain.samples {
				groups[i] = near.groupOf(u)
			}
			residuals, variances, err := posterior.LeaveGroupsOut(groups)
			for i := range residuals {
				if u := subdomain.samples[i]; subdomain.across.at(u.x)*subdomain.along.at(u.phase(c.Waves.Pace)) > 0.5 {
					own[w] = append(own[w], miss{u, residuals[i], variances[i]})
				}
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, nil, err
	}
	variances = make([]float64, len(nodes))
	for w, part := range parts {
		for i, b := range blends[w] {
			variances[b.point] += b.weight * part[i]
		}
	}
	return variances, slices.Concat(own...), nil
}

// fitCoefficients minimises the interval score of the misses, with a weak prior for roads that show little.
func fitCoefficients(m *Model, misses []miss, near *neighbourhood) bandTerms {
	// This share of what the estimate does not follow at a station is put down to the sensor, and not to the road.
	const sensorShare, priorWeight = 0.5, 0.004
	r, prior := &m.road, bandTerms{0.5, 0.6, 0, 0}
	points, states := make([]field.Point, len(misses)), make([]State, len(misses))
	for i, u := range misses {
		points[i] = field.Point{T: r.T[0] + u.t, X: r.X[0] + u.x}
	}
	m.Predict(states, points)
	terms, errors, scales := make([]bandTerms, len(misses)), make([]float64, len(misses)), make([]float64, len(misses))
	inChunks(len(misses), func(from, to int) {
		for i := from; i < to; i++ {
			u := &misses[i]
			read := u.value[speed] - u.local
			mean, spread := near.around(field.Point{T: u.t, X: u.x}, near.groupOf(u.sample))
			// Kriging alone smears a front over several stations, which the estimate does not.
			guess := min(max(read-u.residual, mean-spread), mean+spread)
			errors[i] = math.Abs(read + sensorShare*(states[i].Speed-read) - guess)
			scales[i] = math.Sqrt(max(u.variance-sensorShare*r.Speed.Spread*r.Speed.Spread*r.Speed.Bias.Variance, u.variance/10))
			terms[i] = termsOf(math.Hypot(spread, mean-guess)/scales[i], guess/r.Diagram.FreeSpeed)
		}
	})
	score := func(x []float64) float64 {
		c, sum, total := bandTerms(x), 0.0, math.SmallestNonzeroFloat32
		for i, e := range errors {
			half := scales[i] * c.factor(terms[i])
			sum, total = sum+half+max(e-half, 0)/(1-interval.Level), total+scales[i]
		}
		sum /= total
		for k := 1; k < len(c); k++ {
			sum += priorWeight * (c[k] - prior[k]) * (c[k] - prior[k])
		}
		return sum
	}
	settings := &optimize.Settings{FuncEvaluations: 1000, Converger: &optimize.FunctionConverge{Absolute: 1e-6, Iterations: 40}}
	best, err := optimize.Minimize(optimize.Problem{Func: score}, slices.Clone(prior[:]), settings, &optimize.NelderMead{SimplexSize: 0.5})
	if err != nil || len(misses) < leastSamples {
		return prior
	}
	return bandTerms(best.X)
}

// A neighbourhood weighs the readings around a point: along its wave, and by the inverse fourth power of the distance.
type neighbourhood struct {
	*survey
	covariance *gp.Covariance
	byPhase    []sample
	span       float64 // s; the standard deviation of the weights in phase
}

func newNeighbourhood(s *survey, c *gp.Covariance) *neighbourhood {
	return &neighbourhood{s, c, alongWaves(s.samples, c.Waves.Pace), 1.5 * max(s.interval, 20)}
}

// groupOf is the same for the samples that err together: a station's, or those of the vehicles in one platoon.
func (n *neighbourhood) groupOf(u sample) float64 {
	const platoon = 15 // s
	if n.probes {
		return math.Floor(u.phase(n.covariance.Platoons.Pace) / platoon)
	}
	return u.x
}

// around returns the mean and the standard deviation of the speeds near p, without one group, which may be NaN.
func (n *neighbourhood) around(p field.Point, without float64) (mean, spread float64) {
	pace := n.covariance.Waves.Pace
	phase := p.T - pace*p.X
	from := func(phase float64) int {
		return sort.Search(len(n.byPhase), func(i int) bool { return n.byPhase[i].phase(pace) >= phase })
	}
	for span := n.span; ; span *= 2 {
		var total, sum, squares float64
		nearby := n.byPhase[from(phase-3*span):from(phase+3*span)]
		for i := range nearby {
			if u := &nearby[i]; n.groupOf(*u) != without {
				lag, distance, v := (u.phase(pace)-phase)/span, math.Abs(u.x-p.X)/n.spacing+0.1, u.value[speed]-u.local
				weight := math.Exp(-lag*lag/2) / (distance * distance * distance * distance)
				total, sum, squares = total+weight, sum+weight*v, squares+weight*v*v
			}
		}
		if total > 0 {
			return sum / total, math.Sqrt(max(squares/total-sum*sum/(total*total), 0))
		} else if len(nearby) == len(n.byPhase) {
			return n.covariance.Mean, n.covariance.Spread
		}
	}
}
