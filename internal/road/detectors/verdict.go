package detectors

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Fault is a way for a station to be wrong.
type Fault string

const (
	Stuck        Fault = "stuck"         // it reads a standstill while traffic passes
	Overcounts   Fault = "overcounting"  // as a chattering loop does
	Undercounts  Fault = "undercounting" // as one with dead lanes does
	Miscounts    Fault = "miscounting"   // by a share that keeps changing
	ClockShifted Fault = "clock_shifted" // its readings are right at other times
	OtherRoad    Fault = "other_road"    // its traffic is not this road's
	ReadsSlow    Fault = "reads_slow"    // its speeds belie its flow and occupancy
)

// A Verdict is one fault of one station.
type Verdict struct {
	X float64 `json:"x"`
	// Counts and Speeds say which of its readings are not used.
	Counts bool `json:"counts"`
	Speeds bool `json:"speeds"`

	// The rest came with format 3.
	Fault  Fault        `json:"fault,omitempty"`
	Reason string       `json:"reason,omitempty"` // a clause about "it", in the file's units
	Spans  [][2]float64 `json:"spans,omitempty"`  // in which it holds
}

// CountFrom moves the origin of the verdict's times and position.
func (v *Verdict) CountFrom(t0, x0 float64) {
	v.X -= x0
	for i, span := range v.Spans {
		v.Spans[i] = [2]float64{span[0] - t0, span[1] - t0}
	}
}

// SpoilsSpeed reports whether the speed that the station read at t is wrong. A verdict
// of format 2 has no spans, and holds throughout.
func (v *Verdict) SpoilsSpeed(t float64) bool {
	holds := v.Spans == nil || slices.ContainsFunc(v.Spans, func(s [2]float64) bool { return s[0] <= t && t < s[1] })
	return holds && (v.Speeds || v.Fault == ClockShifted)
}

// duration returns the time for which the verdict holds.
func (v *Verdict) duration() (total float64) {
	for _, span := range v.Spans {
		total += span[1] - span[0]
	}
	return total
}

// VerdictAt returns the longest-lasting verdict on the station at x, or nil if it is sound.
func VerdictAt(all []Verdict, x float64) *Verdict {
	var longest *Verdict
	for i := range all {
		if v := &all[i]; v.X == x && (longest == nil || v.duration() > longest.duration()) {
			longest = v
		}
	}
	return longest
}

// merged joins the verdicts that find one fault in one station on several days, in order
// of position. Each keeps the reason of its longest part.
func merged(parts []Verdict) (all []Verdict) {
	slices.SortStableFunc(parts, func(a, b Verdict) int {
		return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Fault, b.Fault), cmp.Compare(b.duration(), a.duration()))
	})
	for _, part := range parts {
		if n := len(all) - 1; n >= 0 && all[n].X == part.X && all[n].Fault == part.Fault {
			all[n].Spans = append(all[n].Spans, part.Spans...)
		} else {
			all = append(all, part)
		}
	}
	for i := range all {
		all[i].Spans = joined(all[i].Spans)
	}
	return all
}

// joined sorts spans, and makes one of those that touch.
func joined(spans [][2]float64) (all [][2]float64) {
	slices.SortFunc(spans, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	for _, span := range spans {
		if n := len(all) - 1; n >= 0 && span[0] <= all[n][1] {
			all[n][1] = max(all[n][1], span[1])
		} else {
			all = append(all, span)
		}
	}
	return all
}

// warn names a station, its fault, and when that held unless it always did.
func (v *Verdict) warn(notices *notice.List, set *sensor.Set) {
	first, last := v.Spans[0][0], v.Spans[len(v.Spans)-1][1]
	when := fmt.Sprintf(" from %s to %s", set.Frame.FormatTime(first), set.Frame.FormatTime(last))
	if len(v.Spans) > 1 {
		when = fmt.Sprintf(" for %.1f hours in %d periods%s", v.duration()/3600, len(v.Spans), when)
	} else if first <= set.Readings[0].Time && set.Readings[len(set.Readings)-1].Time <= last {
		when = ""
	}
	notices.Warnf(notice.DistrustedStation, "the station at %s is distrusted%s: %s",
		series.PlaceNames(set.Frame, v.X), when, v.Reason)
}
