// Package verdict judges an estimate without the truth, from its predictions alone.
//
// It asks two things. Does the estimate predict the readings, above all those that were held back?
// And is it a solution, by finite volumes whose own error is known? What the problem leaves
// unstated is taken from the estimate for that. Small changes to those unknowns then show which of
// them the readings cannot tell.
//
// The finite volumes refine until their own error is a fifth of the distance, or a budget of work is spent. The
// distance is the mean of |U - reference| at 32,768 points, in the worst component. It is divided by the mean of
// |reference|, or by the range if that is less. Where the initial state or a boundary value is unknown, the
// distance shows only whether the estimate obeys the law.
package verdict
