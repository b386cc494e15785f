package pinn

import (
	"io"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/stored/storedtest"
)

func FuzzLoad(f *testing.F) {
	files := storedtest.Read(f, "testdata/[hprs]*.json", "testdata/version*/*.json")
	storedtest.Fuzz(f, files, func(r io.Reader) error {
		m, err := Load(r)
		if err != nil {
			return err
		}
		d := m.Domain()
		points := field.New(field.Nodes(d.T.Min, d.T.Max, 4), field.Nodes(d.X.Min, d.X.Max, 4)).Points()
		low, high := make([]float64, len(points)), make([]float64, len(points))
		for i := range m.Components() {
			component := m.Component(i)
			component.Predict(low, points)
			if component.HasBand() {
				component.Band(low, high, points)
			}
		}
		return m.Save(io.Discard)
	})
}
