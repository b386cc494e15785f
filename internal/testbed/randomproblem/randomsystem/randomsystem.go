// Package randomsystem draws fully stated systems of the kinds that users bring, in real units, for judging
// a solver on problems that nobody picked. Each is a problem file, and has an exact answer or one by a scheme
// that shares nothing with package godunov. No draw is rejected for what a solver makes of it.
package randomsystem

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/problemfile"
	"github.com/stackpinn/stackpinn/system"
)

// Problem is a drawn problem.
type Problem struct {
	system.Problem
	Description string // one line
	File        string // the problem file

	exact func(w []float64, t, x float64) // or nil
	model model
}

// New returns the problem of a seed.
func New(ctx context.Context, seed uint64) (*Problem, error) {
	d := &draft{Rand: rand.New(rand.NewPCG(seed, 0x5eed5))}
	families := []func(){d.river, d.pipe, d.gasTube, d.riemann, d.basin, d.traffic, d.river, d.bowl, d.bar, d.exchange}
	families[seed%uint64(len(families))]()
	p := &Problem{Description: strings.Join(d.words, ", "), exact: d.exact, model: d.model}
	p.File = "# " + p.Description + "\n" + d.file.String()

	folder, err := os.MkdirTemp("", "randomsystem")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "problem.toml")
	if err := os.WriteFile(path, []byte(p.File), 0o600); err != nil {
		return nil, err
	}
	file, err := problemfile.Load(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("seed %d: %w", seed, err)
	}
	p.Problem = file.System.Problem
	return p, nil
}

// Truth returns each component at points that are in order of time. Without an exact answer it
// takes the central scheme, on a share of the cells that suffice for it.
func (p *Problem) Truth(points []field.Point, share float64) ([][]float64, error) {
	m := len(p.Law.Components())
	values, w := newRows(m, len(points)), make([]float64, m)
	if p.exact == nil {
		return values, p.solveCentrally(values, points, int(share*float64(p.model.cells)))
	}
	for i, at := range points {
		p.exact(w, at.T, at.X)
		for k := range w {
			values[k][i] = w[k]
		}
	}
	return values, nil
}

// A draft is a problem that is being drawn.
type draft struct {
	*rand.Rand
	words []string
	file  strings.Builder
	exact func(w []float64, t, x float64)
	model model
}

func (d *draft) say(format string, args ...any) {
	d.words = append(d.words, fmt.Sprintf(format, args...))
}

// write adds a line to the file.
func (d *draft) write(format string, args ...any) { fmt.Fprintf(&d.file, format+"\n", args...) }

// section adds a section whose keys, each followed by its value, hold formulas or texts.
func (d *draft) section(name string, pairs ...string) {
	d.write("[%s]", name)
	for i := 0; i < len(pairs); i += 2 {
		d.write("%s = %q", pairs[i], pairs[i+1])
	}
}

// ends gives both the same kind.
func (d *draft) ends(kind string) {
	d.section("left", "kind", kind)
	d.section("right", "kind", kind)
}

// domain lasts for so many transits of a wave, and returns its duration.
func (d *draft) domain(length, speed, transits float64, periodic bool) float64 {
	duration := rounded(transits * length / speed)
	d.say("%.2g transits", transits)
	d.write("[domain]\nt = [0, %v]\nx = [0, %v]\nperiodic = %v", duration, length, periodic)
	return duration
}

// formulaLaw writes the model as the law.
func (d *draft) formulaLaw(positive, odd []string) {
	list := func(texts []string) string { return strings.ReplaceAll(fmt.Sprintf("%q", texts), `" "`, `", "`) }
	d.write("[law]\ncomponents = %s\nflux = %s", list(d.model.names), list(d.model.flux))
	for i, texts := range [][]string{d.model.source, positive, odd} {
		if texts != nil {
			d.write("%s = %s", []string{"source", "positive", "odd"}[i], list(texts))
		}
	}
}

var text = fmt.Sprintf

// rounded keeps the digits that someone would type.
func rounded(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	return v
}

func (d *draft) chance(p float64) bool          { return d.Float64() < p }
func (d *draft) between(lo, hi float64) float64 { return rounded(lo + (hi-lo)*d.Float64()) }

func (d *draft) logBetween(lo, hi float64) float64 {
	return rounded(lo * math.Pow(hi/lo, d.Float64()))
}

// hump returns a bell of height one in a variable.
func hump(variable string, centre, width float64) string {
	return text("exp(-((%s - %v)/%v)^2)", variable, rounded(centre), rounded(width))
}
