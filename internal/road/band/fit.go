package band

import (
	"context"
	"iter"
	"math"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/optimize"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/kriging"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

// Fit calibrates a band on the errors that kriging makes at each station
// without that station. The model must not have its stations' factors yet.
func Fit(ctx context.Context, f *kriging.Fit, m *estimate.Model) (*estimate.Band, error) {
	s, c := f.Survey, &f.Road.Speed
	near := newNeighbourhood(s, c)
	b := &estimate.Band{T: latticeTimes(s, near.span), X: latticePlaces(s)}
	variances, misses, err := krigingErrors(ctx, f, b, near)
	if err != nil {
		return nil, err
	}
	b.Kriging, b.Mean, b.Spread = variances, make([]float64, len(variances)), make([]float64, len(variances))
	tenths := func(v float64) float64 { return math.Round(10*v) / 10 }
	m.InChunks(len(variances), func(from, to int) {
		for n := from; n < to; n++ {
			mean, spread := near.around(nodeOf(b, n), math.NaN())
			kriging := math.Sqrt(variances[n] + c.Spread*c.Spread*c.Noise)
			b.Kriging[n], b.Mean[n], b.Spread[n] = max(tenths(kriging), 0.1), tenths(mean), tenths(spread)
		}
	})
	b.Coefficients = fitCoefficients(m, misses, near)
	return b, ctx.Err()
}

func nodeOf(b *estimate.Band, n int) field.Point {
	return field.Point{T: b.T[n/len(b.X)], X: b.X[n%len(b.X)]}
}

// nodesUnder yields those of the lattice that a window has a part in, with that part.
func nodesUnder(b *estimate.Band, along, across estimate.Taper, pace float64) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for j, x := range b.X {
			first, end := sort.SearchFloat64s(b.T, along[0]+pace*x), sort.SearchFloat64s(b.T, along[3]+pace*x)
			for i := first; i < end && across.At(x) > 0; i++ {
				if !yield(i*len(b.X)+j, across.At(x)*along.At(b.T[i]-pace*x)) {
					return
				}
			}
		}
	}
}

// latticeTimes are about a step apart, and leave out the blanks.
func latticeTimes(s *survey.Survey, step float64) (times []float64) {
	for _, span := range s.CoveredSpans() {
		times = append(times, field.Nodes(span.Min, span.Max, 2+int(span.Length()/step))...)
	}
	return slices.Compact(times)
}

// latticePlaces are closest near the stations, where the error grows fastest.
func latticePlaces(s *survey.Survey) (places []float64) {
	length := s.Domain.X.Length()
	if s.Probes {
		return field.Nodes(0, length, 2+int(length/s.Spacing))
	}
	ends := slices.Compact(slices.Concat([]float64{0}, series.Positions(s.Samples), []float64{length}))
	for i := 1; i < len(ends); i++ {
		for _, share := range []float64{0, 0.1, 0.3, 0.5, 0.7, 0.9} {
			places = append(places, ends[i-1]+share*(ends[i]-ends[i-1]))
		}
	}
	return append(places, length)
}

// A miss is the error of kriging at a sample, without the sample's group.
type miss struct {
	*series.Sample
	residual, variance float64
}

// krigingErrors returns the variance at each node, and the misses at up to some tens of thousands of samples.
func krigingErrors(ctx context.Context, f *kriging.Fit, b *estimate.Band,
	near *neighbourhood) (variances []float64, misses []miss, err error) {
	const mostWindows = 100 // that give misses
	c, windows := &f.Road.Speed, len(f.Subdomains)
	parts, own := make([][]float64, windows), make([][]miss, windows)
	var workers errgroup.Group
	workers.SetLimit(f.Survey.Threads)
	for w, subdomain := range f.Subdomains {
		workers.Go(func() error {
			posterior, giveBack := gp.Borrow()
			defer giveBack()
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := posterior.Condition(c, kriging.Observations(subdomain.Samples, series.Speed)); err != nil {
				return err
			}
			var points []field.Point
			for n := range nodesUnder(b, subdomain.Along, subdomain.Across, c.Waves.Pace) {
				points = append(points, nodeOf(b, n))
			}
			parts[w] = posterior.Variances(points)
			if w*mostWindows%windows >= mostWindows {
				return nil
			}
			groups := make([]float64, len(subdomain.Samples))
			for i, u := range subdomain.Samples {
				groups[i] = near.groupOf(u)
			}
			residuals, variances, err := posterior.LeaveGroupsOut(groups)
			for i := range residuals {
				if u := subdomain.Samples[i]; subdomain.Across.At(u.X)*subdomain.Along.At(u.Phase(c.Waves.Pace)) > 0.5 {
					own[w] = append(own[w], miss{u, residuals[i], variances[i]})
				}
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, nil, err
	}
	variances = make([]float64, len(b.T)*len(b.X))
	for w, subdomain := range f.Subdomains {
		for n, weight := range nodesUnder(b, subdomain.Along, subdomain.Across, c.Waves.Pace) {
			variances[n] += weight * parts[w][0]
			parts[w] = parts[w][1:]
		}
	}
	return variances, slices.Concat(own...), nil
}

// fitCoefficients minimises the interval score of the misses, with a weak prior for roads that show little.
func fitCoefficients(m *estimate.Model, misses []miss, near *neighbourhood) estimate.BandTerms {
	// This share of what the estimate does not follow at a station is put down to the sensor, and not to the road.
	const sensorShare, priorWeight = 0.5, 0.004
	r, prior := &m.Road, estimate.BandTerms{0.5, 0.6, 0, 0}
	points, states := make([]field.Point, len(misses)), make([]series.State, len(misses))
	for i, u := range misses {
		points[i] = field.Point{T: r.T[0] + u.T, X: r.X[0] + u.X}
	}
	m.Predict(states, points)
	terms := make([]estimate.BandTerms, len(misses))
	errors := make([]float64, len(misses))
	scales := make([]float64, len(misses))
	m.InChunks(len(misses), func(from, to int) {
		for i := from; i < to; i++ {
			u := &misses[i]
			read := u.Value[series.Speed] - u.Local
			mean, spread := near.around(field.Point{T: u.T, X: u.X}, near.groupOf(u.Sample))
			// Kriging alone smears a front over several stations, which the estimate does not.
			guess := min(max(read-u.residual, mean-spread), mean+spread)
			errors[i] = math.Abs(read + sensorShare*(states[i].Speed-read) - guess)
			scales[i] = math.Sqrt(max(u.variance-sensorShare*r.Speed.Spread*r.Speed.Spread*r.Speed.Bias.Variance,
				u.variance/10))
			terms[i] = estimate.TermsOf(math.Hypot(spread, mean-guess)/scales[i], guess/r.Diagram.FreeSpeed)
		}
	})
	score := func(x []float64) float64 {
		c, sum, total := estimate.BandTerms(x), 0.0, math.SmallestNonzeroFloat32
		for i, e := range errors {
			half := scales[i] * c.Factor(terms[i])
			sum, total = sum+half+max(e-half, 0)/(1-interval.Level), total+scales[i]
		}
		sum /= total
		for k := 1; k < len(c); k++ {
			sum += priorWeight * (c[k] - prior[k]) * (c[k] - prior[k])
		}
		return sum
	}
	settings := &optimize.Settings{
		FuncEvaluations: 1000, Converger: &optimize.FunctionConverge{Absolute: 1e-6, Iterations: 40},
	}
	best, err := optimize.Minimize(optimize.Problem{Func: score}, slices.Clone(prior[:]), settings,
		&optimize.NelderMead{SimplexSize: 0.5})
	if err != nil || len(misses) < series.LeastSamples {
		return prior
	}
	return estimate.BandTerms(best.X)
}

// A neighbourhood weighs the readings around a point: along its wave, and by the inverse fourth power of the distance.
type neighbourhood struct {
	*survey.Survey
	covariance *gp.Covariance
	byPhase    []*series.Sample
	span       float64 // s; the standard deviation of the weights in phase
}

func newNeighbourhood(s *survey.Survey, c *gp.Covariance) *neighbourhood {
	return &neighbourhood{s, c, kriging.AlongWaves(s.Samples, c.Waves.Pace), 1.5 * max(s.Interval, 20)}
}

// groupOf is the same for the samples that err together: a station's, or those of the vehicles in one platoon.
func (n *neighbourhood) groupOf(u *series.Sample) float64 {
	const platoon = 15 // s
	if n.Probes {
		return math.Floor(u.Phase(n.covariance.Bias.Pace) / platoon)
	}
	return u.X
}

// around returns the mean and the standard deviation of the speeds near p, without one group, which may be NaN.
func (n *neighbourhood) around(p field.Point, without float64) (mean, spread float64) {
	pace := n.covariance.Waves.Pace
	phase := p.T - pace*p.X
	from := func(phase float64) int {
		return sort.Search(len(n.byPhase), func(i int) bool { return n.byPhase[i].Phase(pace) >= phase })
	}
	for span := n.span; ; span *= 2 {
		var total, sum, squares float64
		nearby := n.byPhase[from(phase-3*span):from(phase+3*span)]
		for _, u := range nearby {
			if n.groupOf(u) != without {
				lag := (u.Phase(pace) - phase) / span
				distance := math.Abs(u.X-p.X)/n.Spacing + 0.1
				v := u.Value[series.Speed] - u.Local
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
