package godunov

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/spectrum"
	"github.com/stackpinn/stackpinn/system"
)

const (
	// maxGrowth is the most that the source may multiply a small change by in one
	// step, as a logarithm. It keeps the implicit system well away from singular.
	maxGrowth = 0.25
	// maxNonlinearity is the share of a variable's range by which a step may differ
	// from what it would be with the source taken at its end, on average over the cells.
	maxNonlinearity = 1e-3
	// rowsAdvantage is about how many times faster a source is over rows than for one state.
	rowsAdvantage = 20
)

// source holds the mean of S over each cell for one step, as a linear function of the cell's
// state. The methods that choose the step take a nil source as zero.
type source struct {
	scheme  *scheme
	nodes   [][]node // of each cell
	values  rows
	reached rows   // the values at the states that a step has reached
	slopes  rows   // row i·m + k holds ∂Sᵢ/∂Uₖ
	active  []int  // the variables that have a source in this step
	varies  []bool // whether each row of slopes has any that is not zero

	growthRate float64 // the largest at which a small change grows or swings, or zero
	bulkRate   float64 // its mean over the cells

	// The source is evaluated at the centres, and at the nodes of the cells that have several.
	atCentres, atNodes                 system.RowFunc
	cut                                []int
	nodeStates, nodeValues, nodeSlopes rows

	function system.Func
	in, out  []dual.Number
	spare    rows
}

func newSource(s *scheme) *source {
	src := &source{
		scheme: s, nodes: s.nodes(s.survey.sourceInX.cuts(s.dx)), atCentres: s.law.SourceRows(s.centres),
		values: newRows(s.m, s.n), slopes: newRows(s.m*s.m, s.n), varies: make([]bool, s.m*s.m),
		function: system.LevelSource(s.problem.Law), reached: newRows(s.m, s.n),
		in: make([]dual.Number, s.m), out: make([]dual.Number, s.m), spare: newRows(3, s.m),
	}
	var places []float64
	for j, nodes := range src.nodes {
		if len(nodes) > 1 {
			src.cut = append(src.cut, j)
			for _, node := range nodes {
				places = append(places, node.x)
			}
		}
	}
	if count := len(places); count > 0 {
		src.atNodes = s.law.SourceRows(places)
		src.nodeStates, src.nodeValues = newRows(s.m, count), newRows(s.m, count)
		src.nodeSlopes = newRows(s.m*s.m, count)
	}
	return src
}

// mean sets dst to the source's mean over cell j for a state u.
func (src *source) mean(dst []float64, j int, t float64, u []float64) {
	clear(dst)
	for k, v := range u {
		src.in[k] = dual.Const(v)
	}
	for _, node := range src.nodes[j] {
		clear(src.out)
		src.function(src.out, src.in, dual.Const(t), dual.Const(node.x), src.scheme.law.Params)
		for k := range dst {
			dst[k] += node.share * src.out[k].Real
		}
	}
}

// evaluate sets the values and the slopes at the cells' states.
func (src *source) evaluate(t float64) {
	s := src.scheme
	src.atCentres(src.values, src.slopes, s.cells, t)
	if src.atNodes == nil {
		return
	}
	for k, row := range src.nodeStates {
		for _, j := range src.cut {
			for i := range src.nodes[j] {
				row[i] = s.cells[k][j]
			}
			row = row[len(src.nodes[j]):]
		}
	}
	src.atNodes(src.nodeValues, src.nodeSlopes, src.nodeStates, t)
	src.average(src.values, src.nodeValues)
	src.average(src.slopes, src.nodeSlopes)
}

func (src *source) average(ofCells, ofNodes rows) {
	for k, row := range ofNodes {
		for _, j := range src.cut {
			sum := 0.0
			for i, node := range src.nodes[j] {
				sum += node.share * row[i]
			}
			ofCells[k][j], row = sum, row[len(src.nodes[j]):]
		}
	}
}

func (src *source) linearize(t, dt float64) error {
	s, m := src.scheme, src.scheme.m
	src.evaluate(t)
	for i, row := range src.slopes {
		src.varies[i] = !allZero(row)
		if !src.varies[i] || finite(row) {
			continue
		}
		for j := range row {
			if !numeric.Finite(row[j]) {
				row[j] = 0
			}
		}
	}
	src.active = src.active[:0]
	for k, row := range src.values {
		if !finite(row) {
			j := max(slices.IndexFunc(row, func(v float64) bool { return !numeric.Finite(v) }), 0)
			return fmt.Errorf("the source is %g at %s, t = %.6g, x = %.6g; it must be finite for all the states "+
				"that the solution reaches", row[j], s.describe(s.cells, j), t, s.centres[j])
		}
		if !allZero(row) || slices.Contains(src.varies[k*m:][:m], true) {
			src.active = append(src.active, k)
		}
	}
	src.growthRate, src.bulkRate = 0, 0
	for _, k := range src.active {
		src.findGrowth(k, t, dt)
		for i := range k {
			src.findSwing(i, k)
		}
	}
	return nil
}

func allZero(row []float64) bool {
	return row[0] == 0 && row[len(row)/2] == 0 && floats.Dot(row, row) == 0
}

// findGrowth takes in the rate at which variable k feeds itself, and caps that for the step dt.
func (src *source) findGrowth(k int, t, dt float64) {
	s := src.scheme
	slopes, own, sum := src.slopes[k*(s.m+1)], 0.0, 0.0
	for j, slope := range slopes {
		if slope <= 0 {
			continue
		}
		if slope > 2*own {
			// A slope that holds only over a negligible change, as that of √u near zero, sets no step.
			u, further := column(src.spare[0], s.cells, j), src.spare[1]
			change := maxNonlinearity * scaleOf(s.met[k])
			u[k] += change
			src.mean(further, j, t, u)
			if secant := (further[k] - src.values[k][j]) / change; numeric.Finite(secant) {
				own = max(own, min(slope, secant))
			}
		}
		slopes[j] = min(slope, 2*maxGrowth/dt)
		sum += min(slope, 2*own)
	}
	src.growthRate, src.bulkRate = max(src.growthRate, own), max(src.bulkRate, sum/float64(s.n))
}

// findSwing takes in the rate at which two variables feed each other, or swing with little damping.
// A long implicit step would damp such a swing on every grid alike.
func (src *source) findSwing(i, k int) {
	m := src.scheme.m
	if !src.varies[i*m+k] || !src.varies[k*m+i] {
		return
	}
	sum := 0.0
	for j, across := range src.slopes[i*m+k] {
		mean, square := spectrum.Pair(src.slopes[i*m+i][j], across, src.slopes[k*m+i][j], src.slopes[k*m+k][j])
		if rate := mean + math.Sqrt(math.Abs(square)); rate > -1e-9*mean && rate > 0 {
			src.growthRate, sum = max(src.growthRate, rate), sum+rate
		}
	}
	src.bulkRate = max(src.bulkRate, sum/float64(src.scheme.n))
}

// longestStep returns the longest in which no small change grows by much more than maxGrowth.
func (src *source) longestStep() float64 {
	if src == nil {
		return math.Inf(1)
	}
	return maxGrowth / src.growthRate
}

// bulkGrowthTime returns the time in which a small change grows by a factor of e, on average over the cells.
func (src *source) bulkGrowthTime() float64 {
	if src == nil {
		return math.Inf(1)
	}
	return 1 / src.bulkRate
}

// stayedLinear reports whether the linear functions held over the step that was tried.
func (src *source) stayedLinear(t, dt float64) bool {
	if src == nil {
		return true
	}
	const atFront = 10 // times the bound that a few cells may reach, since a front passes each only once
	s := src.scheme
	total, checked := 0.0, 0
	for k, before := range s.cells {
		small := maxNonlinearity * scaleOf(s.met[k])
		for j := nextApart(before, s.next[k], 0, small); j < s.n; j = nextApart(before, s.next[k], j+1, small) {
			after, value := column(src.spare[0], s.next, j), src.spare[1]
			// Once a few cells have cost as much as a whole row would, the rest are read from one.
			few := s.n / rowsAdvantage
			if checked == few {
				src.atCentres(src.reached, nil, s.next, t)
			}
			if checked < few || len(src.nodes[j]) > 1 {
				src.mean(value, j, t, after)
			} else {
				column(value, src.reached, j)
			}
			checked++
			missed := src.missedIn(j, after, value, dt)
			if !(missed <= atFront*maxNonlinearity) {
				return false
			}
			total += missed
		}
	}
	return total <= maxNonlinearity*float64(s.n)
}

// missedIn returns by how much the step that was tried missed the source's value at the state after it
// in cell j, as a share of a range.
func (src *source) missedIn(j int, after, value []float64, dt float64) (most float64) {
	s := src.scheme
	for i := range value {
		missed, terms := value[i]-src.values[i][j], math.Abs(value[i])
		for k, u := range after {
			slope := src.slopes[i*s.m+k][j]
			missed, terms = missed-slope*(u-s.cells[k][j]), terms+math.Abs(slope*u)
		}
		scale := max(scaleOf(s.met[i]), math.Abs(after[i]-s.cells[i][j]))
		damping := 1 - dt*min(src.slopes[i*(s.m+1)][j], 0)
		most = max(most, dt*(math.Abs(missed)-roundoff*terms)/damping/scale)
	}
	return most
}
