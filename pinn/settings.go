package pinn

import "github.com/stackpinn/stackpinn/stack"

// Form is what the stack outputs, and so which residual it is trained on.
type Form string

const (
	// Strong is the paper's form. The output is u, and the residual is
	// u_t + f′(u) u_x - γ u_xx, which grows without bound at a sharp shock.
	Strong Form = "strong"
	// Potential is the Hamilton–Jacobi (in traffic, Moskowitz) form. Its output N has
	// u = N_x, and the residual N_t + f(N_x) - γ N_xx, which stays bounded at a shock.
	Potential Form = "potential"
)

// Optimizer names an optimizer of package optim.
type Optimizer string

// The optimizers.
const (
	Adam Optimizer = "adam"
	SOAP Optimizer = "soap"
	// LevenbergMarquardt takes damped Gauss–Newton steps, as [GaussNewton] says.
	LevenbergMarquardt Optimizer = "levenberg-marquardt"
	// Auto is LevenbergMarquardt for a strong form of up to 2,500 weights, and otherwise SOAP.
	Auto Optimizer = "auto"
)

// Settings are the hyperparameters of the network and its training.
// Start from [Sharp] or [Paper].
type Settings struct {
	Form Form

	// Blocks is the number of stages after the first. BaseWidths and BlockWidths
	// are the hidden layers of the first stage and of each later one.
	Blocks                  int
	BaseWidths, BlockWidths []int
	// Howard makes the later stages those of Howard's stacked PINN.
	Howard bool
	// Kinks is the number of rounded corners that each stage can add to its
	// smooth output. A corner in the potential is a shock.
	Kinks int
	// Start says how the first weights are drawn.
	Start stack.Start

	// Viscosities holds what each stage adds to the equation's own viscosity, in
	// length²/time. If it is nil, they follow the form's schedule.
	Viscosities []float64
	// Lambda is the weight of the residual against the data, both scaled.
	Lambda  float64
	Penalty stack.Penalty
	// Entropy weighs fronts that violate the entropy condition, against the residual.
	// Background weighs a fading prior, linear interpolation between the sensors,
	// when there is no initial state. Both are for the potential form.
	Entropy, Background float64

	// The learning rate falls from Rate to FinalRate over the steps: by a constant
	// factor under Adam, and along a parabola, after a warm-up, under SOAP.
	Optimizer       Optimizer
	Rate, FinalRate float64
	Steps           int
	// StopEarly spends the first eighth of 1,000 or more steps on a short run,
	// and ends there if the residual and the misfit are already small. Gauss–Newton
	// iterations end at their Goal.
	StopEarly bool
	// LBFGS is the most iterations of an L-BFGS finish. Zero means none.
	LBFGS int

	// PhysicsPoints and DataPoints are drawn afresh at each step of Adam or SOAP.
	PhysicsPoints, DataPoints int
	// Adaptive turns on importance sampling: more of the physics points are drawn
	// where the solution is steep.
	Adaptive bool

	// HoldBack is the share of the readings kept from training to test the model.
	// They join after the short run, if there is one, or half way through the
	// Gauss–Newton iterations. None is kept from fewer than 100.
	HoldBack float64
	// Clip keeps the model's output within the flux's bounds and, where the data give
	// the first time and both ends, within their range (the maximum principle).
	Clip bool

	Seed    uint64
	Threads int // zero means all processors; the result does not depend on it

	// Mixed runs the hidden layers in float32 in the steps of Adam and SOAP. The
	// weights, the other optimizers and the model are always in float64.
	Mixed       bool        `json:",omitzero"`
	GaussNewton GaussNewton `json:",omitzero"`
	// ShockViscosity is what the potential form adds in the shocks of a convex or
	// concave flux, over the range of wave speeds, in scaled units. Zero means 4·10⁻⁴.
	ShockViscosity float64 `json:",omitzero"`
	// March lets a problem that has an initial state and no readings be cut into
	// windows of time. Each gets a network of its own, which starts from the last
	// one's final state. They share the Steps.
	March bool `json:",omitzero"`
	// Tolerance is the root of the loss that each window aims at. One that is far off is tried
	// again at about half the length, while the steps allow. Zero keeps the planned windows.
	Tolerance float64 `json:",omitzero"`
	// EndShare adds that share of physics points close to each end of which something
	// is given, at full weight. A thin layer there would otherwise cost too little.
	EndShare float64 `json:",omitzero"`
	// Confinement weighs, against the residual, how far the potential form's state
	// passes the limits of Clip. States beyond them can hide mass that Clip then drops.
	// Above zero, it also gives a third of ShockViscosity to any other flux, everywhere.
	Confinement float64 `json:",omitzero"`

	// Compare also runs 4D-Var whenever the readings decide the answer, for
	// [Result.Classical] and [Result.StandardErrors]. Lean and Bands imply it.
	Compare bool `json:",omitzero"`
	// Lean starts the unknown parameters from 4D-Var's, after a wide search. It also moves
	// a potential's state toward an ensemble of 4D-Var, where its members differ and if it shows jumps.
	Lean bool `json:",omitzero"`
	// Bands gives the model a 90 % band. See [Model.Band].
	Bands bool `json:",omitzero"`
}

// GaussNewton holds the settings of the Levenberg–Marquardt method, whose
// iterations each cost about the points times the square of the weights.
type GaussNewton struct {
	// Iterations is the most to take. If the method is the optimizer, each counts
	// as a step, so Settings.Steps limits them too.
	Iterations int
	// Finish lets the method follow Adam or SOAP.
	Finish bool

	// The collocation points grow by a constant factor, from FirstPoints to Points.
	// ConditionPoints are shared by the initial state and the ends, and the tracks
	// get as many. Readings are all taken, up to twice the collocation points.
	FirstPoints, Points, ConditionPoints int
	// RedrawEvery is the number of iterations on one set of points and of lagged coefficients.
	RedrawEvery int
	// Focus, from 0 to 1, is for Settings.Adaptive, which draws more points where the slope
	// or the residual is large. At 0 their weights undo that, and at 1 all weigh the same.
	Focus float64
	// Goal ends a run under Settings.StopEarly, once the mean residual and the mean
	// misfit, as shares of the data's range, are both below it.
	Goal float64
}
