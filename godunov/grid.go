package godunov

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// roundoff is a relative difference too small to mean anything.
const roundoff = 1e-12

// rows holds a row for each variable. A padded row has an entry for each cell, and one
// beyond each end: cell j is at j+1, and face j lies between the entries j and j+1.
type rows = system.Rows

func newRows(count, length int) rows {
	return slices.Collect(slices.Chunk(make([]float64, count*length), length))
}

// unpadded returns a view of padded rows without their ends.
func unpadded(padded rows) rows {
	view := make(rows, len(padded))
	for k, row := range padded {
		view[k] = row[1 : len(row)-1]
	}
	return view
}

// faceOf returns a view of one entry of the rows.
func faceOf(all rows, j int) rows {
	view := make(rows, len(all))
	for k, row := range all {
		view[k] = row[j : j+1]
	}
	return view
}

// column copies entry j of each row to state, and returns that.
func column(state []float64, from rows, j int) []float64 {
	for k := range state {
		state[k] = from[k][j]
	}
	return state
}

// setColumn is the inverse of column.
func setColumn(to rows, j int, state []float64) {
	for k, v := range state {
		to[k][j] = v
	}
}

// A grid divides a domain into n equal cells.
type grid struct {
	domain  law.Domain
	n       int
	dx      float64
	centres []float64
}

func newGrid(d law.Domain, n int) grid {
	return grid{d, n, d.X.Length() / float64(n), field.Centres(d.X.Min, d.X.Max, n)}
}

// face returns the position of the left face of cell j.
func (g *grid) face(j int) float64 {
	x := g.domain.X
	return min(x.Max, x.Min+x.Length()*float64(j)/float64(g.n))
}

// insideFace is face, kept inside the domain, since a flux may jump at its very end.
func (g *grid) insideFace(j int) float64 {
	x, inset := g.domain.X, 1e-6*g.dx
	return clamp(g.face(j), x.Min+inset, x.Max-inset)
}

// cellAt returns the cell that holds x.
func (g *grid) cellAt(x float64) int { return min(max(int((x-g.domain.X.Min)/g.dx), 0), g.n-1) }

// nearestFace returns the face between the centres on either side of x. A centre at x counts as beyond it.
func (g *grid) nearestFace(x float64) int {
	j, _ := slices.BinarySearch(g.centres, x)
	return j
}

// eachPiece cuts the cells at the rising cuts, and visits each piece with its share of cell j.
func (g *grid) eachPiece(cuts []float64, visit func(j int, from, to, share float64)) {
	for j := range g.n {
		from, end := g.face(j), g.face(j+1)
		width, rest := end-from, 1.0
		for ; len(cuts) > 0 && cuts[0] < end; cuts = cuts[1:] {
			if to := cuts[0]; to > from {
				share := (to - from) / width
				visit(j, from, to, share)
				from, rest = to, rest-share
			}
		}
		visit(j, from, end, rest)
	}
}

// means returns the mean over each cell of a function that is smooth between the cuts.
func (g *grid) means(c law.Condition, cuts []float64) []float64 {
	means := make([]float64, g.n)
	g.eachPiece(cuts, func(j int, from, to, share float64) { means[j] += share * law.Mean(c, from, to) })
	return means
}

// A node is the middle of a piece of a cell.
type node struct{ x, share float64 }

// nodes returns those of each cell.
func (g *grid) nodes(cuts []float64) [][]node {
	nodes := make([][]node, g.n)
	g.eachPiece(cuts, func(j int, from, to, share float64) {
		nodes[j] = append(nodes[j], node{(from + to) / 2, share})
	})
	return nodes
}

// wrap fills the two ends of padded rows from the other end if the domain is periodic, and else from their own.
func (g *grid) wrap(padded rows) {
	for _, row := range padded {
		row[0], row[g.n+1] = row[1], row[g.n]
		if g.domain.Periodic {
			row[0], row[g.n+1] = row[g.n], row[1]
		}
	}
}

// endIndices place an end of the domain among the faces, the cells and the entries of a padded row.
type endIndices struct{ face, cell, ghost int }

func (g *grid) indicesOf(inward float64) endIndices {
	if inward > 0 {
		return endIndices{}
	}
	return endIndices{face: g.n, cell: g.n - 1, ghost: g.n + 1}
}

// fewPlaces returns places at which to look at a function: some spread over the span, and
// some between its first breaks.
func fewPlaces(span law.Interval, breaks []float64) []float64 {
	const few = 4
	places := field.Centres(span.Min, span.Max, few)
	for i := 1; i < min(len(breaks), few); i++ {
		places = append(places, clamp((breaks[i-1]+breaks[i])/2, span.Min, span.Max))
	}
	return places
}

// fewPoints is fewPlaces in both directions.
func fewPoints(d law.Domain, breaks system.Breaks) []field.Point {
	return (&field.Field{T: fewPlaces(d.T, breaks.T), X: fewPlaces(d.X, breaks.X)}).Points()
}

func clamp(v, a, b float64) float64 { return min(max(v, min(a, b)), max(a, b)) }

func magnitude(i law.Interval) float64 { return max(math.Abs(i.Min), math.Abs(i.Max)) }

// union returns the rising places that are in any of the lists.
func union(lists ...[]float64) []float64 {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
