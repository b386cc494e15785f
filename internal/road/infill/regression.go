package infill

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/linalg"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// Neighbours returns the series of the three nearest stations to each side that have any value, the nearest first.
func Neighbours(series [][]float64, n int) (nearest [][]float64) {
	var found [2]int
	for distance := 1; distance < len(series); distance++ {
		for side, k := range []int{n - distance, n + distance} {
			if 0 <= k && k < len(series) && found[side] < 3 && slices.ContainsFunc(series[k], func(v float64) bool {
				return !math.IsNaN(v)
			}) {
				nearest, found[side] = append(nearest, series[k]), found[side]+1
			}
		}
	}
	return nearest
}

// Fill replaces the NaN in y by the mean of three estimates: from the nearest two,
// four and six neighbours. The farther ones cancel noise, and the nearer ones have fewer ramps between.
func Fill(y []float64, neighbours [][]float64, times []float64) {
	sums, counts := make([]float64, len(y)), make([]float64, len(y))
	for n := 2; n < len(neighbours)+2; n += 2 {
		estimates := slices.Clone(y)
		fillFrom(estimates, neighbours[:min(n, len(neighbours))], times)
		for i, v := range estimates {
			if !math.IsNaN(v) {
				sums[i], counts[i] = sums[i]+v, counts[i]+1
			}
		}
	}
	for i := range y {
		if math.IsNaN(y[i]) {
			y[i] = sums[i] / counts[i]
		}
	}
}

// fillFrom replaces the NaN in y. Each gets a regression on those neighbours that
// have a value then, and is moved by that regression's errors at like times.
func fillFrom(y []float64, neighbours [][]float64, times []float64) {
	gaps := map[int][]int{} // by the set of neighbours that were working, as bits
	for i, v := range y {
		if math.IsNaN(v) {
			working := 0
			for k, x := range neighbours {
				if !math.IsNaN(x[i]) {
					working |= 1 << k
				}
			}
			gaps[working] = append(gaps[working], i)
		}
	}
	read := slices.Clone(y)
	for working, own := range gaps {
		var used [][]float64
		for k, x := range neighbours {
			if working&(1<<k) != 0 {
				used = append(used, x)
			}
		}
		fitted := regress(read, used)
		for ; fitted == nil && len(used) > 1; fitted = regress(read, used) {
			used = used[:len(used)-1] // they may seldom have worked all at once
		}
		if fitted == nil {
			continue
		}
		errors := make([]float64, len(y))
		floats.SubTo(errors, read, fitted)
		usual := usualErrors(errors, times)
		floats.Sub(errors, usual)
		carried := bridge(errors)
		for _, i := range own {
			y[i] = max(fitted[i]+usual[i]+carried(i), 0)
		}
	}
}

// regress returns the ridge regression of y on each x and on its values just before and after.
// It is NaN where an x is, and nil if too few rows are whole.
func regress(y []float64, xs [][]float64) []float64 {
	const rowsPerTerm, ridge = 3, 1e-4
	terms := func(i int) []float64 {
		row := []float64{1}
		for _, x := range xs {
			row = append(row, x[i])
			for _, k := range []int{max(i-1, 0), min(i+1, len(x)-1)} {
				if change := x[k] - x[i]; math.IsNaN(change) {
					row = append(row, 0)
				} else {
					row = append(row, change)
				}
			}
		}
		return row
	}
	n, rows := 1+3*len(xs), 0
	normal, weights := linalg.NewMatrix(n, n), make([]float64, n)
	for i, v := range y {
		if row := terms(i); !math.IsNaN(v + floats.Sum(row)) {
			for a, term := range row {
				floats.AddScaled(normal.Row(a), term, row)
			}
			floats.AddScaled(weights, v, row)
			rows++
		}
	}
	shift := make([]float64, n)
	for a := 1; a < n; a++ {
		level := 1 + (a-1)/3*3 // the term of that neighbour's own value
		shift[a] = (ridge+0.02/float64(rows))*normal.Row(level)[level] + 1e-9
	}
	var factor linalg.Cholesky
	if len(xs) == 0 || rows < rowsPerTerm*n || factor.Factorize(normal, shift) != nil {
		return nil
	}
	factor.Solve(weights)
	fitted := make([]float64, len(y))
	for i := range fitted {
		fitted[i] = floats.Dot(weights, terms(i))
	}
	return fitted
}

// usualErrors returns the mean error at each time's hour of the day, on the other days.
// It is shrunk toward 0 as if one more day had shown none.
func usualErrors(errors, times []float64) []float64 {
	const day, reach = 86400, 1800
	known := new(series.Track)
	for i, e := range errors {
		if !math.IsNaN(e) {
			known.Add(times[i], e)
		}
	}
	usual := make([]float64, len(times))
	for i, t := range times {
		sum, days := 0.0, 1.0
		for shift := -14; shift <= 14; shift++ {
			if at := t + float64(shift*day); shift != 0 && times[0] < at+reach && at-reach < times[len(times)-1] {
				if mean := known.Mean(at-reach, at+reach); !math.IsNaN(mean) {
					sum, days = sum+mean, days+1
				}
			}
		}
		usual[i] = sum / days
	}
	return usual
}

// autocorrelation returns that of the errors that are not NaN, within 0.001 and 0.99.
func autocorrelation(errors []float64, lag int) float64 {
	product, square := 0.0, 1e-9
	for i := lag; i < len(errors); i++ {
		if a, b := errors[i-lag], errors[i]; !math.IsNaN(a + b) {
			product, square = product+a*b, square+(a*a+b*b)/2
		}
	}
	return min(max(product/square, 0.001), 0.99)
}

// bridge returns a function that kriges a missing error from the nearest known ones to each
// side. It takes them for an autoregressive process of order 1 plus white noise.
func bridge(errors []float64) func(i int) float64 {
	const reach = 12
	first := autocorrelation(errors, 1)
	decay := min(math.Pow(autocorrelation(errors, reach)/first, 1.0/(reach-1)), 0.995)
	covariance := func(i, k int) float64 { return min(first/decay, 0.99) * math.Pow(decay, math.Abs(float64(i-k))) }
	var known []int
	for i, e := range errors {
		if !math.IsNaN(e) {
			known = append(known, i)
		}
	}
	gap, near, weights := -1, known, []float64(nil)
	return func(i int) (expected float64) {
		if next, _ := slices.BinarySearch(known, i); next != gap {
			gap, near = next, known[max(next-reach, 0):min(next+reach, len(known))]
			matrix, factor := linalg.NewMatrix(len(near), len(near)), new(linalg.Cholesky)
			weights = weights[:0]
			for a, k := range near {
				for b, l := range near {
					matrix.Row(a)[b] = covariance(k, l)
				}
				matrix.Row(a)[a], weights = 1, append(weights, errors[k])
			}
			if err := factor.Factorize(matrix, make([]float64, len(near))); err != nil {
				panic(err) // the white noise keeps every eigenvalue above 0.01
			}
			factor.Solve(weights)
		}
		for a, k := range near {
			expected += weights[a] * covariance(i, k)
		}
		return expected
	}
}
