package godunov

import (
	"context"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// Result is the [SystemResult] of a scalar law.
type Result struct {
	Field       *field.Field
	Values      []float64
	Steps       int
	MassBalance float64
	Error       float64
	Notices     notice.List
}

func scalarResult(r *SystemResult, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	return &Result{r.Fields[0], r.Values[0], r.Steps, r.MassBalance, r.Error, r.Notices}, nil
}

// Solve is [SolveSystem] for a scalar law.
func Solve(ctx context.Context, p law.Problem, settings Settings) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return scalarResult(SolveSystem(ctx, system.FromScalar(p), settings, nil))
}

// Reference is [Refine] for a scalar law.
func Reference(ctx context.Context, p law.Problem, accuracy Accuracy, points []field.Point) (*Result, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return scalarResult(Refine(ctx, system.FromScalar(p), accuracy, points))
}
