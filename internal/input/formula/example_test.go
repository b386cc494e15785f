package formula_test

import (
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/input/formula"
)

func Example() {
	flux, err := formula.Compile("v*u*(1 - u)", "u", "v")
	if err != nil {
		log.Fatal(err)
	}
	f := flux.Eval(dual.Var(0.25), []dual.Number{dual.Const(2)})
	fmt.Println(f.Real, f.E1, f.E12)
	// Output: 0.375 1 -4
}
