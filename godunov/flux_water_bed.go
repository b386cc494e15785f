package godunov

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// bed is what a grid keeps of a bed. A step in it falls on the nearest face, and so does a crest,
// however narrow that is.
type bed struct {
	heights, rises []float64 // padded: at the centres, and across the cells
	steepest       []float64 // padded: the rise that takes a cell's bed to a neighbour's height
	crests         []float64 // on each face, or -Inf if the bed has none between the two centres
	atEnds         [2]float64
	rough          []roughCell
	elevation      func(x float64) float64
}

// A roughCell is one around which the grid does not resolve the bed.
type roughCell struct {
	entry int     // in a padded row
	bend  float64 // by how much the bed departs from a line
}

// cliff is a slope so steep that it is a jump.
const cliff = 1e3

// newBed also fits the first depths to the bed as the grid has it.
func newBed(s *scheme, l system.Bedded) *bed {
	x, trace := s.domain.X, s.survey.bed
	b := &bed{
		heights: make([]float64, s.n+2), rises: make([]float64, s.n+2), steepest: make([]float64, s.n+2),
		crests: slices.Repeat([]float64{math.Inf(-1)}, s.n+1), elevation: l.Elevation,
	}
	for j, centre := range s.centres {
		b.heights[j+1] = l.Elevation(centre)
	}
	s.wrap(rows{b.heights})
	s.limit(b.rises, b.heights)
	for j := 1; j <= s.n; j++ {
		b.steepest[j] = 2 * minmod(b.heights[j]-b.heights[j-1], b.heights[j+1]-b.heights[j])
	}
	for i, e := range s.ends {
		b.rises[e.cell+1] = s.innerRise(e, b.heights)
		b.steepest[e.cell+1] = 2 * b.rises[e.cell+1]
		// A jump at the very end is beyond it.
		onEnd, inside := l.Elevation(e.X), l.Elevation(e.X+e.Inward*hair(x))
		b.atEnds[i] = onEnd
		if math.Abs(onEnd-inside) > hair(x)*cliff {
			b.atEnds[i] = inside
		}
	}
	b.fitDepths(s, l)
	for _, at := range (traces{trace}).jumps() {
		s.moveToFace(at)
	}

	for _, at := range trace.corners {
		face, height := s.nearestFace(at), l.Elevation(at)
		if face%s.n == 0 && !s.domain.Periodic || height <= max(b.heights[face], b.heights[face+1], b.crests[face]) {
			continue
		}
		b.crests[face] = height
		if s.initial(0).At(at) == 0 {
			s.moveToFace(at)
		}
	}
	b.crests[0] = max(b.crests[0], b.crests[s.n])
	b.crests[s.n] = b.crests[0]
	b.findRough(s)
	return b
}

func (b *bed) findRough(s *scheme) {
	const share = 0.3 // of its rise from cell to cell, by which a resolved bed may bend
	for j := 1; j <= s.n; j++ {
		before, after := b.heights[j]-b.heights[j-1], b.heights[j+1]-b.heights[j]
		bend := max(b.crests[j-1]-max(b.heights[j-1], b.heights[j]), b.crests[j]-max(b.heights[j], b.heights[j+1]))
		if s.domain.Periodic || 1 < j && j < s.n {
			bend = max(bend, math.Abs(after-before))
		}
		if bend > share*max(math.Abs(before), math.Abs(after)) {
			b.rough = append(b.rough, roughCell{j, bend})
		}
	}
}

// levelRough takes the slopes off the rough cells whose bend matters to their water. Lines across a
// weir would lose energy, while level cells with steps between them keep it on any grid.
func (f *waterFlux) levelRough() {
	const share = 0.02 // of the depth
	for _, cell := range f.bed.rough {
		if cell.bend > share*f.padded[0][cell.entry] {
			for _, row := range f.rises {
				row[cell.entry] = 0
			}
		}
	}
}

// fitDepths keeps of each cell's mean depth only as much as differs both from the depth at its centre and
// from a lake at the centre's level. Neither a lake nor a uniform depth then starts with a ripple.
func (b *bed) fitDepths(s *scheme, l system.Bedded) {
	depth := s.initial(0)
	cuts := union(s.survey.initial.cuts(s.dx), s.survey.bed.breaks)
	aboveLake := make([]float64, s.n)
	s.eachPiece(cuts, func(j int, from, to, share float64) {
		level := depth.At(s.centres[j]) + b.heights[j+1]
		excess := func(x float64) float64 { return depth.At(x) - max(level-l.Elevation(x), 0) }
		aboveLake[j] += share * law.Mean(law.ConditionFunc(excess), from, to)
	})
	for j, mean := range s.cells[0] {
		central := depth.At(s.centres[j])
		s.cells[0][j] = central + minmod(mean-central, aboveLake[j])
		if s.cells[0][j] < mean/2 { // A shore keeps its velocity.
			s.cells[1][j] *= s.cells[0][j] / mean
		}
	}
}

// keepBed makes the lines gentler where the bed that they imply, the surface less the depth, would
// reach past a neighbour's. It would dam the water there. A lake's lines never need that.
func (b *bed) keepBed(ofSurface, ofDepth []float64) {
	ofSurface, ofDepth = ofSurface[:len(b.steepest)], ofDepth[:len(b.steepest)]
	for j, steepest := range b.steepest {
		implied := ofSurface[j] - ofDepth[j]
		if implied*(steepest-implied) >= 0 {
			continue
		}
		excess := implied - minmod(implied, steepest)
		fromSurface := minmod(excess, ofSurface[j])
		ofSurface[j] -= fromSurface
		ofDepth[j] += excess - fromSurface
	}
}

// pushDownhill sets the levels in the middle of the step, and the force of the bed under each line.
func (f *waterFlux) pushDownhill() {
	depths, forces := f.middles[depth][1:f.n+1], f.forces[1][:f.n]
	levels, heights := f.middles[surface][1:][:len(depths)], f.bed.heights[1:][:len(depths)]
	ofLevel, ofDepth := f.rises[surface][1:][:len(depths)], f.rises[depth][1:][:len(depths)]
	for j, h := range depths {
		levels[j], forces[j] = h+heights[j], f.gravity*h*(ofDepth[j]-ofLevel[j])
	}
}

// crossSteps lifts the water on each side of a face to the higher of their beds, or to a crest
// between them. It adds the force of each step to its cell.
func (f *waterFlux) crossSteps() {
	depths := f.left[depth]
	n, gravity := len(depths), f.gravity
	rightDepths, crests := f.right[depth][:n], f.bed.crests[:n]
	levels, ofLevel, forces := f.middles[surface][:n+1], f.rises[surface][:n+1], f.paddedForces[:n+1]
	for j, h := range depths {
		rightH := rightDepths[j]
		height, rightHeight := levels[j]+0.5*ofLevel[j]-h, levels[j+1]-0.5*ofLevel[j+1]-rightH
		top := max(height, rightHeight)
		if crests[j] > top {
			top = crests[j]
		}
		step, rightStep := top-height, top-rightHeight
		held, rightHeld := gravity*step*(h-0.5*step), gravity*rightStep*(rightH-0.5*rightStep)
		depths[j], rightDepths[j] = h-step, rightH-rightStep
		if step > gentle*h {
			v := &f.left[velocity][j]
			depths[j], *v, held = f.climb(h, *v, step)
		}
		if rightStep > gentle*rightH {
			v := &f.right[velocity][j]
			rightDepths[j], *v, rightHeld = f.climb(rightH, -*v, rightStep)
			*v = -*v
		}
		forces[j] -= held
		forces[j+1] += rightHeld
	}
}

// gentle is the share of the depth up to which a step is taken as if the water were at rest.
const gentle = 1e-3

// climb returns the depth and the velocity of water that flows toward a step, on top of it, and the
// force with which the step holds it back. The water keeps its discharge and its energy. If that is too
// little, it passes at the critical depth, as over a broad weir, and the step reflects the rest as a wall would.
func (f *waterFlux) climb(h, v, step float64) (topH, topV, force float64) {
	if h <= 0 {
		return 0, 0, 0
	}
	g, q := f.gravity, h*v
	celerity := math.Sqrt(g * h)
	f.speed = max(f.speed, math.Abs(v)+celerity)
	energy, head := h-step+v*v/(2*g), q*q/(2*g) // The velocity's share of the energy is head/h².
	switch critical := 2 * energy / 3; {
	case energy <= 0:
	case critical*critical*critical <= 2*head:
		topH, topV = critical, math.Copysign(math.Sqrt(g*critical), v)
	default:
		// The energy is convex in the depth, so Newton's steps keep to the branch on which they start.
		topH = energy
		if math.Abs(v) > celerity {
			topH = math.Sqrt(head / energy)
		}
		for range 30 {
			kinetic := head / (topH * topH)
			change := (topH + kinetic - energy) / (1 - 2*kinetic/topH)
			topH -= change
			if !(math.Abs(change) > 1e-9*topH) {
				break
			}
		}
		topV = q / topH
	}
	force = q*v - topH*topV*topV + 0.5*g*(h-topH)*(h+topH)
	if v > 0 {
		force += (v + celerity) * (q - topH*topV)
	}
	return topH, topV, force
}
