package godunov

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

const (
	// maxGrowth is the most that the source may multiply a small change by in one
	// step, as a logarithm. It keeps the implicit system well away from singular.
	maxGrowth = 0.25
	// maxNonlinearity is the share of the states' range by which a step may differ
	// from what it would be with the source taken at its end.
	maxNonlinearity = 1e-3
)

// source holds the mean of s over each cell for one step, as a line in the cell's
// state. The methods that choose the step take a nil source as zero.
type source struct {
	scheme         *scheme
	nodes          [][]node // of each cell
	values, slopes []float64
	growthRate     float64 // the largest ∂s/∂u, or zero
}

// A node is the middle of a piece of a cell, between the source's breaks.
type node struct{ x, share float64 }

func newSource(s *scheme) *source {
	n := len(s.cells)
	src := &source{scheme: s, nodes: make([][]node, n), values: make([]float64, n), slopes: make([]float64, n)}
	s.eachPiece(s.problem.Source.BreaksX, func(j int, from, to, share float64) {
		src.nodes[j] = append(src.nodes[j], node{(from + to) / 2, share})
	})
	return src
}

// mean returns the source's mean over cell j for a state u, and its derivative in u.
func (src *source) mean(j int, t, u float64) (value, slope float64) {
	s := src.scheme
	for _, node := range src.nodes[j] {
		v := s.problem.Source.At(dual.Number{Real: u, E1: 1}, dual.Const(t), dual.Const(node.x), s.params)
		value, slope = value+node.share*v.Real, slope+node.share*v.E1
	}
	return value, slope
}

func (src *source) linearize(t, dt float64) error {
	s := src.scheme
	src.growthRate = 0
	for j, u := range s.cells {
		value, slope := src.mean(j, t, u)
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("the source is %g at u = %.6g, t = %.6g, x = %.6g; it must be finite for all the states that the solution reaches", value, u, t, s.centres[j])
		}
		if math.IsNaN(slope) || math.IsInf(slope, 0) {
			slope = 0
		}
		if slope > 2*src.growthRate {
			// A slope that holds only over a negligible change, as that of √u near zero, sets no step.
			change := maxNonlinearity * s.scale
			if further, _ := src.mean(j, t, u+change); numeric.Finite(further) {
				src.growthRate = max(src.growthRate, min(slope, (further-value)/change))
			}
		}
		src.values[j], src.slopes[j] = value, min(slope, 2*maxGrowth/dt)
	}
	return nil
}

// growthTime returns the time in which a small change grows by a factor of e, to
// within a factor of two.
func (src *source) growthTime() float64 {
	if src == nil {
		return math.Inf(1)
	}
	return 1 / src.growthRate
}

func (src *source) longestStep() float64 { return maxGrowth * src.growthTime() }

// stayedLinear reports whether the lines held over the step that was tried.
func (src *source) stayedLinear(t, dt float64) bool {
	if src == nil {
		return true
	}
	s := src.scheme
	for j, u := range s.cells {
		change := s.next[j] - u
		tolerance := maxNonlinearity * max(s.scale, math.Abs(change))
		if math.Abs(change) <= tolerance {
			continue
		}
		value, _ := src.mean(j, t, s.next[j])
		missed := value - src.values[j] - src.slopes[j]*change
		if !(dt*math.Abs(missed) <= tolerance*(1-dt*min(src.slopes[j], 0))) {
			return false
		}
	}
	return true
}
