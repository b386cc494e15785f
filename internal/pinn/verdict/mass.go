package verdict

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// MassBalance returns the largest change in the integral of the first conserved variable that the
// source and the flow through the ends do not explain. It is a share of the largest integral of
// that variable's size.
func (c Case) MassBalance() float64 {
	const steps, cells = 128, 256
	d, e := c.Domain, c.Evaluator()
	breaks := c.Structure().Source
	times := cut(d.T, steps, breaks.T)
	for _, initial := range c.Initial {
		breaks.X = append(breaks.X, law.Breaks(initial, d.X)...)
	}
	edges := cut(d.X, cells, breaks.X)
	grid := field.New(middles(times), middles(edges))
	states, inflows := c.conserved(e, grid.Points()), c.inflows(e, grid.T)

	source := make([]float64, len(c.Ranges))
	var expected, before, worst, largest float64
	for i, t := range grid.T {
		mass, size, rate := 0.0, 0.0, inflows[i]
		for j, x := range grid.X {
			u, width := states[i*len(grid.X)+j], edges[j+1]-edges[j]
			e.Source(source, u, t, x)
			mass, size, rate = mass+width*u[0], size+width*math.Abs(u[0]), rate+width*source[0]
		}
		if i == 0 {
			expected = mass
		} else {
			expected += before*(times[i]-grid.T[i-1]) + rate*(t-times[i])
		}
		before, worst, largest = rate, max(worst, math.Abs(mass-expected)), max(largest, size)
	}
	if worst == 0 {
		return 0
	}
	return worst / largest
}

// cut returns the edges of about so many parts of a span, among which are its breaks.
func cut(span law.Interval, parts int, breaks []float64) []float64 {
	edges := plan.Merged(field.Nodes(-1, 1, parts+1), plan.ScaledPlaces(breaks, span))
	for i, at := range edges {
		edges[i] = network.FromSide(at, span)
	}
	return edges
}

func middles(edges []float64) []float64 {
	centres := make([]float64, len(edges)-1)
	for i := range centres {
		centres[i] = (edges[i] + edges[i+1]) / 2
	}
	return centres
}

// conserved returns the estimate's variables at each point.
func (c Case) conserved(e *system.Evaluator, points []field.Point) [][]float64 {
	m := len(c.Ranges)
	memory, states := make([]float64, m*len(points)), make([][]float64, len(points))
	for k := range m {
		for i, w := range c.Estimate.at(points, k) {
			memory[i*m+k] = w
		}
	}
	for i := range states {
		states[i] = memory[i*m:][:m]
		e.Conserved(states[i], states[i])
	}
	return states
}

// inflows returns the net flow through the ends at each time: one that is given, or the estimate's.
func (c Case) inflows(e *system.Evaluator, times []float64) []float64 {
	inflows, flux := make([]float64, len(times)), make([]float64, len(c.Ranges))
	step := 1e-4 * c.Domain.X.Length()
	for _, end := range c.Ends() {
		x := end.X + end.Inward*network.Hair*c.Domain.X.Length()
		near := c.conserved(e, field.New(times, []float64{x, x + end.Inward*step}).Points())
		for i, t := range times {
			switch end.Kind {
			case law.Wall:
			case law.GivenFlux:
				inflows[i] += end.Inward * end.State.Ordered(c.Law)[0].At(t)
			default:
				e.Flux(flux, near[2*i], t, x)
				inflows[i] += end.Inward*flux[0] - c.Viscosity*(near[2*i+1][0]-near[2*i][0])/step
			}
		}
	}
	return inflows
}
