package pde

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/stored"
)

// Solution is a trained network for each window of time. It is safe for concurrent use.
type Solution struct {
	// Residual is the root mean square on points that training has not seen, as a share of the size of
	// the residual's terms. It is the worst over the equations, the conditions and the windows.
	// It bounds no error: an unstable equation magnifies it, and an underdetermined one has many solutions.
	Residual float64 `json:"residual"`
	// Misfit is that of the readings, as a share of the output's variation.
	Misfit float64 `json:"misfit"`
	// Converged says that training met the tolerance. Otherwise it spent its budget, or a window its share of that.
	Converged bool `json:"converged"`
	// Unknowns holds the fitted values.
	Unknowns map[string]float64 `json:"unknowns,omitempty"`

	windows []*network
}

func (r *run) solution(windows []fit) *Solution {
	s := &Solution{Converged: true, Unknowns: map[string]float64{}}
	for _, w := range windows {
		s.Residual, s.Misfit = max(s.Residual, w.Residual), max(s.Misfit, w.misfit)
		s.Converged = s.Converged && w.converged
		for i, name := range slices.Sorted(maps.Keys(r.problem.Unknowns)) {
			s.Unknowns[name] = unknownAt(r.problem.Unknowns[name], dual.Const(w.Params[w.weights()+i])).Real
		}
		w.Params = w.Params[:w.weights()]
		s.windows = append(s.windows, w.network)
	}
	return s
}

// A Window is a span of time with a network of its own. A steady problem has one, with no span.
type Window struct {
	Time     Axis
	Residual float64
}

// Windows returns them in order. They show when a residual is large, as it is just after a jump in the data.
func (s *Solution) Windows() (windows []Window) {
	for _, n := range s.windows {
		windows = append(windows, Window{n.Domain.T, n.Residual})
	}
	return windows
}

// Predict returns an output at each point. One outside the domain's box is an error, and one
// in the box but outside its region gets a value that means nothing.
func (s *Solution) Predict(output int, points ...field.Point) ([]float64, error) {
	return s.Derivative(output, dual.U, points...)
}

// Derivative is [Solution.Predict] for any derivative.
func (s *Solution) Derivative(output int, d dual.Derivative, points ...field.Point) ([]float64, error) {
	first, last := s.windows[0], len(s.windows)-1
	whole := first.Domain
	whole.T.Max = s.windows[last].Domain.T.Max
	layout, err := whole.layout(d)
	if err = errors.Join(err, checkOutput(output, len(first.Units))); err != nil {
		return nil, err
	}
	indices, places := make([][]int, len(s.windows)), make([][]field.Point, len(s.windows))
	for i, p := range points {
		if err := whole.checkPoint(p); err != nil {
			return nil, fmt.Errorf("point %d: %w", i, err)
		}
		w := sort.Search(last, func(w int) bool { return p.T <= s.windows[w].Domain.T.Max })
		indices[w], places[w] = append(indices[w], i), append(places[w], p)
	}
	values := make([]float64, len(points))
	for w, n := range s.windows {
		if places[w] == nil {
			continue
		}
		for j, value := range n.predict(layout, output, d, places[w], 0) {
			values[indices[w][j]] = value
		}
	}
	return values, nil
}

var solutionKind = stored.Kind{Name: "pde", Newest: 1}

// solutionFile is the content of a saved solution. docs/equations.md describes it.
type solutionFile struct {
	Solution
	Windows []*network `json:"windows"`
}

// Save writes the solution as checksummed JSON, which reads back to the same bits.
func (s *Solution) Save(w io.Writer) error {
	return solutionKind.Write(w, 1, solutionFile{*s, s.windows})
}

// Load reads a saved solution.
func Load(r io.Reader) (*Solution, error) {
	var file solutionFile
	if err := solutionKind.Read(r, &file); err != nil {
		return nil, err
	}
	if len(file.Windows) == 0 {
		return nil, errors.New("the saved solution is malformed: it has no windows")
	}
	for i, n := range file.Windows {
		if n == nil || !n.consistent() || !n.follows(file.Windows[max(i-1, 0)]) {
			return nil, fmt.Errorf("the saved solution is malformed: the sizes of window %d do not agree", i)
		}
	}
	file.windows = file.Windows
	return &file.Solution, nil
}

// consistent reports whether a stored network can be built. Every unit and layer has a parameter,
// which also keeps the sizes from overflowing.
func (n *network) consistent() bool {
	sizes := append([]int{len(n.Units), len(n.Hidden), n.Blocks + 1}, n.Hidden...)
	if slices.Min(sizes) < 1 || slices.Max(sizes) > len(n.Params) || (n.Blocks+1)*len(n.Hidden) > len(n.Params) {
		return false
	}
	sized := len(n.Centres) == len(n.Units) && n.Layer >= 0 && n.Layer < 0.1
	return sized && n.Domain.validate() == nil && n.weights() == len(n.Params)
}

// follows reports whether a window can come after another, which may be itself.
func (n *network) follows(before *network) bool {
	sameSpace := n.Domain.X == before.Domain.X && n.Domain.Y == before.Domain.Y && n.Domain.Z == before.Domain.Z
	return n == before || sameSpace && len(n.Units) == len(before.Units) && n.Domain.T.Min == before.Domain.T.Max
}
