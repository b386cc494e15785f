package verdict

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// Misses returns the estimate's errors at some readings, as shares of their components' ranges.
func (c Case) Misses(readings []inverse.Reading) (misses []float64) {
	const most = 1 << 16
	for k, span := range c.Ranges {
		other := func(r inverse.Reading) bool { return r.Component != k }
		own := slices.DeleteFunc(slices.Clone(numeric.Thin(readings, most)), other)
		for i, w := range c.Estimate.at(inverse.Points(own), k) {
			misses = append(misses, (w-own[i].Value)/span)
		}
	}
	return misses
}

// CheckReadings tells of readings that the estimate misses, that are too few, or that were left out.
func (c Case) CheckReadings() (notices notice.List) {
	const tolerable, fewest = 0.04, 8
	if mean := numeric.MeanSize(c.Misses(c.Readings)); mean > tolerable {
		notices.Warnf(notice.DataMisfit, "poor fit: the model misses the data by %.0f %% of their range on average; "+
			"check the law and its units, or train for more steps", 100*mean)
	}
	notices = append(notices, c.checkStrays()...)
	if len(c.Initial) == 0 && len(c.Readings) < fewest*len(c.Ranges) {
		notices.Warnf(notice.Underdetermined, "with no initial state and fewer than %d readings, many solutions may fit and "+
			"the model is only one of them; give an initial state or more readings", fewest*len(c.Ranges))
	}
	switch {
	case c.Outside == 1:
		notices.Notef(notice.ReadingsOutsideDomain, "1 reading lies outside the domain and was left out")
	case c.Outside > 1:
		notices.Notef(notice.ReadingsOutsideDomain, "%d readings lie outside the domain and were left out", c.Outside)
	}
	return notices
}

// CheckHeldBack tells of an estimate that fits only the readings that it has seen.
func CheckHeldBack(test training.HeldBackTest) (notices notice.List) {
	const tolerable, overfitted = 0.15, 3
	if test.HeldBack > max(tolerable, overfitted*test.Trained) {
		notices.Warnf(
			notice.HeldBackMisfit,
			"poor fit: the model missed the held-back readings by %.0f %% of the data's range, "+
				"and the others by %.0f %%; it needs more readings",
			100*test.HeldBack,
			100*test.Trained,
		)
	}
	return notices
}

// checkStrays tells of a component whose highest and lowest hundredth of readings stretch its range
// so far that they must be outliers, such as a 9999 that stands for no value.
func (c Case) checkStrays() (notices notice.List) {
	const fewest, stretch = 10, 10
	for k, name := range system.Names(c.Law) {
		var values []float64
		for _, r := range c.Readings {
			if r.Component == k {
				values = append(values, r.Value)
			}
		}
		if len(values) < fewest {
			continue
		}
		slices.Sort(values)
		last := len(values) - 1
		few := 1 + last/100
		usual := law.Interval{Min: values[few], Max: values[last-few]}
		if initial := c.Initial[name]; initial != nil {
			for _, at := range latticeIn(c.Domain, 1024) {
				usual = law.Interval{Min: min(usual.Min, initial.At(at.X)), Max: max(usual.Max, initial.At(at.X))}
			}
		}
		whole := law.Interval{Min: min(usual.Min, values[0]), Max: max(usual.Max, values[last])}
		// Beside a constant, a brief wave cannot be told from an outlier.
		if usual.Length() > 0 && whole.Length() > stretch*usual.Length() {
			notices.Warnf(
				notice.StrayReadings,
				"a few readings stretch the data's range from [%.4g, %.4g] to [%.4g, %.4g], which "+
					"hides the model's errors on the others; leave them out if they are faulty",
				usual.Min,
				usual.Max,
				whole.Min,
				whole.Max,
			)
		}
	}
	return notices
}
