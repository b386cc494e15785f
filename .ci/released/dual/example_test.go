package dual_test

import (
	"fmt"

	"github.com/stackpinn/stackpinn/dual"
)

// One evaluation of x³ + 1/x gives its value and two exact derivatives.
func Example() {
	x := dual.Var(2)
	f := dual.Add(dual.PowReal(x, 3), dual.Inv(x))
	fmt.Println(f.Real, f.E1, f.E12)
	// Output: 8.5 11.75 12.25
}

// The fan u = x/t solves Burgers' equation, so its residual is zero.
func ExampleJetOf() {
	fan := func(t, x dual.Number) dual.Number { return dual.Div(x, t) }
	u := dual.JetOf(fan, 2, 1)
	fmt.Printf("%+v, residual %v\n", u, u.T+u.U*u.X)
	// Output: {U:0.5 T:-0.25 X:0.5 XX:0}, residual 0
}
