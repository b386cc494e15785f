package system_test

import (
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/system"
)

// The exact state of Sod's shock tube between its contact and its shock.
func ExampleRiemann() {
	gas := system.Euler{Gamma: 1.4}
	solution, err := system.Riemann(gas, []float64{1, 0, 1}, []float64{0.125, 0, 0.1})
	if err != nil {
		log.Fatal(err)
	}
	w := make([]float64, 3)
	solution(w, 1.5)
	fmt.Printf("%v = %.4f\n", system.Names(gas), w)
	// Output: [density velocity pressure] = [0.2656 0.9275 0.3031]
}

// A system of your own needs only its flux. This is isothermal gas, whose sound has speed 2.
func ExampleCustom() {
	gas := &system.Custom{
		Variables: []system.Component{{Name: "density", Positive: true}, {Name: "momentum", Odd: true}},
		F: func(f, u []dual.Number, _, _ dual.Number, _ []dual.Number) {
			f[0], f[1] = u[1], dual.Add(dual.Mul(dual.Mul(u[1], u[1]), dual.Inv(u[0])), dual.Scale(4, u[0]))
		},
	}
	speeds := make([]float64, 2)
	if err := system.NewEvaluator(gas).Speeds(speeds, []float64{2, 1}, 0, 0); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("wave speeds %.1f\n", speeds)
	// Output: wave speeds [-1.5 2.5]
}
