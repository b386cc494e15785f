package pinn

import (
	"fmt"

	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/mlp"
)

// maxBytes is the limit on a new run's memory. Stored models and checkpoints are not held to it.
const maxBytes = 4e9

// The bytes that one number of a run's state takes at most, garbage included. The
// first is measured: a checkpoint's text is built in a growing buffer, and copied.
const (
	bytesIfCheckpointed = 220
	bytesIfNot          = 16
)

// footprint estimates the most bytes that training takes with settings that are in
// range. It is the same on every machine, so that all refuse the same settings.
func (s Settings) footprint(each float64) (network, optimizer, points float64) {
	const (
		float   = 8
		threads = 8 // the most that stack.Loss uses on a large network
	)
	s.Optimizer = s.optimizer()
	stack := s.shape().Build()
	for _, shape := range stack.Shapes() {
		rows, cols := float64(shape.Rows), float64(shape.Cols)
		weights, jets := rows*cols, 4*mlp.TilePoints*cols
		// The state has the weights four times over. A thread has them, their
		// transposes, two gradients, and the layers' jets.
		network += 4*each*weights + threads*float*(4*weights+jets)
		optimizer += 2 * each * weights // the averages of the gradient and of its square
		if s.Optimizer == SOAP {
			optimizer += 3 * each * (rows*rows + cols*cols)
		}
		if s.LBFGS > 0 {
			optimizer += 2 * 50 * float * weights // pairs of steps and changes of the gradient
		}
	}
	const growth = 2 // of a slice that is appended to
	numbers := 3*s.PhysicsPoints + 8*s.DataPoints
	if g := s.GaussNewton; s.usesGaussNewton() {
		// JᵀJ, its factor, a block of J's rows with its packed copy, and each thread's spare rows.
		const rows = 2*512 + threads*mlp.TilePoints
		weights := float64(stack.Len())
		optimizer += float*weights*(2*weights+rows) + 2*each*weights
		// A collocation point has its candidates, and up to two readings.
		numbers += (4*training.CandidatesPerPoint+2*4)*max(g.FirstPoints, g.Points) + 8*g.ConditionPoints
	}
	return network, optimizer, growth * float * float64(numbers)
}

func (s Settings) validateFootprint(each float64) error {
	network, optimizer, points := s.footprint(each)
	total, remedy := network+optimizer+points, "use fewer or narrower layers"
	switch {
	case total <= maxBytes:
		return nil
	case network+optimizer <= maxBytes:
		remedy += ", or fewer points"
	case s.Optimizer == SOAP:
		remedy += ", since SOAP stores six times the square of each width"
	}
	return fmt.Errorf("training would take about %.1f GB of memory, past the limit of %g GB; %s",
		total/1e9, maxBytes/1e9, remedy)
}
