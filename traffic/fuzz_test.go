package traffic

import (
	"io"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/stored/storedtest"
)

func FuzzLoad(f *testing.F) {
	storedtest.Fuzz(f, storedtest.Read(f, "testdata/road-model*.json"), func(r io.Reader) error {
		m, err := Load(r)
		if err != nil {
			return err
		}
		d := m.Domain()
		points := field.New(field.Nodes(d.T.Min, d.T.Max, 4), field.Nodes(d.X.Min, d.X.Max, 4)).Points()
		states := make([]State, len(points))
		m.Predict(states, points)
		if m.HasBand() {
			m.Band(make([]float64, len(points)), make([]float64, len(points)), points)
		}
		m.Sections()
		return m.Save(io.Discard)
	})
}
