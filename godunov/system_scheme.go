package godunov

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// states holds one for each cell or face.
type states [][]float64

func newStates(count, length int) states {
	return slices.Collect(slices.Chunk(make([]float64, count*length), length))
}

func (s states) set(from states) {
	for j := range s {
		copy(s[j], from[j])
	}
}

// systemScheme advances a system by the method of lines, with the source split off (Strang, 1968).
type systemScheme struct {
	system.Problem
	*faces
	settings Settings
	source   *systemSource // or nil

	cells, before, rates states  // conserved
	gained               float64 // of the first variable, through the ends and from the source
	steps                int
}

func newSystemScheme(p system.Problem, settings Settings) *systemScheme {
	n, m := settings.Cells, len(p.Law.Components())
	s := &systemScheme{Problem: p, faces: newFaces(p, n), settings: settings, cells: newStates(n, m), before: newStates(n, m), rates: newStates(n, m)}
	initial, w := p.Initial.Ordered(p.Law), make([]float64, m)
	var breaks []float64
	for _, c := range initial {
		breaks = append(breaks, law.Breaks(c, p.Domain.X)...)
	}
	slices.Sort(breaks)
	for j, centre := range s.centres {
		add := func(x, share float64) {
			initial.At(w, x)
			s.law.Conserved(w, w)
			floats.AddScaled(s.cells[j], share, w)
		}
		if s.water != nil && s.water.Bed != nil { // A mean depth at a shore would not be at rest.
			add(centre, 1)
			continue
		}
		from, end := centre-s.dx/2, centre+s.dx/2
		for _, to := range append(law.Piecewise{Breaks: breaks}.BreaksIn(law.Interval{Min: from, Max: end}), end) {
			for _, node := range []float64{0.5 - 0.5/math.Sqrt(3), 0.5 + 0.5/math.Sqrt(3)} { // Gauss's
				add(from+node*(to-from), (to-from)/s.dx/2)
			}
			from = to
		}
	}
	s.setDryDepth(s.cells)
	s.source = newSystemSource(p)
	return s
}

func (s *systemScheme) total() (sum, size float64) {
	for _, u := range s.cells {
		sum, size = sum+s.dx*u[0], size+s.dx*math.Abs(u[0])
	}
	return sum, size
}

func (s *systemScheme) run(ctx context.Context, points []field.Point) (*SystemResult, error) {
	d, r := s.Domain, new(SystemResult)
	times := field.Nodes(d.T.Min, d.T.Max, s.settings.Times)
	for range s.cells[0] {
		r.Fields, r.Values = append(r.Fields, field.New(times, s.centres)), append(r.Values, make([]float64, len(points)))
	}
	due := make([]int, len(points))
	for i := range due {
		due[i] = i
	}
	slices.SortFunc(due, func(a, b int) int { return cmp.Compare(points[a].T, points[b].T) })

	first, largest := s.total()
	t := d.T.Min
	for row, until := range times {
		for t < until {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			next, err := s.step(t, until)
			if err != nil {
				return nil, err
			}
			for ; len(due) > 0 && points[due[0]].T <= next; due = due[1:] {
				for k, value := range s.between(points[due[0]].X, (points[due[0]].T-t)/(next-t)) {
					r.Values[k][due[0]] = value
				}
			}
			t = next
		}
		for j, u := range s.cells {
			for k, value := range s.components(u) {
				r.Fields[k].Set(row, j, value)
			}
		}
		_, size := s.total()
		largest = max(largest, size)
	}
	if last, _ := s.total(); largest > 0 {
		r.MassBalance = math.Abs(last-first-s.gained) / largest
	}
	r.Cells, r.Steps, r.sizes = len(s.cells), s.steps, s.scales(r.Fields)
	r.setScales()
	for _, e := range s.ends {
		if !e.Known() && e.entered {
			r.Notices.Notef(notice.OpenEndInflow, "nothing is given at the %s end, where waves can enter; it was taken to be open", e.Name)
		}
	}
	return r, nil
}

// components returns those of a conserved state, in memory that the next call reuses.
func (s *systemScheme) components(u []float64) []float64 {
	w := s.scratch[0]
	s.law.Primitive(w, u)
	for k, c := range s.Law.Components() {
		if c.Positive {
			w[k] = max(w[k], 0)
		}
	}
	return w
}

// between returns the components at x, a share of the way through the last step.
func (s *systemScheme) between(x, later float64) []float64 {
	left, right, share := straddle((x-s.Domain.X.Min)/s.dx-0.5, len(s.cells))
	u := s.scratch[1]
	for k := range u {
		at := func(cells states) float64 { return cells[left][k] + share*(cells[right][k]-cells[left][k]) }
		u[k] = at(s.before) + later*(at(s.cells)-at(s.before))
	}
	return s.components(u)
}

// scales returns [SystemResult.Scales]. A variable that is at rest, such as a momentum, takes its size
// from its flux, as the change that a wave would bring.
func (s *systemScheme) scales(fields []*field.Field) []float64 {
	const floor = 0.01
	scales := make([]float64, len(fields))
	for k, f := range fields {
		suggested := 0.0
		for j, u := range s.cells {
			moved := s.scratch[1]
			s.law.Flux(moved, u, s.Domain.T.Max, s.centres[j])
			change := math.Abs(moved[k]) / cmp.Or(s.topSpeed, 1)
			copy(moved, u)
			moved[k] += change
			before := s.components(u)[k]
			suggested += math.Abs(s.components(moved)[k]-before) / float64(len(s.cells))
		}
		scales[k] = cmp.Or(max(floats.Norm(f.U, 1)/float64(len(f.U)), floor*suggested), 1)
	}
	return scales
}

// step advances from t toward until, and returns the time that it reached. A second-order step
// that makes a component negative is taken again at first order.
func (s *systemScheme) step(t, until float64) (float64, error) {
	s.before.set(s.cells)
	gained, second := s.gained, s.settings.Order == 2
	speed, err := s.fastest(s.cells, t)
	if err != nil {
		return 0, err
	}
	courant := s.settings.CFL
	if second {
		courant *= musclCourant
	}
	longest := cmp.Or(s.settings.Step, courant*s.dx/speed)
	if s.steps++; float64(len(s.cells))*(s.Domain.T.Max-t)/longest > maxUpdates/100 {
		return 0, fmt.Errorf("at t = %g the waves move at %g, which needs too many steps; use fewer cells or a shorter time", t, speed)
	}
	for range 12 {
		count := max(math.Ceil((until-t)/longest-1e-9), 1)
		dt := (until - t) / count
		reached, err := s.advance(t, dt, second)
		switch {
		case err == nil && reached*dt <= s.dx*(1+1e-9) && s.admissible(second):
			if count == 1 {
				return until, nil
			}
			return t + dt, nil
		case err == nil && s.settings.Step != 0 && reached*dt > s.dx:
			return 0, fmt.Errorf("the time step %g is not stable at t = %g; give at most %g", dt, t, s.dx/reached)
		case second && reached*dt <= s.dx:
			second = false
		default:
			longest = dt / 2
		}
		s.cells.set(s.before)
		s.gained = gained
	}
	return 0, fmt.Errorf("after t = %g the solution grows without bound, or reaches states at which the law is not defined or not hyperbolic", t)
}

// advance takes a step of Euler's method or of Heun's, and returns the top speed that it met.
func (s *systemScheme) advance(t, dt float64, second bool) (speed float64, err error) {
	transport := func(t float64) {
		inflow, top, failure := s.divergence(s.rates, s.cells, t, second)
		for j, u := range s.cells {
			floats.AddScaled(u, dt, s.rates[j])
		}
		if second {
			inflow /= 2
		}
		s.gained, speed, err = s.gained+dt*inflow, max(speed, top), cmp.Or(err, failure)
	}
	if !second {
		transport(t + dt/2)
		s.react(t, dt)
		return speed, err
	}
	s.react(t, dt/2)
	s.stage.set(s.cells)
	transport(t)
	transport(t + dt)
	for j, u := range s.cells {
		for k := range u {
			u[k] = (u[k] + s.stage[j][k]) / 2
		}
	}
	s.react(t+dt/2, dt/2)
	return speed, err
}

func (s *systemScheme) react(t, dt float64) {
	for j, u := range s.cells {
		if s.dry(u); s.source != nil {
			before := u[0]
			s.source.advance(u, t, s.centres[j], dt)
			s.gained += s.dx * (u[0] - before)
		}
	}
}

// admissible reports whether the cells are finite and, if strict, have no negative depth, density or pressure.
func (s *systemScheme) admissible(strict bool) bool {
	w := s.scratch[0]
	for j, u := range s.cells {
		if !numeric.Finite(u...) {
			return false
		}
		s.law.Primitive(w, u)
		for k, c := range s.Law.Components() {
			if strict && c.Positive && w[k] < 0 {
				if s.law.Primitive(s.scratch[1], s.before[j]); s.scratch[1][k] >= 0 && w[k] < -1e-14*s.scratch[1][k] {
					return false
				}
			}
		}
	}
	return true
}
