package stack

import (
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/pool"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
)

// Loss is the mean over a stack's stages of the sum of some terms, plus a
// penalty on α. Its parameters are the stack's, followed by those that the terms
// own. Its value and gradient have the same bits for any number of threads.
//
// A Loss must not be called from several goroutines at once. A panic in a term or
// a stage reaches the caller, on whichever thread it began.
type Loss struct {
	Penalty Penalty
	Threads int // the most to use; zero means all processors
	// Mixed runs the layers of each [MixedStage] in float32, which leaves a relative
	// error of about 1e-6. That serves Adam and SOAP, but not a line search. It has
	// no effect on [Loss.LeastSquares], [Loss.Terms] and [Loss.CheckGradient].
	Mixed bool

	stack    *Stack
	owned    int      // the unknowns included
	unknowns []string // the names of the last owned parameters
	batches  []batch
	workers  []*worker
	pool     pool.Pool
	// interrupted is set after a panic, which leaves partial sums in the workers.
	interrupted bool

	// The tiles are dealt into chunks, by their count alone. Any worker may take a
	// chunk; the chunks' sums are then added in order.
	params    []float64
	request   request
	values    []float64
	gradients []float64 // a padded row for each chunk, and one for the total
}

// NewLoss returns the loss of the given terms. They own the given number of
// parameters, and after those the unknowns that any [ResidualTerm] names, in the
// order of their first mention.
func NewLoss(s *Stack, owned int, terms ...Term) *Loss {
	l := &Loss{stack: s, owned: owned}
	for _, term := range terms {
		b := batch{term: term, read: make([]mlp.Channels, s.Stages()), computed: make([]mlp.Channels, s.Stages())}
		if t, ok := term.(*ResidualTerm); ok {
			b.residuals, b.stageWeights, b.values = t, make([]float64, s.Stages()), make([]float64, len(t.Unknowns))
			for _, name := range t.Unknowns {
				if !slices.Contains(l.unknowns, name) {
					l.unknowns = append(l.unknowns, name)
					l.owned++
				}
				b.unknowns = append(b.unknowns, l.Index(name)-s.Len())
			}
		}
		l.batches = append(l.batches, b)
	}
	l.pool.Work = l.work
	return l
}

// Index returns the place of a named unknown among the parameters. It panics if
// no term has that unknown.
func (l *Loss) Index(unknown string) int {
	i := slices.Index(l.unknowns, unknown)
	if i < 0 {
		panic(fmt.Sprintf("stack: no term has the unknown %q; there are %q", unknown, l.unknowns))
	}
	return l.Len() - len(l.unknowns) + i
}

// Len returns the number of parameters.
func (l *Loss) Len() int { return l.stack.Len() + l.owned }

// Shapes returns the matrices that make up the parameter vector. Each parameter
// that the terms own stands alone.
func (l *Loss) Shapes() []optim.Shape {
	return append(l.stack.Shapes(), slices.Repeat([]optim.Shape{{Rows: 1, Cols: 1}}, l.owned)...)
}

// Func returns the loss. With [Loss.Grad] it fits gonum's optimize.Problem.
func (l *Loss) Func(params []float64) float64 { return l.Eval(nil, params) }

// Grad stores the gradient of the loss.
func (l *Loss) Grad(gradient, params []float64) { l.Eval(gradient, params) }

// Eval returns the loss and, unless gradient is nil, stores its gradient.
func (l *Loss) Eval(gradient, params []float64) float64 {
	if gradient != nil && len(gradient) != l.Len() {
		panic("stack: wrong number of parameters")
	}
	l.begin(params)
	return l.sweep(request{gradient: gradient, mixed: l.Mixed}) + l.addPenalty(gradient, params)
}

// TermLoss is one term's part of a loss.
type TermLoss struct {
	Name string  `json:"name"`
	Loss float64 `json:"loss"`
}

// Terms returns the loss of each term, in order, and then that of the penalty if
// there is one. They add up to [Loss.Func]. A term that is no [ResidualTerm] is
// named after its type.
func (l *Loss) Terms(params []float64) []TermLoss {
	var terms []TermLoss
	for i := range l.batches {
		terms = append(terms, TermLoss{l.batches[i].name(), l.evalTerm(i, nil, params)})
	}
	if l.penalised() > 0 {
		terms = append(terms, TermLoss{"penalty", l.addPenalty(nil, params)})
	}
	return terms
}

// evalTerm is Eval for one term alone, in float64.
func (l *Loss) evalTerm(term int, gradient, params []float64) float64 {
	l.begin(params)
	for i := range l.batches {
		if i != term {
			l.batches[i].endTile = 0
		}
	}
	return l.sweep(request{gradient: gradient})
}

// penalised returns the number of blocks whose α costs something.
func (l *Loss) penalised() int {
	if l.Penalty.Weight == 0 {
		return 0
	}
	return l.stack.Stages() - 1
}

func (l *Loss) addPenalty(gradient, params []float64) (value float64) {
	weight, power := l.Penalty.Weight, l.Penalty.Power
	for block := range l.penalised() {
		i := l.stack.alphaIndex(block + 1)
		size := math.Abs(params[i])
		value += weight * math.Pow(size, power)
		if gradient != nil {
			gradient[i] += weight * power * math.Copysign(math.Pow(size, power-1), params[i])
		}
	}
	return value
}
