package baseline

import (
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// pointwise is an Estimator that takes each point on its own.
type pointwise func(t, x float64) series.State

func (f pointwise) Predict(dst []series.State, points []field.Point) {
	for i, p := range points {
		dst[i] = f(p.T, p.X)
	}
}
