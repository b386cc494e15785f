package series

import "gonum.org/v1/gonum/floats"

// MostLikely returns the cheapest sequence of n states of a hidden Markov chain (Viterbi, 1967).
// A change from state a to b costs change[a][b], and emit stores the cost of each state at a step.
// Costs are negative log probabilities. Of equal ones, the lower state and no change win.
func MostLikely(n int, change [][]float64, emit func(step int, costs []float64)) []int {
	states := len(change)
	best, next, own := make([]float64, states), make([]float64, states), make([]float64, states)
	before := make([]int8, n*states)
	for i := range n {
		clear(own)
		emit(i, own)
		for b := range states {
			from := b
			for a := range states {
				if best[a]+change[a][b] < best[from]+change[from][b] {
					from = a
				}
			}
			before[i*states+b] = int8(from)
			next[b] = best[from] + change[from][b] + own[b]
		}
		best, next = next, best
	}
	path, state := make([]int, n), floats.MinIdx(best)
	for i := n - 1; i >= 0; i-- {
		path[i] = state
		state = int(before[i*states+state])
	}
	return path
}
