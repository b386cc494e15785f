// Package plan finds out what a network has to fit: how far the states range, whether
// they stay smooth, and how the time is cut into windows.
//
// It learns that from a pilot run by finite volumes on a coarse grid. The pilot sets scales
// and windows alone. None of its values is a target of the training.
//
// # Scales
//
// The network sees t and x on [-1, 1], and each variable over its range: that of the data, widened to what the
// pilot reaches. So a background hides nothing. A variable that does not vary takes the scale that the others'
// waves would bring it. A problem whose readings decide the answer has no pilot.
//
// The solution is smooth if no condition jumps by 2 % of the range, the law has no breaks, and second differences
// fall when the cells are halved. It is near a steady state if a third of the initial variation in x stays in
// place. A system's network then learns only the departure from its initial state.
//
// # Windows
//
// One network fits a few crossings of the domain, about one cycle of forcing, and features not far smaller than
// the domain. A problem with an initial state and no readings that asks for more is cut into windows. Each has its
// own network, pilot and scale. A window
//
//   - ends where a boundary value or the flux jumps by a quarter of its range, or once the state has varied by 2.2
//     ranges in a tenth of the domain;
//   - lasts three crossings by the fastest wave, or one for a system, and later ones longer;
//   - starts shorter for a pulse narrower than a twelfth of the domain;
//   - is narrower than the domain while waves and diffusion can have disturbed under 70 % of it;
//   - for a system, is scaled by how well the last one met the tolerance.
//
// At most 32 windows are planned, and the rules loosen until they fit.
package plan
