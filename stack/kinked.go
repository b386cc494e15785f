package stack

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
)

// Kinked is a [Stage] whose outputs have corners along curves that they share.
// Its network gives a smooth part sⱼ of each output and a number zₖ for each kink:
//
//	yⱼ = sⱼ + Σ aₖⱼ √(zₖ² + δₖ²)
//
// Each root is a corner along zₖ = 0, rounded by δₖ, which in a potential is a
// shock. Tanh units would need many, ever steeper, to build one.
//
// The parameters are the network's; then aₖⱼ, kink after kink, for the free kinks,
// the anchored ones and any plane; then each ln δₖ; each anchor's speed; and a block's α.
type Kinked struct {
	Features int
	Hidden   []int
	Outputs  int
	Kinks    int // the free ones

	// Anchors and Plane take the first two features for t and x.
	Anchors []Anchor
	// Plane adds a multiple of t and of x to each output, and starts the outputs
	// near that plane and the anchored kinks.
	Plane bool
	// Block makes it a later stage, which gives û + |α| y.
	Block bool
}

// Anchor starts a kink at a point, sharp, as a wave starts from a jump in the data.
// With τ = max(t - T, 0), its corner is rounded by δτ and lies along
//
//	x - X - τ (speed + z/10) = 0
type Anchor struct {
	T float64 `json:"t"`
	X float64 `json:"x"`
	// The first speed, and the first size in each output.
	Speed float64   `json:"-"`
	Sizes []float64 `json:"-"`
}

const steering = 0.1 // of an anchored kink by the network

func (s Kinked) curves() int { return s.Kinks + len(s.Anchors) }

// terms returns the number of functions that the sizes multiply.
func (s Kinked) terms() int {
	if s.Plane {
		return s.curves() + 2
	}
	return s.curves()
}

func (s Kinked) network() *mlp.Network {
	inputs := s.Features
	if s.Block {
		inputs += s.Outputs
	}
	return mlp.New(inputs, s.Hidden, s.Outputs+s.curves())
}

// scalars returns the number of parameters after the network's.
func (s Kinked) scalars() int {
	n := s.terms()*s.Outputs + s.curves() + len(s.Anchors)
	if s.Block {
		n++
	}
	return n
}

// split returns the parts of the scalars, but for α.
func (s Kinked) split(scalars []float64) (sizes, logRoundings, speeds []float64) {
	sizes, rest := scalars[:s.terms()*s.Outputs], scalars[s.terms()*s.Outputs:]
	return sizes, rest[:s.curves()], rest[s.curves():][:len(s.Anchors)]
}

// Shapes implements [Stage].
func (s Kinked) Shapes() []optim.Shape {
	return append(s.network().Shapes(), slices.Repeat([]optim.Shape{{Rows: 1, Cols: 1}}, s.scalars())...)
}

// Init implements [Stage]. The free kinks start blunt, and of both signs.
func (s Kinked) Init(params []float64, start Start, rng *rand.Rand) {
	const size, faintSize, rounding, anchoredRounding = 0.1, 0.01, 0.3, 0.1
	network := s.network()
	network.Init(params[:network.Len()], start.Widen, rng)
	clear(params[network.Len():])
	sizes, logRoundings, speeds := s.split(params[network.Len():])
	silent := s.Block && start.Silent
	for k := range s.Kinks {
		logRoundings[k] = math.Log(rounding)
		for j := 0; j < s.Outputs && !silent; j++ {
			if sizes[k*s.Outputs+j] = size * float64(1-k%2*2); s.Plane {
				sizes[k*s.Outputs+j] = faintSize * rng.NormFloat64()
			}
		}
	}
	for k, a := range s.Anchors {
		copy(sizes[(s.Kinks+k)*s.Outputs:][:s.Outputs], a.Sizes)
		logRoundings[s.Kinks+k], speeds[k] = math.Log(anchoredRounding), a.Speed
	}
	if s.Block {
		params[len(params)-1] = start.Alpha
	}
	if shapes := network.Shapes(); silent || s.Plane {
		for i := optim.Len(shapes[:len(shapes)-1]); i < network.Len(); i += network.Outputs() {
			clear(params[i:][:s.Outputs])
		}
	}
}

// NewPass implements [Stage].
func (s Kinked) NewPass() Pass { return s.newPass(s.network().NewPass()) }

// NewMixedPass implements [MixedStage].
func (s Kinked) NewMixedPass() Pass { return s.newPass(s.network().NewMixedPass()) }

func (s Kinked) newPass(network *mlp.Pass) Pass {
	p := &kinkedPass{
		Kinked: s, network: network, values: make([]float64, s.scalars()), gradient: make([]float64, s.scalars()),
		squareRoundings: make([]float64, s.curves()), inverseRoots: make([]byPoint, s.curves()),
		ofShape: make([]byPoint, s.curves()+len(s.Anchors)),
		z:       mlp.NewTile(s.Outputs + s.curves()), zAdjoints: mlp.NewTile(s.Outputs + s.curves()),
		y:     mlp.NewTile(s.Outputs),
		roots: mlp.NewTile(s.terms()), rootAdjoints: mlp.NewTile(1), anchored: mlp.NewTile(2 * len(s.Anchors)),
	}
	p.slopes = slices.Repeat(mlp.Tile{1}, len(p.z))
	p.sizes, p.logRoundings, p.speeds = s.split(p.values)
	return p
}

type byPoint = [mlp.TilePoints]float64

type kinkedPass struct {
	Kinked
	network                     *mlp.Pass
	values, gradient            []float64 // of the scalars
	sizes, logRoundings, speeds []float64 // into values
	squareRoundings             []float64

	channels            mlp.Channels
	z, zAdjoints, y     mlp.Tile
	roots, rootAdjoints mlp.Tile // of all terms, and of one
	anchored            mlp.Tile // each anchor's curve, then its τ
	slopes              mlp.Tile // of the first y in each z
	inverseRoots        []byPoint
	ofShape             []byPoint // the gradient in each ln δ, then in each speed
}

// planes is one quantity of a tile. Its fixed size spares the loops their bounds checks.
type planes [int(mlp.Full) * mlp.TilePoints]float64

func planesOf(t mlp.Tile, quantity int) *planes { return (*planes)(t.Flat(quantity, mlp.Full)) }

func (p *planes) at(i int) dual.Jet {
	return dual.Jet{U: p[i], X: p[mlp.TilePoints+i], T: p[2*mlp.TilePoints+i], XX: p[3*mlp.TilePoints+i]}
}

func (p *planes) set(i int, j dual.Jet) {
	p[i], p[mlp.TilePoints+i], p[2*mlp.TilePoints+i], p[3*mlp.TilePoints+i] = j.U, j.X, j.T, j.XX
}

func (p *kinkedPass) Load(params []float64) {
	split := len(params) - len(p.values)
	p.network.Load(params[:split])
	copy(p.values, params[split:])
	for k, log := range p.logRoundings {
		p.squareRoundings[k] = math.Exp(2 * log)
	}
}

func (p *kinkedPass) alpha() float64 { return p.values[len(p.values)-1] }

func (p *kinkedPass) Forward(out, in mlp.Tile, channels mlp.Channels) {
	p.channels = channels
	clear(p.z) // so that the channels not computed count for nothing
	p.network.Forward(p.z, in, channels)
	for k := range p.Kinks {
		p.freeRoot(k)
	}
	for a := range p.Anchors {
		p.anchoredRoot(a, planesOf(in, 0), planesOf(in, 1))
	}
	copy(p.roots.Slice(p.curves(), p.terms()), in)
	copy(p.y, p.z)
	for j := range p.Outputs {
		y := p.y.Flat(j, channels)
		for k := range p.terms() {
			floats.AddScaled(y, p.sizes[k*p.Outputs+j], p.roots.Flat(k, channels))
		}
		if p.Block {
			floats.AddScaledTo(out.Flat(j, channels), in.Flat(p.Features+j, channels), math.Abs(p.alpha()), y)
		} else {
			copy(out.Flat(j, channels), y)
		}
	}
}

// root returns the jet of h = √(z² + rounding), and 1/h. It uses h′ = z/h and h″ = rounding/h³.
func root(z dual.Jet, rounding float64) (dual.Jet, float64) {
	h := math.Sqrt(z.U*z.U + rounding)
	r := 1 / h
	slope := z.U * r
	return dual.Jet{U: h, X: slope * z.X, T: slope * z.T, XX: slope*z.XX + rounding*r*r*r*z.X*z.X}, r
}

// rootBack takes the adjoints of root's jet to those of z and of the rounding.
func rootBack(h, z dual.Jet, rounding, r float64) (ofZ dual.Jet, ofRounding float64) {
	slope, share := z.U*r, rounding*r*r
	bend, ofSlope, ofBend := share*r, h.X*z.X+h.T*z.T+h.XX*z.XX, h.XX*z.X*z.X
	ofValue := h.U*slope + bend*(ofSlope-3*slope*r*ofBend)
	return dual.Jet{U: ofValue, X: h.X*slope + 2*h.XX*bend*z.X, T: h.T * slope, XX: h.XX * slope},
		r / 2 * (h.U + r*(r*(2-3*share)*ofBend-slope*ofSlope))
}

func (p *kinkedPass) freeRoot(k int) {
	zs, roots := planesOf(p.z, p.Outputs+k), planesOf(p.roots, k)
	inverse, rounding := &p.inverseRoots[k], p.squareRoundings[k]
	for i := range mlp.TilePoints {
		var h dual.Jet
		h, inverse[i] = root(zs.at(i), rounding)
		roots.set(i, h)
	}
}

func (p *kinkedPass) freeRootBack(k int, size float64) {
	zs, ofRoots := planesOf(p.z, p.Outputs+k), planesOf(p.rootAdjoints, 0)
	ofZs, slopes := planesOf(p.zAdjoints, p.Outputs+k), planesOf(p.slopes, p.Outputs+k)
	rounding, ofLog := p.squareRoundings[k], &p.ofShape[k]
	for i, r := range &p.inverseRoots[k] {
		ofZ, ofRounding := rootBack(ofRoots.at(i), zs.at(i), rounding, r)
		ofZs.set(i, ofZ)
		ofLog[i], slopes[i] = 2*rounding*ofRounding, size*zs[i]*r
	}
}

// sharpest keeps the root of an anchored kink above zero at its anchor.
const sharpest = 1e-24

func (p *kinkedPass) anchoredRoot(a int, ts, xs *planes) {
	k, anchor := p.Kinks+a, p.Anchors[a]
	zs, roots := planesOf(p.z, p.Outputs+k), planesOf(p.roots, k)
	curves, ages := planesOf(p.anchored, 2*a), planesOf(p.anchored, 2*a+1)
	for i := range mlp.TilePoints {
		var age dual.Jet
		if t := ts.at(i); t.U >= anchor.T {
			age = dual.Jet{U: t.U - anchor.T, T: t.T}
		}
		x, z := xs.at(i), zs.at(i)
		speed, pull := p.speeds[a]+steering*z.U, steering*age.U
		curve := dual.Jet{
			U: x.U - anchor.X - age.U*speed, X: x.X - pull*z.X, T: -age.T*speed - pull*z.T, XX: -pull * z.XX,
		}
		h, r := root(curve, p.squareRoundings[k]*age.U*age.U+sharpest)
		h.T += p.squareRoundings[k] * age.U * age.T * r
		roots.set(i, h)
		curves.set(i, curve)
		ages.set(i, age)
		p.inverseRoots[k][i] = r
	}
}

func (p *kinkedPass) anchoredRootBack(a int, size float64) {
	k := p.Kinks + a
	ofRoots := planesOf(p.rootAdjoints, 0)
	ofZs, slopes := planesOf(p.zAdjoints, p.Outputs+k), planesOf(p.slopes, p.Outputs+k)
	curves, ages := planesOf(p.anchored, 2*a), planesOf(p.anchored, 2*a+1)
	for i, r := range &p.inverseRoots[k] {
		h, curve, age := ofRoots.at(i), curves.at(i), ages.at(i)
		rounding, blunting := p.squareRoundings[k]*age.U*age.U, h.T*p.squareRoundings[k]*age.U*age.T*r
		h.U -= blunting * r // which goes as 1/h
		of, ofRounding := rootBack(h, curve, rounding+sharpest, r)
		ofSpeed, pull := -age.U*of.U-age.T*of.T, steering*age.U
		ofZs.set(i, dual.Jet{U: steering * ofSpeed, X: -pull * of.X, T: -pull * of.T, XX: -pull * of.XX})
		p.ofShape[k][i], p.ofShape[p.curves()+a][i] = 2*(rounding*ofRounding+blunting), ofSpeed
		slopes[i] = -size * pull * curve.U * r
	}
}

// throughKinks carries the outputs' adjoints back to zAdjoints, which start with
// those of y, and to ofShape.
func (p *kinkedPass) throughKinks(outAdjoints mlp.Tile) {
	scale := 1.0
	if p.Block {
		scale = math.Abs(p.alpha())
	}
	clear(p.zAdjoints.Slice(0, p.Outputs))
	for j := range p.Outputs {
		floats.ScaleTo(p.zAdjoints.Flat(j, p.channels), scale, outAdjoints.Flat(j, p.channels))
	}
	for k := range p.curves() {
		sizes := p.sizes[k*p.Outputs:][:p.Outputs]
		clear(p.rootAdjoints)
		for j, size := range sizes {
			floats.AddScaled(p.rootAdjoints.Flat(0, p.channels), size, p.zAdjoints.Flat(j, p.channels))
		}
		if k < p.Kinks {
			p.freeRootBack(k, sizes[0])
		} else {
			p.anchoredRootBack(k-p.Kinks, sizes[0])
		}
	}
}

func (p *kinkedPass) Backward(beforeAdjoints, outAdjoints mlp.Tile) {
	p.throughKinks(outAdjoints)
	for i := range p.sizes {
		p.gradient[i] += floats.Dot(p.roots.Flat(i/p.Outputs, p.channels), p.zAdjoints.Flat(i%p.Outputs, p.channels))
	}
	for k := range p.ofShape {
		p.gradient[len(p.sizes)+k] += floats.Sum(p.ofShape[k][:])
	}
	if p.Outputs == 1 {
		p.network.BackwardJoined(beforeAdjoints, p.zAdjoints, p.zAdjoints.Slice(0, 1), p.slopes)
	} else {
		p.network.Backward(beforeAdjoints, p.zAdjoints)
	}
	for j := 0; j < p.Outputs && p.Block; j++ {
		adjoints := outAdjoints.Flat(j, p.channels)
		p.gradient[len(p.gradient)-1] += math.Copysign(1, p.alpha()) * floats.Dot(adjoints, p.y.Flat(j, p.channels))
		floats.Add(beforeAdjoints.Flat(j, p.channels), adjoints)
	}
}

func (p *kinkedPass) BackwardRows(rows mlp.Rows, beforeAdjoints, outAdjoints mlp.Tile) {
	p.throughKinks(outAdjoints)
	first := len(rows[0]) - len(p.values)
	for i := range p.sizes {
		k, j := i/p.Outputs, i%p.Outputs
		rows.SetDot(first+i, 1, p.zAdjoints.Slice(j, j+1), p.roots.Slice(k, k+1), p.channels)
	}
	for i, row := range rows {
		for k := range p.ofShape {
			row[first+len(p.sizes)+k] = p.ofShape[k][i]
		}
	}
	p.network.Jacobian(rows, beforeAdjoints, p.zAdjoints)
	if p.Block {
		rows.SetDot(len(rows[0])-1, math.Copysign(1, p.alpha()), outAdjoints, p.y, p.channels)
		for j := range p.Outputs {
			floats.Add(beforeAdjoints.Flat(j, p.channels), outAdjoints.Flat(j, p.channels))
		}
	}
}

func (p *kinkedPass) Gradient(dst []float64) {
	split := len(dst) - len(p.values)
	p.network.Gradient(dst[:split])
	copy(dst[split:], p.gradient)
	clear(p.gradient)
}
