package godunov

// givenState is an end outside which every component is given. Without viscosity only what the
// waves carry in has an effect. With it, the state holds on the face.
type givenState struct{ *end }

func (b givenState) pad(state []float64) { b.scheme.law.Conserved(state, b.values) }

func (b givenState) pass(t float64) float64 {
	b.scheme.law.Conserved(b.outside, b.values)
	return b.scheme.flux.through(b.end, t)
}

func (b givenState) diffusion(k int, t float64) (given, conductance float64) {
	if b.given[k] == nil {
		return 0, 0
	}
	s := b.scheme
	state := column(b.spare[0], s.cells, b.cell)
	s.law.Primitive(state, state)
	for i, c := range b.given {
		if c != nil {
			state[i] = c.At(t)
		}
	}
	s.law.Conserved(state, state)
	conductance = b.faceConductance()
	return conductance * state[k], conductance
}

// faceConductance is that of the half cell between the last centre and the end.
func (e *end) faceConductance() float64 { return 2 * e.viscosity() / e.scheme.dx }

// viscosity returns that on the end's face.
func (e *end) viscosity() float64 { return e.scheme.implicit.viscosity.onFaces[e.face] }
