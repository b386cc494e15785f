package loss

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// unknown is a named scalar that trains beside the network's weights. The methods take a nil
// one as zero.
type unknown struct {
	name         string
	first, value float64
	prior        float64 // the weight of its square in the loss
	slot         int
}

// unknowns lists them as they follow the weights in the parameter vector.
type unknowns []*unknown

func (list *unknowns) add(u unknown) *unknown {
	u.slot, u.value = len(*list), u.first
	*list = append(*list, &u)
	return &u
}

// in returns the unknown as a sample has it.
func (u *unknown) in(s *stack.Sample) dual.Number {
	if u == nil {
		return dual.Number{}
	}
	return s.Unknowns[u.slot]
}

func (u *unknown) current() float64 {
	if u == nil {
		return 0
	}
	return u.value
}

// newTerm returns a term, with no points yet, whose samples hold every unknown in its slot.
func (list unknowns) newTerm(
	name string,
	reads mlp.Channels,
	f func([]dual.Number, *stack.Sample),
) *stack.ResidualTerm {
	t := stack.NewResidualTerm(name, nil, reads, f)
	for _, u := range list {
		t.Unknowns = append(t.Unknowns, fmt.Sprintf("%d, %s", u.slot, u.name)) // A law's names may be any.
	}
	return t
}

// priorTerm draws the unknowns toward zero. There must be some.
func (list unknowns) priorTerm() *stack.ResidualTerm {
	t := list.newTerm("guesses", mlp.None, func(r []dual.Number, s *stack.Sample) {
		for i, u := range list {
			r[i] = dual.Scale(math.Sqrt(u.prior), u.in(s))
		}
	})
	t.Count = len(list)
	return t
}

// guessPrior lets a parameter that the data do not determine drift back to its guess.
const guessPrior = 1e-8

// fittedParam is a parameter that is trained through an unknown shift, which starts at zero.
// A positive one is its guess times an exponential, and so stays positive.
type fittedParam struct {
	*unknown
	guess law.Param
	index int     // among the law's parameters
	unit  float64 // of the shift, unless the parameter is positive

	// now is the parameter at the present shift, with ε₂ on that shift.
	now dual.Number
	// seeded holds all of the law's parameters, with this one as now has it.
	seeded []dual.Number
}

func (p *fittedParam) update() {
	const (
		gain     = 3  // Parameters must outpace the weights, or the network settles on the guess.
		farthest = 20 // as a logarithm
	)
	shift := dual.Number{Real: gain * p.value, E2: gain}
	switch {
	case !p.guess.Positive:
		p.now = dual.Shift(p.guess.Value, dual.Scale(p.unit, shift))
	case math.Abs(shift.Real) > farthest:
		p.now = dual.Const(p.guess.Value * math.Exp(math.Copysign(farthest, shift.Real)))
	default:
		p.now = dual.Scale(p.guess.Value, dual.Exp(shift))
	}
}

// valueIn returns the parameter as a sample has it.
func (p *fittedParam) valueIn(s *stack.Sample) dual.Number {
	return follow(dual.Const(p.now.Real), p.now.E2, p.in(s))
}

// follow adds to y what the chain rule gives for an argument x in which it has the given slope.
func follow(y dual.Number, slope float64, x dual.Number) dual.Number {
	return dual.Number{Real: y.Real, E1: y.E1 + slope*x.E1, E2: y.E2 + slope*x.E2}
}
