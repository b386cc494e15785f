package godunov

import "github.com/stackpinn/stackpinn/law"

// banks is what a grid keeps of a channel's width. What passes a face counts by the width there, so the
// volume is conserved exactly. The banks bear the water's pressure, so a lake stays at rest.
type banks struct {
	width       law.Condition
	widths      []float64 // of each cell
	left, right []float64 // the widths of its faces over its own, less one
	widest      float64   // the most of those ratios
}

func newBanks(s *scheme, width law.Condition) *banks {
	const mostRatio = 1.25 // of a face to the narrower cell beside it, as at an abrupt change
	b := &banks{width: width, widths: s.means(width, law.Corners(width, s.domain.X)), widest: 1}
	padded := newRows(1, s.n+2)
	copy(padded[0][1:], b.widths)
	s.wrap(padded)
	onFace := func(j int) float64 {
		before, after := padded[0][j], padded[0][j+1]
		own := (before + after) / 2
		if !s.domain.Periodic && j%s.n == 0 {
			own = width.At(s.insideFace(j))
		}
		return min(own, mostRatio*min(before, after))
	}
	for j, own := range b.widths {
		left, right := onFace(j)/own, onFace(j+1)/own
		b.left, b.right, b.widest = append(b.left, left-1), append(b.right, right-1), max(b.widest, left, right)
	}
	return b
}

// squeeze adds what the banks do to the depths in half a step, which is ratio times a cell's width.
func (f *waterFlux) squeeze(ratio float64) {
	depths, discharges := f.middles[depth][1:f.n+1], f.cells[1]
	for j := range depths {
		depths[j] -= ratio * discharges[j] * (f.banks.right[j] - f.banks.left[j])
	}
}

// weighFaces adds to the forces what the faces' widths change in the flows through them.
func (f *waterFlux) weighFaces() {
	b, flows, momenta := f.banks, f.faces[0], f.faces[1]
	if f.bed == nil {
		clear(f.forces[1])
	}
	for j := range b.widths {
		lower, upper := f.right[depth][j], f.left[depth][j+1]
		entering, leaving := momenta[j]-0.5*f.gravity*lower*lower, momenta[j+1]-0.5*f.gravity*upper*upper
		f.forces[0][j] = b.left[j]*flows[j] - b.right[j]*flows[j+1]
		f.forces[1][j] += b.left[j]*entering - b.right[j]*leaving
	}
	f.speed *= b.widest
}

// smoothIn makes the flux [uneven]. The level and the whole discharge are smooth where the channel is not.
func (f *waterFlux) smoothIn(k, j int) (shift, factor float64) {
	switch {
	case k == 0 && f.bed != nil:
		return f.bed.heights[j+1], 1
	case k == 1 && f.banks != nil:
		return 0, f.banks.widths[j]
	}
	return 0, 1
}

func (f *waterFlux) smoothAt(k int, x float64) (shift, factor float64) {
	switch {
	case k == 0 && f.bed != nil:
		return f.bed.elevation(x), 1
	case k == 1 && f.banks != nil:
		return 0, f.banks.width.At(x)
	}
	return 0, 1
}
