package pde

import (
	"errors"
	"fmt"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// Problem is a system of equations, and what is known of its solution.
type Problem struct {
	Domain Domain
	// Outputs is the number of functions to find, which are numbered from zero. Zero means one.
	Outputs    int
	Equations  []Residual
	Conditions []Condition
	Readings   []Reading
	// Unknowns holds a first guess at each constant to be found. A guess also tells its size.
	Unknowns map[string]float64
}

// Residual is a function that vanishes at the solution.
type Residual struct {
	// Derivatives lists those that Func reads. The lower ones that they are built from come with them.
	Derivatives []dual.Derivative
	// Func is called from several goroutines at once, and must not keep the sample.
	Func func(s *Sample) dual.Number
}

// Condition is a residual that vanishes on some sides of the domain.
type Condition struct {
	On Side
	// Where, unless nil, narrows those to the points at which it is true.
	Where func(field.Point) bool
	// Residual may also read [Sample.NormalDerivative].
	Residual

	given *given // in place of the residual
}

// given is a known derivative of an output.
type given struct {
	output     int
	derivative dual.Derivative
	values     func([]field.Point) []float64
}

// Value returns the condition that an output equals f. A nil f is zero.
func Value(on Side, output int, f func(field.Point) float64) Condition {
	return Derivative(on, output, dual.U, f)
}

// Derivative returns the condition that a derivative of an output equals f. A nil f is zero.
func Derivative(on Side, output int, d dual.Derivative, f func(field.Point) float64) Condition {
	values := func(points []field.Point) []float64 {
		values := make([]float64, len(points))
		for i := 0; i < len(points) && f != nil; i++ {
			values[i] = f(points[i])
		}
		return values
	}
	return Condition{On: on, given: &given{output, d, values}}
}

// NormalDerivative returns the condition that an output's slope along the outward normal equals f.
// A nil f is zero, as on an insulated side.
func NormalDerivative(on Side, output int, f func(field.Point) float64) Condition {
	miss := func(s *Sample) dual.Number {
		if f == nil {
			return s.NormalDerivative(output)
		}
		return dual.Shift(-f(s.Point), s.NormalDerivative(output))
	}
	return Condition{On: on, Residual: Residual{Func: miss}}
}

// Reading is a measured value of an output.
type Reading struct {
	field.Point
	Output int
	Value  float64
}

func (p *Problem) outputs() int { return max(p.Outputs, 1) }

// validate reports the first fault that shows without calling a residual.
func (p *Problem) validate() error {
	if err := p.Domain.validate(); err != nil {
		return err
	}
	switch {
	case p.Outputs < 0:
		return fmt.Errorf("there are %d outputs; give one or more", p.Outputs)
	case len(p.Equations) == 0:
		return errors.New("the problem has no equation")
	case len(p.Conditions)+len(p.Readings) == 0:
		return errors.New("the problem has no conditions and no readings, so nothing fixes its solution")
	}
	for i, equation := range p.Equations {
		if err := p.checkResidual(equation); err != nil {
			return fmt.Errorf("equation %d: %w", i, err)
		}
	}
	for i, c := range p.Conditions {
		if err := p.checkCondition(c); err != nil {
			return fmt.Errorf("condition %d: %w", i, err)
		}
	}
	for i, r := range p.Readings {
		if err := errors.Join(checkOutput(r.Output, p.outputs()), p.Domain.checkPoint(r.Point)); err != nil {
			return fmt.Errorf("reading %d: %w", i, err)
		}
		if !numeric.Finite(r.Value) {
			return fmt.Errorf("reading %d is %g; leave it out", i, r.Value)
		}
	}
	for name, guess := range p.Unknowns {
		if !numeric.Finite(guess) {
			return fmt.Errorf("the first guess at %q is %g", name, guess)
		}
	}
	return nil
}

func (p *Problem) checkResidual(r Residual) error {
	if r.Func == nil {
		return errors.New("it has no Func")
	}
	_, err := p.Domain.layout(r.Derivatives...)
	return err
}

func (p *Problem) checkCondition(c Condition) error {
	if c.On&p.Domain.sides() == 0 {
		return errors.New("the domain has none of the sides that it is on; a periodic or unused axis has no sides")
	}
	if c.given == nil {
		return p.checkResidual(c.Residual)
	}
	_, err := p.Domain.layout(c.given.derivative)
	return errors.Join(err, checkOutput(c.given.output, p.outputs()))
}

func checkOutput(output, outputs int) error {
	if output < 0 || output >= outputs {
		return fmt.Errorf("there is no output %d; they are numbered from 0 to %d", output, outputs-1)
	}
	return nil
}
