package fourdvar

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// An Analysis is a solution of the law that fits the readings. It is safe for concurrent use.
type Analysis struct {
	// Problem has every unknown at its estimate, and is resolved. Finite volumes on so many Cells give the solution.
	Problem system.Problem
	Cells   int
	// Crossings is how many times its fastest wave could cross the domain.
	Crossings float64

	// Parameters holds the value of each constant that was fitted. StandardErrors include that of the grid.
	Parameters, StandardErrors map[string]float64
	// Functions holds those that were fitted.
	Functions []Function

	// Noise is the estimated standard deviation of the readings' errors, and Misfit the root mean square difference
	// from them. Both are in the units of the first component, to which an error in another quantity is converted by
	// their ranges.
	Noise, Misfit float64
	// HeldBack holds the readings that were, with the components that were predicted before they joined.
	HeldBack []Forecast
	// AtNoise says that the readings are missed by no more than their own roughness, so that no method could tell more.
	AtNoise bool
	// Jumps says that the readings show some, so that the unknown states were taken to be constant between jumps.
	Jumps bool
	// Outliers are the readings that were left out.
	Outliers []system.Reading
	// Notices tell of those, of what the readings cannot determine, and of a grid that is too coarse.
	Notices notice.List

	fit, coarser *fit
	posterior    *posterior
}

// A Forecast is the components at a reading that the fit had not seen.
type Forecast struct {
	system.Reading
	Components []float64
}

// Function is a fitted one, with the edges of a 90 % band, at rising values of its argument.
type Function struct {
	Name, Of                 string
	Knots, Values, Low, High []float64
}

// Components returns them at points, with NaN outside the domain. Each call takes a run of the finite volumes.
func (a *Analysis) Components(ctx context.Context, points []field.Point) ([][]float64, error) {
	return a.fit.replay(ctx, a.fit.problem, points)
}

// Predict stores the first of the [Analysis.Components]. It panics if the lengths differ.
func (a *Analysis) Predict(dst []float64, points []field.Point) {
	if len(dst) != len(points) {
		panic("fourdvar: destination does not match the points")
	}
	components, err := a.Components(context.Background(), points)
	if err != nil {
		components = [][]float64{slices.Repeat([]float64{math.NaN()}, len(dst))}
	}
	copy(dst, components[0])
}

// Field returns the first component on a grid, with NaN outside the domain.
func (a *Analysis) Field(t, x []float64) *field.Field {
	f := field.New(t, x)
	a.Predict(f.U, f.Points())
	return f
}

// checkInformative reports readings that no unknown acts on.
func (f *fit) checkInformative() error {
	for i, row := range f.rows {
		for _, run := range row {
			if slices.ContainsFunc(run.Values,
				func(slope float64) bool { return math.Abs(slope) > 1e-9*f.deviations[i] }) {
				return nil
			}
		}
	}
	if f.size == 0 {
		return nil
	}
	var names []string
	for _, u := range f.unknowns {
		names = append(names, u.title())
	}
	return fmt.Errorf("%w: they are the same whatever %s may be; add readings that are later, or where the waves "+
		"from the unknowns arrive", ErrUninformative, list(names))
}

// conclude scores the held-back readings, lets them join, and sums up.
func (f *fit) conclude(ctx context.Context, coarser *fit) (*Analysis, error) {
	const lastSteps = 2
	a := &Analysis{Cells: f.cells, Jumps: f.jumps, fit: f, coarser: coarser}
	f.findOutliers()
	for i, r := range f.readings {
		if r.heldBack && !f.outliers[i] {
			forecast := Forecast{Reading: r.Reading}
			for _, values := range f.tape.Values {
				forecast.Components = append(forecast.Components, values[i])
			}
			a.HeldBack = append(a.HeldBack, forecast)
		}
	}
	a.AtNoise = f.atNoise()
	f.joined, f.damping = true, min(f.damping, 1)
	f.learnErrors()
	if err := f.descend(ctx, lastSteps, fixed); err != nil {
		return nil, err
	}
	a.Problem, a.Crossings = f.problem, f.tape.Crossings
	a.measureMisfit()
	var err error
	if a.posterior, err = f.newPosterior(ctx); err != nil {
		return nil, err
	}
	a.describeUnknowns(ctx)
	a.nameOutliers()
	a.nameMissedQuantities()
	const coarse = 0.05
	if distance := f.distance(ctx, coarser); distance > coarse && !a.AtNoise {
		a.Notices.Warnf(notice.GridTooCoarse,
			"the estimate changes by %.0f %% of its range from %d cells to %d, which are "+
				"all that can be afforded; solve a shorter time or a shorter reach", 100*distance, coarser.cells,
			f.cells)
	}
	return a, nil
}

// atNoise reports whether the readings that the fit has seen, and those that it has not, are missed by about their
// noise.
func (f *fit) atNoise() bool {
	const margin, chance = 1.15, 2 // the latter in standard errors
	var ratios [2][]float64
	for i, r := range f.readings {
		if kind := 0; !f.outliers[i] && !math.IsInf(r.gauge.noise, 0) { // A few gaugings do not show their noise.
			if r.heldBack {
				kind = 1
			}
			noise := max(r.gauge.noise*r.unit(), smoothError*f.scales[r.quantity])
			ratios[kind] = append(ratios[kind], (f.estimates[i]-r.Value)/noise)
		}
	}
	return 2*len(ratios[0]) > len(f.readings) && !slices.ContainsFunc(ratios[:], func(own []float64) bool {
		return len(own) > 0 && math.Sqrt(clipSpikes(own)/float64(len(own))) > margin+chance/math.Sqrt(2*float64(len(own)))
	})
}

// nameMissedQuantities warns of each whose readings are missed by a good part of their size and their range. The
// mean over all readings would hide a few gaugings among many levels.
func (a *Analysis) nameMissedQuantities() {
	const tolerable = 0.25
	f := a.fit
	for quantity, scale := range f.scales {
		var misses, values []float64
		name := ""
		for i, r := range f.readings {
			if r.quantity == quantity && !f.outliers[i] {
				name, misses, values = r.Component, append(misses, f.estimates[i]-r.Value), append(values, r.Value)
			}
		}
		if len(values) == 0 || len(values) == len(f.readings) {
			continue
		}
		if miss, size := numeric.MeanSize(misses), numeric.MeanSize(values); miss > tolerable*max(size, scale) {
			a.Notices.Warnf(notice.DataMisfit, "poor fit: the readings of %s are about %.3g, and the estimate misses "+
				"them by %.3g; check their times, places and units", name, size, miss)
		}
	}
}

func (a *Analysis) measureMisfit() {
	f := a.fit
	var misses, noises []float64
	for i, r := range f.readings {
		if f.outliers[i] {
			continue
		}
		scale := f.units[0] / f.scales[r.quantity]
		floor := smoothError * f.scales[r.quantity]
		if f.jumps {
			floor = jumpError * f.scales[r.quantity]
		}
		own := math.Sqrt(max(f.deviations[i]*f.deviations[i]-floor*floor, 0))
		misses, noises = append(misses, scale*(f.estimates[i]-r.Value)),
			append(noises, scale*min(own, r.gauge.noise*r.unit()))
	}
	a.Misfit, a.Noise = numeric.RootMeanSquare(misses), stats.Median(noises)
}

func (a *Analysis) nameOutliers() {
	const mostNamed = 5
	f := a.fit
	var named []string
	for i, r := range f.readings {
		if !f.outliers[i] {
			continue
		}
		a.Outliers = append(a.Outliers, r.Reading)
		if len(named) < mostNamed {
			when := fmt.Sprintf("%.10g", r.T)
			if !f.Epoch.IsZero() {
				when = f.Date(r.T).Format("2006-01-02 15:04:05")
			}
			named = append(named, fmt.Sprintf("%s = %.10g at t = %s, x = %.10g, where the estimate is %.4g",
				r.Component, r.Value, when, r.X, f.estimates[i]))
		}
	}
	switch count := len(a.Outliers); {
	case count == 1:
		a.Notices.Notef(notice.Outliers, "1 reading is an outlier, and was left out: %s", named[0])
	case count > 1:
		a.Notices.Notef(notice.Outliers, "%d readings are outliers, and were left out, such as %s", count,
			strings.Join(named, "; "))
	}
}
