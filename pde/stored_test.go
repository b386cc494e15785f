package pde

import (
	"io"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/stored/storedtest"
)

// fixture has two windows with every kind of input. It must never be rewritten.
const fixture = "testdata/solution-1.json"

func predictStored(r io.Reader) ([]float64, error) {
	s, err := Load(r)
	if err != nil {
		return nil, err
	}
	return s.Predict(0, field.Point{T: 0.5, X: 0.1, Y: 1.01}, field.Point{T: 2, X: 2, Y: 1.5})
}

func TestAVersion1SolutionOpens(t *testing.T) {
	file, err := os.Open(fixture)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	want := []float64{3.403100470652, 5.407567577924}
	if got, err := predictStored(file); err != nil || !floats.EqualApprox(got, want, 1e-11) {
		t.Errorf("it gives %v, want %v; error %v", got, want, err)
	}
}

func FuzzLoad(f *testing.F) {
	storedtest.Fuzz(f, storedtest.Read(f, fixture), func(r io.Reader) error {
		_, err := predictStored(r)
		return err
	})
}
