package law

import (
	"fmt"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// Interval is the closed range from Min to Max.
type Interval struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Length returns Max - Min.
func (i Interval) Length() float64 { return i.Max - i.Min }

// Contains reports whether v is in the interval, ends included.
func (i Interval) Contains(v float64) bool { return i.Min <= v && v <= i.Max }

// String returns the interval as [Min, Max].
func (i Interval) String() string { return fmt.Sprintf("[%g, %g]", i.Min, i.Max) }

// Validate reports an interval that is not finite, is empty or is reversed.
func (i Interval) Validate() error {
	switch {
	case !numeric.Finite(i.Length()):
		return fmt.Errorf("%v is not finite; give two finite numbers", i)
	case i.Min == i.Max:
		return fmt.Errorf("%v is empty; the end must be above the start", i)
	case i.Min > i.Max:
		return fmt.Errorf("%v is reversed; put the lower number first", i)
	}
	return nil
}

// Domain is the rectangle of times and positions on which a law is solved.
type Domain struct {
	T        Interval `json:"t"`
	X        Interval `json:"x"`
	Periodic bool     `json:"periodic"` // the two ends of X are one point
}

// Contains reports whether (t, x) is in the domain, edges included.
func (d Domain) Contains(t, x float64) bool { return d.T.Contains(t) && d.X.Contains(x) }

// Validate reports a side that is not finite, is empty or is reversed.
func (d Domain) Validate() error {
	if err := d.T.Validate(); err != nil {
		return fmt.Errorf("domain t: %w", err)
	}
	if err := d.X.Validate(); err != nil {
		return fmt.Errorf("domain x: %w", err)
	}
	return nil
}
