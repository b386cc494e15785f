package law

import "github.com/stackpinn/stackpinn/field"

const (
	// scanIntervals is how finely a flux or a condition is scanned. A wiggle
	// narrower than one interval can be missed.
	scanIntervals = 1024
	// halvings shrinks any bracket to the rounding error of its ends.
	halvings = 64
)

func scanStates(lo, hi float64) []float64 { return field.Nodes(lo, hi, scanIntervals+1) }

// inflections returns the rising states that cut [lo, hi] into pieces on which
// f′ is monotone. It follows f′ and not f″, which would miss a kink.
func (f FluxFunc) inflections(lo, hi float64) []float64 {
	var (
		found  []float64
		trend  float64 // the sign of the last change in f′
		from   int     // where that change began
		states = scanStates(lo, hi)
		last   = f.speed(lo)
	)
	for i, u := range states[1:] {
		speed := f.speed(u)
		change := sign(speed - last)
		last = speed
		if change == 0 {
			continue
		}
		if change == -trend {
			start := states[from]
			if n := len(found); n > 0 {
				start = min(max(start, found[n-1]), states[i])
			}
			found = append(found, peak(func(u float64) float64 { return trend * f.speed(u) }, start, states[i], u))
		}
		trend, from = change, i
	}
	return found
}

// peak returns where g is greatest in [a, b], given that g(best) is no less
// than g(a) and g(b).
func peak(g func(float64) float64, a, best, b float64) float64 {
	top := g(best)
	for range halvings {
		left, right := (a+best)/2, (best+b)/2
		switch gLeft, gRight := g(left), g(right); {
		case gLeft > top:
			best, b, top = left, best, gLeft
		case gRight > top:
			a, best, top = best, right, gRight
		default:
			a, b = left, right
		}
	}
	return best
}

// stateWithSpeed returns the state in [a, b] at which f′ reaches speed, if
// there is one. f′ must be monotone there.
func (f FluxFunc) stateWithSpeed(speed, a, b float64) (u float64, ok bool) {
	sideOfA := sign(f.speed(a) - speed)
	if sideOfA == sign(f.speed(b)-speed) {
		return 0, false
	}
	for range halvings {
		u = (a + b) / 2
		switch sign(f.speed(u) - speed) {
		case 0:
			return u, true
		case sideOfA:
			a = u
		default:
			b = u
		}
	}
	return u, true
}

func sign(v float64) float64 {
	switch {
	case v > 0:
		return 1
	case v < 0:
		return -1
	}
	return 0
}
