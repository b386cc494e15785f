package stack

import (
	"io"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/stored/storedtest"
	"github.com/stackpinn/stackpinn/mlp"
)

func FuzzLoad(f *testing.F) {
	storedtest.Fuzz(f, storedtest.Read(f, "testdata/stack-1.json"), func(r io.Reader) error {
		m, err := Load(r)
		if err != nil {
			return err
		}
		m.Predict([]field.Point{{T: 0.5, X: 0.25}}, mlp.Full)
		return m.Save(io.Discard)
	})
}
