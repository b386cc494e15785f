package dual

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Derivative is a partial derivative in the coordinates t, x, y and z. Derivatives add: XX is
// X + X, and that in t and z is T + Z. A jet can hold pure ones up to the fourth order, and mixed
// second ones.
type Derivative uint32

const bitsPerOrder = 6

// The first derivatives, and the Laplacian in space.
const (
	T Derivative = 1 << (bitsPerOrder * iota)
	X
	Y
	Z
	Laplacian
)

// U is no derivative, but the value. The others are the usual sums.
const (
	U             Derivative = 0
	TT, TX        Derivative = 2 * T, T + X
	XX, XXX, XXXX Derivative = 2 * X, 3 * X, 4 * X
	XY, YY, ZZ    Derivative = X + Y, 2 * Y, 2 * Z
)

// Coordinates holds the first derivatives in order.
var Coordinates = [...]Derivative{T, X, Y, Z}

// In returns how often d differentiates in one of [Coordinates]. For a Laplacian that is zero.
func (d Derivative) In(coordinate Derivative) int { return int(d / coordinate % (1 << bitsPerOrder)) }

// Order returns the whole order of d.
func (d Derivative) Order() int { return d.In(T) + d.In(X) + d.In(Y) + d.In(Z) + 2*int(d/Laplacian) }

// String returns a name such as u_xx.
func (d Derivative) String() string {
	name := ""
	for i, coordinate := range Coordinates {
		name += strings.Repeat("txyz"[i:i+1], d.In(coordinate))
	}
	return strings.Repeat("Δ", d.In(Laplacian)) + strings.TrimSuffix("u_"+name, "_")
}

func (d Derivative) supported() bool {
	const highest = 4
	pure := slices.ContainsFunc(Coordinates[:], func(c Derivative) bool { return d.In(c) == d.Order() })
	return d.Order() <= 2 || pure && d.Order() <= highest
}

// Layout lists the derivatives in a jet, from [U] on. Each comes after all that its chain rule needs,
// so the leading ones form a jet too. A Laplacian sums over the coordinates of space whose first
// derivatives are listed.
type Layout []Derivative

// NewLayout returns the shortest that holds the wanted derivatives.
func NewLayout(wanted ...Derivative) (Layout, error) {
	l := append(Layout{U}, wanted...)
	for _, d := range wanted {
		if !d.supported() {
			return nil, fmt.Errorf("%v is not available: a jet holds pure derivatives up to the fourth order, "+
				"mixed second ones and the Laplacian", d)
		}
		for _, coordinate := range Coordinates {
			for order := range d.In(coordinate) {
				l = append(l, Derivative(order+1)*coordinate)
			}
		}
	}
	slices.SortFunc(l, func(a, b Derivative) int {
		return cmp.Or(cmp.Compare(a.Order(), b.Order()), cmp.Compare(a.In(T), b.In(T)), cmp.Compare(a, b))
	})
	return slices.Compact(l), nil
}

// Term is one in the chain rule for f(z): Weight times the product of some derivatives of z, times
// the derivative of f whose order is their number. Factors holds their places in the layout.
type Term struct {
	Weight  float64
	Factors []int
}

// ChainRule returns the terms whose sum is a derivative of f(z), by the formula of Faà di Bruno.
// The one that is linear in z comes first. The layout must hold the derivative.
func (l Layout) ChainRule(d Derivative) []Term {
	if d == Laplacian {
		terms := []Term{{1, []int{slices.Index(l, d)}}}
		for i, first := range l {
			if first.Order() == 1 && first != T {
				terms = append(terms, Term{1, []int{i, i}})
			}
		}
		return terms
	}
	terms := []Term{{Weight: 1}}
	for _, coordinate := range Coordinates {
		for range d.In(coordinate) {
			terms = l.differentiate(terms, coordinate)
		}
	}
	return terms
}

// differentiate applies the product rule to each term, and joins those that come out alike.
func (l Layout) differentiate(terms []Term, coordinate Derivative) (result []Term) {
	add := func(weight float64, factors []int) {
		slices.Sort(factors)
		i := slices.IndexFunc(result, func(t Term) bool { return slices.Equal(t.Factors, factors) })
		if i < 0 {
			result = append(result, Term{weight, factors})
		} else {
			result[i].Weight += weight
		}
	}
	for _, t := range terms {
		for i, factor := range t.Factors {
			raised := slices.Clone(t.Factors)
			raised[i] = slices.Index(l, l[factor]+coordinate)
			add(t.Weight, raised)
		}
		add(t.Weight, append(slices.Clone(t.Factors), slices.Index(l, coordinate)))
	}
	return result
}
