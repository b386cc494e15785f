package stack

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
)

// ResidualTerm is a [Term] that is a weighted sum of squared residuals. One
// function gives the residuals of a [Sample]; their adjoints and the rows of
// their Jacobian are derived from it.
//
// Make one with [NewResidualTerm] or [Data], and give it to [NewLoss] as it is,
// not inside another Term. Every field but Unknowns may change between evaluations.
type ResidualTerm struct {
	Name   string
	Points []field.Point
	Group  int // consecutive points in a sample, from 1 to [mlp.TilePoints]
	Count  int // residuals of a sample

	// Reads says how much of the jets the function reads. With [mlp.None] it is a
	// prior on the unknowns: it is taken once, not at each stage, and needs no points.
	Reads mlp.Channels
	// Unknowns names the trained parameters that the function reads. Terms that
	// give the same name share the parameter.
	Unknowns []string

	// Weight multiplies the mean over the samples of their squared residuals.
	// Weights, unless nil, makes that mean a sum with one weight for each sample.
	// A sample of weight zero is skipped.
	Weight  float64
	Weights []float64
	// Threshold, if positive, takes every residual through [dual.HuberRoot].
	Threshold float64

	// PerStage, unless nil, gives a further weight for each stage, and what the
	// function reads there in place of Reads. A zero weight skips the stage.
	PerStage func(stage int) (weight float64, reads mlp.Channels)
	// Prepare, unless nil, is called before each evaluation with the values of
	// Unknowns, to compute what the samples share. See [Sample.Lift].
	Prepare func(unknowns []float64)

	residuals func(r []dual.Number, s *Sample)
}

// NewResidualTerm returns a term of weight 1, with one residual at each point.
//
// The function stores a sample's residuals in r, which starts at zero. It must
// not change the sample, and is called from several goroutines at once. For
// derivatives it is called once for every two numbers that it reads: the parts
// E1 and E2 carry the derivative in one each, and E12 is ignored.
func NewResidualTerm(
	name string, points []field.Point, reads mlp.Channels, residuals func(r []dual.Number, s *Sample),
) *ResidualTerm {
	return &ResidualTerm{Name: name, Points: points, Group: 1, Count: 1, Reads: reads, Weight: 1, residuals: residuals}
}

// Data returns the mean square misfit between an output and its value at each point.
func Data(name string, points []field.Point, output int, values []float64) *ResidualTerm {
	t := NewResidualTerm(name, points, mlp.Value, func(r []dual.Number, s *Sample) {
		r[0] = dual.Shift(-values[s.Index], s.Jets[output].U)
	})
	t.Prepare = func([]float64) {
		if len(t.Points) != len(values) {
			panic(fmt.Sprintf("stack: %s has %d points and %d values", t.Name, len(t.Points), len(values)))
		}
	}
	t.Prepare(nil)
	return t
}

// nowhere stands in for the points of a prior that has none.
var nowhere = make([]field.Point, 1)

// Begin implements [Term].
func (t *ResidualTerm) Begin([]float64) ([]field.Point, int) {
	if t.isPrior() && len(t.Points) == 0 {
		return nowhere, t.Group
	}
	return t.Points, t.Group
}

// Channels implements [Term].
func (t *ResidualTerm) Channels(stage int) mlp.Channels {
	_, reads := t.at(stage)
	return reads
}

// Eval implements [Term].
func (t *ResidualTerm) Eval(v *View) (loss float64) {
	w := v.worker
	if w == nil || w.batch.residuals != t {
		panic(fmt.Sprintf("stack: %s must be given to NewLoss itself, not inside another term", t.Name))
	}
	request, linear := w.request, &w.linear
	linear.set(w.batch, v, w.stack, request.gradient != nil)
	first := w.firstRow() - request.first
	for i, r := range linear.values {
		loss += r * r
		switch row := first + i; {
		case request.residuals != nil:
			if 0 <= row && row < len(request.residuals) {
				request.residuals[row] = r
			}
		case request.cotangent != nil:
			if 0 <= row && row < len(request.cotangent) {
				linear.addDerivatives(v.Adjoints, v.OwnedGradient, i, request.cotangent[row])
			}
		case request.gradient != nil:
			linear.addDerivatives(v.Adjoints, v.OwnedGradient, i, 2*r)
		}
	}
	return loss
}

func (t *ResidualTerm) isPrior() bool { return t.Reads == mlp.None && t.PerStage == nil }

func (b *batch) isPrior() bool { return b.residuals != nil && b.residuals.isPrior() }

// at returns the weight of a stage and what is read of it. Both are zero if either is.
func (t *ResidualTerm) at(stage int) (weight float64, reads mlp.Channels) {
	weight, reads = 1, t.Reads
	if t.PerStage != nil {
		weight, reads = t.PerStage(stage)
	}
	if weight *= t.Weight; weight == 0 || reads == mlp.None {
		return 0, mlp.None
	}
	return weight, reads
}

// prepare starts an evaluation of a ResidualTerm.
func (b *batch) prepare(owned []float64) {
	t := b.residuals
	for k, i := range b.unknowns {
		b.values[k] = owned[i]
	}
	if t.Prepare != nil {
		t.Prepare(b.values)
	}
	b.stages = b.stages[:0]
	for stage := range b.stageWeights {
		b.stageWeights[stage], _ = t.at(stage)
		if stage == 0 && t.isPrior() {
			b.stageWeights[0] = t.Weight * float64(len(b.stageWeights)) // undoes the mean over stages
		}
		if b.stageWeights[stage] != 0 {
			b.stages = append(b.stages, stage)
		}
	}
	if fault := b.fault(); fault != "" {
		panic(fmt.Sprintf("stack: %s %s", t.Name, fault))
	}
}

func (b *batch) fault() string {
	t := b.residuals
	points, _ := t.Begin(nil)
	switch {
	case t.residuals == nil:
		return "has no function; make it with NewResidualTerm"
	case t.Group < 1 || t.Count < 1:
		return "needs a positive Group and Count"
	case len(t.Unknowns) != len(b.unknowns):
		return "has changed its Unknowns since NewLoss"
	case t.Weights != nil && len(t.Weights) != len(points)/t.Group:
		return fmt.Sprintf("has %d weights for %d samples", len(t.Weights), len(points)/t.Group)
	case floats.Min(b.stageWeights) < 0 || t.Threshold < 0:
		return "has a negative weight or threshold"
	}
	return ""
}
