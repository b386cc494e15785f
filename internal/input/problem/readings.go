package problem

import (
	"cmp"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// readReadings reads [readings], or each [[readings]] of several files.
func (f *File) readReadings(doc *document) {
	p := &f.Problem
	for _, s := range doc.sections("readings") {
		s.allow(append([]string{"x", "gauges", "component"}, tableKeys...)...)
		s.oneOf(`no table is named; add a line like file = "sensors.csv"`, "file")
		f.ReadingsPlace = cmp.Or(f.ReadingsPlace, s.place(""))
		m := f.readMeasurements(s, f.Quantities())
		if doc.err != nil {
			return
		}
		for k := range f.Components() {
			f.screen(m, k)
		}
		f.Skipped += m.skipped
		if p.Readings == nil {
			p.Readings = m.readings // which may be too long to copy
		} else {
			p.Readings = append(p.Readings, m.readings...)
		}
	}
	sortReadings(p.Readings)
	switch {
	case len(p.Readings) > 0:
	case len(p.Initial) == 0 && !p.Steady && !f.Scalar:
		doc.root.fail("", "no readings and no initial state; "+
			"add [readings], or a section like [initial.%s] for each component", f.Components()[0])
	case len(p.Initial)+len(p.Left.State)+len(p.Right.State) == 0:
		doc.root.fail("", "no readings and no conditions; add a [readings] or an [initial] section")
	case len(p.Fit) > 0:
		doc.section("law").fail("fit", "there are no readings to fit to; add a [readings] section, or remove this line")
	}
}

// screen drops the readings of a component that cannot be measurements of it.
func (f *File) screen(m *measurements, component int) {
	name, of, states := f.Components()[component], "", "this law's states lie"
	if !f.Scalar {
		of, states = " of "+name, name+" lies"
	}
	all, most := 0, 0.0
	for _, r := range m.readings {
		if r.Component == name {
			all, most = all+1, max(most, r.Value)
		}
	}
	drop := func(kind notice.Kind, reason string, bad func(value float64) bool) int {
		before := len(m.readings)
		m.readings = slices.DeleteFunc(m.readings, func(r system.Reading) bool { return r.Component == name && bad(r.Value) })
		m.skip(before-len(m.readings), kind, reason)
		return before - len(m.readings)
	}
	given, possible := f.possibleStates(component)
	margin := given.Length() / 2 // Noise can take a reading somewhat past a bound.
	if math.IsInf(margin, 0) {
		margin = most / 10
	}
	blank := drop(notice.ReadingsWithoutValue, "for a -1, which stands for no value"+of,
		func(v float64) bool { return v == -1 && v < possible.Min })
	impossible := drop(notice.ImpossibleStates, "as impossible: "+states+" in "+possible.String(),
		func(v float64) bool { return v < possible.Min-margin || v > possible.Max+margin })
	if all > 0 && (len(m.readings) == 0 || all-blank-impossible < impossible) {
		m.section.fail("file", "%d of the %d readings of %s are far outside %v, where %s; "+
			"give the law and the readings in the same units", blank+impossible, all, m.path, possible, states)
	}
}

func sortReadings(readings []system.Reading) {
	slices.SortFunc(readings, func(a, b system.Reading) int {
		if a.T != b.T || a.X != b.X {
			return cmp.Or(cmp.Compare(a.T, b.T), cmp.Compare(a.X, b.X))
		}
		return cmp.Or(cmp.Compare(a.Component, b.Component), cmp.Compare(a.Value, b.Value),
			cmp.Compare(a.Noise, b.Noise))
	})
}

// snap moves onto the interval a value that rounding has left just outside it,
// as with 3.14160 for π.
func snap(v float64, i law.Interval) float64 {
	const rounding = 1e-5
	if slack := rounding * i.Length(); i.Min-slack <= v && v <= i.Max+slack {
		return min(max(v, i.Min), i.Max)
	}
	return v
}

// spanOf returns that of the values that are there, of which there must be one.
func spanOf(values []float64) law.Interval {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	return law.Interval{Min: slices.Min(values), Max: slices.Max(values)}
}
