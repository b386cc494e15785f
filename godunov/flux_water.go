package godunov

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// The rows of a waterFlux's lines.
const (
	depth = iota
	velocity
	surface // its level; only over a bed
)

// waterFlux is the numerical flux of shallow water: that of Harten, Lax and van Leer, between lines
// in the depth, the velocity and the level. Where the beds under two lines do not meet, both sides
// are lifted to the higher one first (Audusse et al., 2004). So a lake stays at rest, with dry shores
// too, and a uniform flow on a slope stays uniform.
type waterFlux struct {
	*scheme
	gravity float64
	dry     float64 // the depth below which water stands, since its velocity would be rounding over rounding
	bed     *bed    // nil if it is level
	banks   *banks  // nil without a width

	velocities, levels []float64 // padded: of the cells
	paddedForces       []float64
	moved              rows
	drained            []int      // the cells that were dry before this step, or lose half their water in it
	froude             [2]float64 // the most that each end's inflow may have, if only a part of it is given
}

func newWaterFlux(s *scheme, l system.Bedded) *waterFlux {
	f := &waterFlux{
		scheme: s, gravity: l.GravityAt(s.law.Params).Real,
		velocities: make([]float64, s.n+2), moved: rows{s.middles[depth], make([]float64, s.n+2)},
	}
	deepest := largest(s.cells[depth])
	for i, e := range s.ends {
		if given := s.survey.ends[i].values; given != nil {
			deepest = max(deepest, largest(given[0]), f.criticalDepth(largest(given[1])))
		}
		h, q := s.cells[0][e.cell], s.cells[1][e.cell]
		f.froude[i] = 1
		if e.Inward*q > 0 && h > 0 {
			f.froude[i] = max(1, math.Pow(f.criticalDepth(q)/h, 1.5))
		}
	}
	f.dry = max(1e-9*deepest, 1e-50)
	if !l.Level() {
		f.bed, f.levels, f.paddedForces = newBed(s, l), make([]float64, s.n+2), make([]float64, s.n+2)
		s.forces[1] = f.paddedForces[1 : s.n+1]
		s.rises, s.middles = append(s.rises, make([]float64, s.n+2)), append(s.middles, make([]float64, s.n+2))
	}
	if width := l.Breadth(); width != nil {
		if _, even := width.(law.Constant); !even {
			f.banks, s.forces[0] = newBanks(s, width), make([]float64, s.n)
			if f.bed == nil {
				s.forces[1] = make([]float64, s.n)
			}
		}
	}
	return f
}

func (f *waterFlux) criticalDepth(discharge float64) float64 {
	return math.Cbrt(discharge * discharge / f.gravity)
}

func (*waterFlux) courant() float64 { return 1 }

func (f *waterFlux) effort() float64 { return float64(len(f.rises)) / 2 }

// velocityOf returns q/h, or zero where it is dry.
func (f *waterFlux) velocityOf(h, q float64) float64 {
	if h > f.dry {
		return q / h
	}
	return 0
}

func (f *waterFlux) fill(t, dt float64) error {
	f.drawLines()
	if f.sloped {
		f.predict(t, dt)
	} else {
		copy(f.middles[depth], f.padded[0])
		copy(f.middles[velocity], f.velocities)
	}
	if f.bed != nil {
		f.pushDownhill()
	}
	f.padLines(f.middles, f.rises)
	f.reachFaces(f.middles)
	f.speed = 0
	if f.bed != nil {
		f.crossSteps()
	}
	f.speed = max(f.speed, kernel.WaterFluxes(f.faces, f.left, f.right, f.gravity))
	f.spreadSlowShocks(f, t)
	for _, e := range f.ends {
		h, v := f.middles[depth], f.middles[velocity]
		e.middle[0], e.middle[1] = h[e.cell+1], h[e.cell+1]*v[e.cell+1]
		e.inside[0], e.inside[1] = h[e.ghost], h[e.ghost]*v[e.ghost]
		// A given depth is over the true bed, and the line's is a little off.
		if f.bed != nil && e.Kind <= law.Open && e.values[0] > 0 {
			offset := f.bed.atEnds[min(e.face, 1)] - (f.middles[surface][e.ghost] - h[e.ghost])
			e.values[0] = max(e.values[0]+offset, 0)
		}
	}
	f.closeEnds(t)
	f.limitOutflows(dt)
	if f.banks != nil {
		f.weighFaces()
	}
	return nil
}

// drawLines sets the rises.
func (f *waterFlux) drawLines() {
	depths, discharges := f.padded[0], f.padded[1][:len(f.padded[0])]
	velocities := f.velocities[:len(depths)]
	for j, h := range depths {
		velocities[j] = f.velocityOf(h, discharges[j])
	}
	if f.sloped {
		f.limit(f.rises[velocity], velocities)
		f.limitEnds(f.rises[velocity], velocities)
	}
	if f.sloped || f.bed != nil {
		f.limit(f.rises[depth], depths)
		f.limitEnds(f.rises[depth], depths)
	}
	if f.bed == nil {
		return
	}
	floats.AddTo(f.levels, depths, f.bed.heights)
	f.limit(f.rises[surface], f.levels)
	f.limitEnds(f.rises[surface], f.levels)
	for _, e := range f.ends {
		if _, given := e.boundary.(givenGradient); given {
			f.rises[surface][e.cell+1] = f.rises[depth][e.cell+1] + f.innerRise(e, f.bed.heights)
		}
	}
	f.bed.keepBed(f.rises[surface], f.rises[depth])
	f.levelRough()
	if !f.sloped { // The lines then take up the bed's slope, and no more.
		for j, rise := range f.bed.rises {
			f.rises[surface][j] = minmod(f.rises[surface][j], rise)
			f.rises[depth][j] = minmod(minmod(f.rises[depth][j], -rise), math.Copysign(2*depths[j], -rise))
		}
	}
}

// predict moves the lines on by half a step.
func (f *waterFlux) predict(t, dt float64) {
	depths := f.padded[0]
	n, ratio, gravity := len(depths), dt/2/f.dx, f.gravity
	velocities, ofDepth, ofVelocity := f.velocities[:n], f.rises[depth][:n], f.rises[velocity][:n]
	ofLevel := f.rises[len(f.rises)-1][:n]
	if f.bed == nil {
		ofLevel = ofDepth
	}
	newDepths, newVelocities := f.middles[depth][:n], f.middles[velocity][:n]
	shallow := false
	for j, h := range depths {
		v := velocities[j]
		newDepth := h - ratio*(v*ofDepth[j]+h*ofVelocity[j])
		newDepths[j], newVelocities[j] = newDepth, v-ratio*(v*ofVelocity[j]+gravity*ofLevel[j])
		if newDepth <= f.dry || 4*newDepth*newDepth < ofDepth[j]*ofDepth[j] {
			shallow = true
		}
	}
	if f.banks != nil {
		f.squeeze(ratio)
		shallow = true
	}
	if f.implicit != nil {
		discharges := f.moved[1][:n]
		kernel.Multiply(discharges, newDepths, newVelocities)
		f.addImplicit(f.moved, t, dt)
		for j, h := range newDepths {
			// A film that has all but drained keeps the velocity that the waves gave it.
			if 2*h > depths[j] {
				newVelocities[j] = f.velocityOf(h, discharges[j])
			}
		}
	}
	for j := 0; j < n && (shallow || f.implicit != nil); j++ {
		if newDepths[j] <= f.dry {
			newDepths[j], newVelocities[j], ofVelocity[j] = max(newDepths[j], 0), 0, 0
		}
		if most := 2 * newDepths[j]; math.Abs(ofDepth[j]) > most {
			ofDepth[j] = math.Copysign(most, ofDepth[j])
		}
	}
}

func (f *waterFlux) through(e *end, _ float64) (speed float64) {
	outside, _ := e.sides()
	outside[depth][0], outside[velocity][0] = max(e.outside[0], 0), f.velocityOf(e.outside[0], e.outside[1])
	return kernel.WaterFluxes(e.flux, e.left, e.right, f.gravity)
}

func (f *waterFlux) speedsIn(speeds []float64, j int) {
	v, celerity := f.velocities[j+1], math.Sqrt(f.gravity*f.cells[0][j])
	speeds[0], speeds[1] = v-celerity, v+celerity
}

// sides takes the states on top of any step between them, unless that is so high that it is a weir.
func (f *waterFlux) sides(left, right []float64, face int) bool {
	const weir = 0.2 // of the greater depth
	h, rightH := f.left[depth][face], f.right[depth][face]
	left[0], left[1], right[0], right[1] = h, h*f.left[velocity][face], rightH, rightH*f.right[velocity][face]
	below := max(f.middles[depth][face]+f.rises[depth][face]/2-h,
		f.middles[depth][face+1]-f.rises[depth][face+1]/2-rightH)
	return below <= weir*max(h, rightH)
}

// limitOutflows lets no more leave a cell in a step than it holds (Bollermann, Noelle and Lukáčová, 2011).
func (f *waterFlux) limitOutflows(dt float64) {
	depths := f.cells[0]
	ratio, before, after := dt/f.dx, f.faces[0][:len(depths)], f.faces[0][1:][:len(depths)]
	f.drained = f.drained[:0]
	bound := 0.25 / ratio // so that the two faces together take at most half
	next := func(j int) int { return nextDraining(depths, before, after, j, bound, f.dry) }
	for j := next(0); j < f.n; j = next(j + 1) {
		h := depths[j]
		outflow := ratio * (max(after[j], 0) - min(before[j], 0))
		if f.banks != nil {
			outflow += ratio * (f.banks.right[j]*max(after[j], 0) - f.banks.left[j]*min(before[j], 0))
		}
		if (2*outflow > h || h <= f.dry) && (h > 0 || before[j] != after[j]) {
			f.drained = append(f.drained, j)
		}
		if outflow <= h {
			continue
		}
		withheld := 1 - h/outflow
		for face := j; face <= j+1; face++ {
			if flow := f.faces[0][face]; flow > 0 == (face > j) {
				f.withhold(face, withheld*flow, f.middles[velocity][j+1])
			}
		}
	}
}

// nextDraining returns the first cell from j on that is dry, or that a flow of bound times its
// depth leaves, or else how many cells there are.
//
//go:noinline
func nextDraining(depths, before, after []float64, j int, bound, dry float64) int {
	before, after = before[:len(depths)], after[:len(depths)]
	for ; uint(j) < uint(len(depths)); j++ {
		if most := depths[j] * bound; !(after[j] < most && -before[j] < most && depths[j] > dry) {
			break
		}
	}
	return j
}

// withhold takes a flow of the given velocity off a face.
func (f *waterFlux) withhold(face int, flow, v float64) {
	f.faces[0][face] -= flow
	f.faces[1][face] -= flow * v
	if f.domain.Periodic && face%f.n == 0 {
		f.faces[0][f.n-face], f.faces[1][f.n-face] = f.faces[0][face], f.faces[1][face]
	}
}

// accepts mends the cells that were dry, or lost most of their water. The velocity of what is left there
// is a quotient of small differences, so it is held to what the neighbours' waves could give it.
func (f *waterFlux) accepts(_, dt float64) bool {
	depths, discharges := f.next[0], f.next[1]
	for _, j := range f.drained {
		h := max(depths[j], 0)
		lo, hi := math.Inf(1), math.Inf(-1)
		for i := j; i <= j+2; i++ {
			reach := 2 * math.Sqrt(f.gravity*max(f.padded[0][i], h))
			lo, hi = min(lo, f.middles[velocity][i]-reach), max(hi, f.middles[velocity][i]+reach)
		}
		if j == 0 || j == f.n-1 { // An end may bring in more.
			lo, hi = min(lo, -f.speed), max(hi, f.speed)
		}
		depths[j], discharges[j] = h, h*clamp(f.velocityOf(h, discharges[j]), lo, hi)
	}
	return !f.findTrouble(nil, nil, dt)
}
