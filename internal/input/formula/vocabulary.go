package formula

import (
	"math"
	"strings"

	"github.com/stackpinn/stackpinn/dual"
)

var constants = map[string]float64{"pi": math.Pi, "Pi": math.Pi, "PI": math.Pi, "π": math.Pi, "e": math.E}

// typeset turns the signs of a formula pasted from a document into operators.
var typeset = strings.NewReplacer("−", "-", "–", "-", "×", "*", "·", "*")

var operators = map[string]instruction{
	"+": {op: add}, "-": {op: subtract}, "*": {op: multiply}, "/": {op: divide},
	"^": {op: applyBinary, name: "pow", binary: dual.Pow}, "**": {op: applyBinary, name: "pow", binary: dual.Pow},
}

var comparisons = map[string]func(a, b float64) bool{
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
}

var unaryFunctions = map[string]func(dual.Number) dual.Number{
	"abs":   dual.Abs,
	"atan":  dual.Atan,
	"erf":   dual.Erf,
	"sign":  sign,
	"cos":   dual.Cos,
	"cosh":  func(a dual.Number) dual.Number { return dual.Scale(0.5, dual.Add(dual.Exp(a), dual.Exp(dual.Neg(a)))) },
	"exp":   dual.Exp,
	"floor": func(a dual.Number) dual.Number { return dual.Const(math.Floor(a.Real)) },
	"log":   dual.Log,
	"sin":   dual.Sin,
	"sinh":  func(a dual.Number) dual.Number { return dual.Scale(0.5, dual.Sub(dual.Exp(a), dual.Exp(dual.Neg(a)))) },
	"sqrt":  dual.Sqrt,
	"tan":   func(a dual.Number) dual.Number { return dual.Div(dual.Sin(a), dual.Cos(a)) },
	"tanh":  dual.Tanh,
}

var binaryFunctions = map[string]func(a, b dual.Number) dual.Number{
	"max": dual.Max, "min": dual.Min, "pow": dual.Pow,
}

// sign is -1, 0 or 1, and keeps a NaN.
func sign(a dual.Number) dual.Number {
	if a.Real == 0 || math.IsNaN(a.Real) {
		return dual.Const(a.Real)
	}
	return dual.Const(math.Copysign(1, a.Real))
}
