package cases

import (
	"math"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
)

// Lattice returns points that cover a domain evenly, in order of time, and line up with no grid.
func Lattice(d law.Domain) []field.Point {
	const count = 20_000
	points := make([]field.Point, count)
	for i, t := range field.Centres(d.T.Min, d.T.Max, count) {
		points[i] = field.Point{T: t, X: d.X.Min + d.X.Length()*fraction((float64(i)+0.5)*math.Phi)}
	}
	return points
}

// Miss returns the mean absolute error of an estimate, as a share of the truth's mean distance from its
// median. For a truth that is constant it is a share of a tenth of that, or of atRest if that is more.
func Miss(estimate, truth []float64, atRest float64) float64 {
	median, variation := stats.Median(truth), 0.0
	for _, v := range truth {
		variation += math.Abs(v-median) / float64(len(truth))
	}
	if constant := max(math.Abs(median)/10, atRest); variation < 1e-9*constant {
		variation = constant
	}
	return floats.Distance(estimate, truth, 1) / float64(len(truth)) / variation
}
