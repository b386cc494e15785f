package train

import "math"

// Schedule gives the learning rate of each step, counted from zero.
type Schedule func(step int) float64

// Exponential falls from first to last over the given steps, by a constant factor.
func Exponential(first, last float64, steps int) Schedule {
	return func(step int) float64 { return first * math.Pow(last/first, fraction(step, steps)) }
}

// Linear falls from first to last over the given steps, by a constant amount.
func Linear(first, last float64, steps int) Schedule {
	return func(step int) float64 { return first + (last-first)*fraction(step, steps) }
}

// WarmUp returns s with its first steps scaled up evenly from near zero.
func (s Schedule) WarmUp(steps int) Schedule {
	return func(step int) float64 { return s(step) * min(float64(step+1)/float64(steps+1), 1) }
}

func fraction(step, steps int) float64 { return min(float64(step)/float64(max(steps-1, 1)), 1) }
