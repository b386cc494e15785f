package pinn

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/system"
)

// Components returns the names of a system's components, or "u" alone for one equation.
func (m *Model) Components() (names []string) {
	if m.content.System == nil {
		return []string{"u"}
	}
	for _, c := range m.content.System.Components {
		names = append(names, c.Name)
	}
	return names
}

// Component returns the model with the given one of [Model.Components] as the state that
// it predicts. Without this call that is the first. It panics if there is no such component.
func (m *Model) Component(index int) *Model {
	if index < 0 || index >= len(m.Components()) {
		panic("pinn: no such component")
	}
	chosen := *m
	chosen.component = index
	return &chosen
}

// predictComponent stores the chosen one. Two kinks within one shock can enclose a spike too thin for the
// loss to feel. A median of three places removes that, and leaves every monotone front exactly as it is.
func (m *Model) predictComponent(dst []float64, points []field.Point, stage int) {
	const reach, batch = 0.001, 1 << 13 // of the domain, and points
	if m.evaluateComponent(dst, points, stage); m.content.Kinks == 0 {
		return
	}
	x := m.content.Domain.X
	for first := 0; first < len(points); first += batch {
		var beside []field.Point
		for _, p := range points[first:min(first+batch, len(points))] {
			beside = append(beside, field.Point{T: p.T, X: clamp(p.X-reach*x.Length(), x)}, field.Point{T: p.T, X: clamp(p.X+reach*x.Length(), x)})
		}
		states := make([]float64, len(beside))
		m.evaluateComponent(states, beside, stage)
		for i := range len(beside) / 2 {
			left, right := states[2*i], states[2*i+1]
			dst[first+i] = min(max(dst[first+i], min(left, right)), max(left, right))
		}
	}
}

func (m *Model) evaluateComponent(dst []float64, points []field.Point, stage int) {
	c, s := &m.content, m.content.System
	params := law.Values(system.Problem{Law: m.law, Values: c.Parameters}.Params())
	evaluation{
		stack: m.stack, params: c.Weights, stage: stage, channels: mlp.Slope,
		scale: func(p field.Point) field.Point { return c.point(p.T, p.X) },
		ofAll: func(jets []dual.Jet, at field.Point) float64 {
			w := spareWork.Get().(*work)
			defer spareWork.Put(w)
			u := w.u[:len(s.Units)]
			s.conserved(u, func(k int) dual.Number { return dual.Const(jets[k].X) }, at.X)
			m.law.Primitive(w.out[:len(u)], u, params)
			return w.out[m.component].Real
		},
	}.into(dst, points)
	for i, p := range points {
		if !c.Domain.Contains(p.T, p.X) {
			dst[i] = math.NaN()
		} else if s.Components[m.component].Positive {
			dst[i] = max(dst[i], 0)
		}
	}
}

// buildSystem makes the law that gives a loaded model's components, if its content is consistent.
func (m *Model) buildSystem() error {
	const mostAnchors = 256
	c, s := &m.content, m.content.System
	if s == nil {
		if c.Outputs != 0 || len(c.Anchors) > 0 {
			return errors.New("it has outputs or anchors but no system")
		}
		return nil
	}
	count := len(s.Components)
	if count < 1 || count > MostComponents || len(s.Centres) != count || len(s.Units) != count || c.Outputs < count || c.Outputs > 2*count ||
		len(c.Anchors) > mostAnchors || len(c.Features) < 2 || c.Whole != nil || c.Band != nil {
		return errors.New("the parts of its system do not fit together")
	}
	if s.Hollow != nil {
		if err := s.Hollow.Validate(); err != nil {
			return fmt.Errorf("its hollow: %w", err)
		}
	}
	if m.law = (&system.Custom{Variables: s.Components}); s.Law == "" {
		return nil
	}
	var params []law.Param
	for _, name := range slices.Sorted(maps.Keys(c.Parameters)) {
		params = append(params, law.Param{Name: name, Value: c.Parameters[name]})
	}
	built, err := system.New(s.Law, params)
	if err != nil {
		return err
	}
	if len(built.Components()) != count {
		return fmt.Errorf("it has %d components, unlike %s", count, s.Law)
	}
	m.law = built.(system.Singular).WithFloor(s.Floor)
	return nil
}
