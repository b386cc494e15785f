// Package pinn trains a stacked-residual network on a conservation law, or a system of them, with any mix of
// conditions and readings. [Solve] and [SolveSystem] do so in one call. [Choose] then gives the network or a
// classical estimate, whichever the checks trust more.
//
// The choice of units changes only the rounding. Training amplifies that: models in different units differ as
// those of two seeds do. One seed gives the same bits on any number of threads, and for any order of the readings.
//
// # The stack
//
// Stage 0 is a network N₀(t, x). Stage i adds a block: ûᵢ = ûᵢ₋₁ + |αᵢ| Nᵢ(t, x, ûᵢ₋₁), with αᵢ learned. Each
// stage has less artificial viscosity γᵢ than the one before. The loss is the mean over the stages of the data's
// misfit, plus λ times the mean square residual. All stages train together, on points drawn afresh at each step.
//
// [Paper] gives the settings of Eshkofti and Barreau (arXiv 2503.14222). [Sharp] keeps their stack, and changes
// what it outputs. [Precise] is Sharp run for longer.
//
// # What makes it sharp
//
// The potential. At a shock of width w, the mean square of the strong residual u_t + f′(u) u_x - γ u_xx grows as
// 1/w, so training smears every shock. The stack therefore outputs a potential N, with u = N_x. Its residual N_t +
// f(N_x) - γ N_xx stays bounded, and mass is conserved by construction. In traffic, -N is the cumulative count of
// vehicles.
//
// Kinks. A shock is a corner in N, which tanh units build badly. Each stage has extra outputs zₖ, and adds Σ aₖ
// √(zₖ² + δₖ²). That is a corner along each curve zₖ = 0.
//
// Entropy. The potential also admits jumps that should be fans. Viscosity rejects them, but moves true shocks a
// little. So γ starts 50 times larger, and falls over the first 80 % of a run. A further cost holds each front to
// Oleinik's condition.
//
// Sampling. Three tenths of the points go where the model changes fastest. Their weights leave the loss's mean as
// it was. Residual-based sampling, causal weighting and a primal-dual λ are left out, since none helped at equal
// time.
//
// The optimizer. SOAP (Vyas et al., arXiv 2409.11321) is Adam in each layer's eigenbasis. An eighth of its steps
// go to a short first run, and training ends there if the residual and the misfit are small. A smooth problem
// takes Levenberg–Marquardt instead. Its points are redrawn every four iterations, toward steep slopes and large
// residuals, and grow in number.
//
// Viscous problems take the strong form. With the domain's length L and duration T, a problem is viscous if ν is
// fitted, or is at least 10⁻⁶ L²/T and keeps every front wider than L/4000. It is smooth if also no condition
// jumps and the law has no breaks.
//
// # Systems
//
// A system's network is one stage, trained by Levenberg–Marquardt. With shocks it has a potential for each
// conserved variable, and all share their kinks. Some kinks are anchored at each jump of the data, so that waves
// start sharp. The viscosity falls from 2·10⁻³ to 10⁻⁷ of the range of wave speeds: much picks the physical
// fronts, and little leaves a contact sharp. A prediction is the median of three places a thousandth of the domain
// apart, which removes a spike between two kinks.
//
// # Unknowns
//
// A parameter starts at 4D-Var's value, if that fits the readings. The noisier those are, the closer it is held
// there, since a potential would gain by bending the law. A system's network is also drawn toward 4D-Var's
// solution.
//
// Without an initial state, a shock that never passes a sensor could be anywhere between two. A weak, fading
// prior, linear interpolation, puts it near the middle. One equation's model is then blended with an ensemble of
// fits by 4D-Var, where its members disagree. They suppose that many jumps went unseen, so their mean is taken
// only if the best fit shows six or more. With one or two the best fit itself is taken.
//
// # The steps
//
// Every problem takes the same steps, each in a package under internal. It is checked (inverse), scaled and cut
// into windows of time (pinn/plan), stated as residuals (pinn/loss), trained (training) and judged (pinn/verdict).
package pinn
