package pde

import (
	"bytes"
	"io"
	"testing"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/stored/storedtest"
)

func FuzzLoad(f *testing.F) {
	p, _ := rod()
	first := network{Domain: p.Domain, Centres: []float64{0}, Units: []float64{1}, Hidden: []int{2, 2}, Layer: 1e-4}
	second := first
	second.Domain.T, second.Blocks = Axis{Min: 4e5, Max: 5e5}, 1
	first.start(0, 1)
	second.start(0, 2)
	var file bytes.Buffer
	if err := (&Solution{windows: []*network{&first, &second}}).Save(&file); err != nil {
		f.Fatal(err)
	}
	storedtest.Fuzz(f, [][]byte{file.Bytes()}, func(r io.Reader) error {
		s, err := Load(r)
		if err != nil {
			return err
		}
		_, err = s.Derivative(0, dual.XX, field.Point{T: 2e5, X: 1}, field.Point{T: 5e5})
		return err
	})
}
