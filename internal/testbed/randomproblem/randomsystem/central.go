package randomsystem

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// A model is a law as formulas in its conserved variables.
type model struct {
	names, flux, source []string
	speed               string // of the fastest wave
	cells               int    // that the central scheme needs
}

func newRows(count, length int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, count*length), length))
}

func (m model) compile(texts []string, x []float64) (law.RowFunc, error) {
	var all []*formula.Formula
	for _, text := range texts {
		f, err := formula.Library(nil).CompileSystem(text, m.names, nil)
		if err != nil {
			return nil, err
		}
		all = append(all, f)
	}
	return formula.Rows(all, x, nil), nil
}

// central is the scheme of Kurganov and Tadmor (2000), with Heun's method. It knows of no Riemann solver, steady
// state or characteristic: the source is explicit, and an end mirrors the inside about its given values.
type central struct {
	*Problem
	dx           float64
	flux, source law.RowFunc // the first also gives the speed, as a last row

	left, right, leftFluxes, rightFluxes, faces [][]float64
}

func (p *Problem) solveCentrally(values [][]float64, points []field.Point, n int) error {
	const courant = 0.45
	m, x, e := len(values), p.Domain.X, p.Evaluator()
	centres := field.Centres(x.Min, x.Max, n)
	c := central{
		Problem: p, dx: x.Length() / float64(n), left: newRows(m, n+1), right: newRows(m, n+1),
		leftFluxes: newRows(m+1, n+1), rightFluxes: newRows(m+1, n+1), faces: newRows(1, n+1),
	}
	var fluxErr, sourceErr error
	c.flux, fluxErr = p.model.compile(append(slices.Clone(p.model.flux), p.model.speed), field.Nodes(x.Min, x.Max, n+1))
	c.source, sourceErr = p.model.compile(p.model.source, centres)
	if err := errors.Join(fluxErr, sourceErr); err != nil {
		return err
	}
	u, next, rates, w := newRows(m, n), newRows(m, n), newRows(m, n), make([]float64, m)
	const samples = 16
	for j, at := range field.Centres(x.Min, x.Max, samples*n) {
		p.Initial.Ordered(p.Law).At(w, at)
		e.Conserved(w, w)
		for k := range u {
			u[k][j/samples] += w[k] / samples
		}
	}
	for t, i := p.Domain.T.Min, 0; i < len(points); u, next = next, u {
		dt := courant * c.dx / c.rates(rates, u, t)
		if !(dt > 0) {
			return errors.New("the central scheme has failed")
		}
		for k := range u {
			floats.AddScaledTo(next[k], u[k], dt, rates[k])
		}
		c.rates(rates, next, t+dt)
		for k, row := range next {
			for j := range row {
				row[j] = (u[k][j] + row[j] + dt*rates[k][j]) / 2
			}
		}
		t += dt
		for ; i < len(points) && points[i].T <= t; i++ {
			place := (points[i].X-x.Min)/c.dx - 0.5
			j := min(max(int(place), 0), n-2)
			read := func(row []float64) float64 { return row[j] + (place-float64(j))*(row[j+1]-row[j]) }
			for k := range w {
				w[k] = read(next[k]) + (t-points[i].T)/dt*(read(u[k])-read(next[k]))
			}
			e.Primitive(w, w)
			for k := range w {
				values[k][i] = w[k]
			}
		}
	}
	return nil
}

// rates sets the rate of change of each cell, and returns the top speed.
func (c *central) rates(rates, u [][]float64, t float64) (top float64) {
	for k, row := range u {
		c.reconstruct(k, row, t)
		clear(rates[k])
	}
	if c.model.source != nil {
		c.source(rates, nil, u, t)
	}
	c.flux(c.leftFluxes, nil, c.left, t)
	c.flux(c.rightFluxes, nil, c.right, t)
	speeds, faces := c.leftFluxes[len(u)], c.faces[0]
	for j, speed := range c.rightFluxes[len(u)] {
		speeds[j] = max(speeds[j], speed)
	}
	for k, row := range rates {
		left, right, leftFluxes, rightFluxes := c.left[k], c.right[k], c.leftFluxes[k], c.rightFluxes[k]
		for j, speed := range speeds {
			faces[j] = (leftFluxes[j] + rightFluxes[j] - speed*(right[j]-left[j])) / (2 * c.dx)
		}
		floats.Add(row, faces[:len(row)])
		floats.Sub(row, faces[1:])
	}
	return floats.Max(speeds)
}

// reconstruct sets the values of variable k on both sides of each face, by van Leer's limiter.
func (c *central) reconstruct(k int, u []float64, t float64) {
	n, left, right := len(u), c.left[k], c.right[k]
	draw := func(j int, before, after float64) {
		half := 0.0
		if before*after > 0 {
			half = before * after / (before + after)
		}
		right[j], left[j+1] = u[j]-half, u[j]+half
	}
	for j := 1; j < n-1; j++ {
		draw(j, u[j]-u[j-1], u[j+1]-u[j])
	}
	if c.Domain.Periodic {
		draw(0, u[0]-u[n-1], u[1]-u[0])
		draw(n-1, u[n-1]-u[n-2], u[0]-u[n-1])
		left[0], right[n] = left[n], right[0]
		return
	}
	draw(0, u[1]-u[0], u[2]-u[1])
	draw(n-1, u[n-2]-u[n-3], u[n-1]-u[n-2])
	if c.Right.Kind == law.Open {
		draw(n-1, 0, 0)
	}
	component := c.Law.Components()[k]
	beyond := func(end system.End, inside float64) float64 {
		if given := end.State[component.Name]; given != nil {
			return 2*given.At(math.Min(t, c.Domain.T.Max)) - inside
		}
		if end.Kind == law.Wall && component.Odd {
			return -inside
		}
		return inside
	}
	left[0], right[n] = beyond(c.Left, right[0]), beyond(c.Right, left[n])
}
