package dual

// Jet holds what a conservation law needs of a function u(t, x) at one point:
// u, ∂u/∂t, ∂u/∂x and ∂²u/∂x².
type Jet struct{ U, T, X, XX float64 }

// JetOf returns the jet of f at (t, x). It calls f twice.
func JetOf(f func(t, x Number) Number, t, x float64) Jet {
	inTime := f(Var(t), Const(x))
	inSpace := f(Const(t), Var(x))
	return Jet{U: inSpace.Real, T: inTime.E1, X: inSpace.E1, XX: inSpace.E12}
}
