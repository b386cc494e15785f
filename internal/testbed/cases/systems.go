package cases

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// System is a problem of several equations, and its answer.
type System struct {
	Name     string
	Problem  system.Problem
	Readings []system.Reading
	// Exact stores the components at a point. It is nil if only a fine grid can tell them.
	Exact func(w []float64, t, x float64)
	// Tolerances holds the relative L1 error that a network must stay under, in the first components.
	Tolerances []float64
	// MayWarn lets a network warn instead of reaching the answer.
	MayWarn bool
}

// Truth returns a component of the exact answer, on the grid of [Case.Truth].
func (c System) Truth(component, times, cells int) *field.Field {
	w := make([]float64, len(c.Problem.Law.Components()))
	return Case{Problem: law.Problem{Domain: c.Problem.Domain}, Exact: func(t, x float64) float64 {
		c.Exact(w, t, x)
		return w[component]
	}}.Truth(times, cells)
}

// NamedSystem returns the case of that name. It panics if there is none.
func NamedSystem(name string) System {
	all := Systems()
	return all[slices.IndexFunc(all, func(c System) bool { return c.Name == name })]
}

var (
	open = system.End{Kind: law.Open}
	wall = system.End{Kind: law.Wall}
)

// Systems returns the cases. The numbered ones are from Toro, Riemann Solvers and
// Numerical Methods for Fluid Dynamics, section 4.3.3.
func Systems() []System {
	gas, water, traffic := system.Euler{
		Gamma: 1.4,
	}, system.ShallowWater{
		Gravity: 1,
	}, system.ARZ{
		FreeSpeed:  1,
		JamDensity: 1,
	}
	toro := func(name string, left, right []float64, end float64) System {
		c := riemann(name, gas, left, right, end, usualTolerance)
		c.MayWarn = true
		return c
	}
	walls := riemann("walls", water, []float64{1, 0}, []float64{0.2, 0}, 1, usualTolerance)
	walls.Problem.Left, walls.Problem.Right, walls.Exact = wall, wall, nil
	return []System{
		riemann("sod", gas, []float64{1, 0, 1}, []float64{0.125, 0, 0.1}, 0.2, 0.0025),
		riemann("lax", gas, []float64{0.445, 0.698, 3.528}, []float64{0.5, 0, 0.571}, 0.13, 0.006),
		toro("toro-2", []float64{1, -2, 0.4}, []float64{1, 2, 0.4}, 0.15),
		toro("toro-3", []float64{1, 0, 1000}, []float64{1, 0, 0.01}, 0.012),
		toro("toro-4", []float64{1, 0, 0.01}, []float64{1, 0, 100}, 0.035),
		toro("toro-5", []float64{5.99924, 19.5975, 460.894}, []float64{5.99242, -6.19633, 46.095}, 0.035),
		riemann("dam-wet", water, []float64{1, 0}, []float64{0.2, 0}, 0.2, 0.0015),
		riemann("dam-dry", water, []float64{1, 0}, []float64{0, 0}, 0.2, 0.008),
		gauges("gauges", 0, 0.005, 0.02), gauges("gauges-noisy", 0.02, 0.015, 0.05),
		lake("lake", 0.5), lake("island", 1.3), walls,
		riemann("arz-shock", traffic, []float64{0.3, 0.6}, []float64{0.4, 0.2}, 0.5, usualTolerance),
		riemann("arz-fan", traffic, []float64{0.8, 0.1}, []float64{0.2, 0.5}, 0.5, usualTolerance),
		acoustics(),
	}
}

// riemann has two states meet in the middle of [0, 1], between open ends.
func riemann(name string, l system.Law, left, right []float64, end, tolerance float64) System {
	solution, err := system.Riemann(l, left, right)
	if err != nil {
		panic(err)
	}
	initial := system.State{}
	for k, component := range system.Names(l) {
		initial[component] = law.Piecewise{Breaks: []float64{0.5}, Values: []float64{left[k], right[k]}}
	}
	return System{
		Name: name, Tolerances: []float64{tolerance}, Exact: func(w []float64, t, x float64) { solution(w, (x-0.5)/max(t, 1e-300)) },
		Problem: system.Problem{Law: l, Domain: domain(0, 1, end), Initial: initial, Left: open, Right: open},
	}
}

// gauges is a dam break of which only the depth at eight places is known. Its noise is a share of the greatest depth.
func gauges(name string, noise float64, tolerances ...float64) System {
	c := riemann(name, system.ShallowWater{Gravity: 1}, []float64{1, 0}, []float64{0.2, 0}, 0.45, 0)
	c.Problem, c.Tolerances = system.Problem{Law: c.Problem.Law, Domain: c.Problem.Domain}, tolerances
	random, w := rand.New(rand.NewPCG(1, 1)), make([]float64, 2)
	for _, at := range field.New(field.Nodes(0, 0.45, 101), field.Nodes(0.02, 0.98, 8)).Points() {
		c.Exact(w, at.T, at.X)
		c.Readings = append(
			c.Readings,
			system.Reading{T: at.T, X: at.X, Component: "h", Value: w[0] + noise*random.NormFloat64()},
		)
	}
	return c
}

// lake is still water, 1 deep, over a hump of the given height.
func lake(name string, height float64) System {
	bed := law.ConditionFunc(func(x float64) float64 { return height * math.Exp(-50*(x-0.5)*(x-0.5)) })
	depth := law.ConditionFunc(func(x float64) float64 { return max(1-bed(x), 0) })
	return System{
		Name: name, Tolerances: []float64{0.001}, Exact: func(w []float64, _, x float64) { w[0], w[1] = depth(x), 0 },
		Problem: system.Problem{
			Law: system.ShallowWater{Gravity: 9.81, Bed: bed}, Domain: domain(0, 1, 0.5),
			Initial: system.State{"h": depth, "q": law.Constant(0)}, Left: wall, Right: wall,
		},
	}
}

// acoustics is p_t + 4 v_x = 0 and v_t + p_x = 0 on a ring, where a hump parts into two waves.
func acoustics() System {
	hump := func(x float64) float64 { return math.Exp(math.Sin(2 * math.Pi * x)) }
	c := System{Name: "acoustics", Tolerances: []float64{1e-3, 1e-3}, Exact: func(w []float64, t, x float64) {
		w[0], w[1] = (hump(x-2*t)+hump(x+2*t))/2, (hump(x-2*t)-hump(x+2*t))/4
	}}
	c.Problem = system.Problem{
		Domain:  domain(0, 1, 0.5),
		Initial: system.State{"p": law.ConditionFunc(hump), "v": law.Constant(0)},
		Law: &system.Custom{
			Variables: []system.Component{{Name: "p"}, {Name: "v", Odd: true}},
			F:         func(f, u []dual.Number, _, _ dual.Number, _ []dual.Number) { f[0], f[1] = dual.Scale(4, u[1]), u[0] },
		},
	}
	c.Problem.Domain.Periodic = true
	return c
}
