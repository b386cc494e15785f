package problem

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"math"

	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/law"
)

func (f *File) fingerprint() string {
	// Tables can have millions of rows, so their bits are hashed and not their text.
	p, tables := f.Problem.Problem, sha256.New()
	for _, condition := range []*law.Condition{&p.Initial, &p.Left, &p.Right} {
		if c, ok := (*condition).(law.Sampled); ok {
			writeBits(tables, c.Knots...)
			writeBits(tables, c.Values...)
			*condition = law.Sampled{Knots: []float64{float64(len(c.Knots))}}
		}
	}
	for _, r := range f.Problem.Readings {
		writeBits(tables, r.T, r.X, r.U)
	}
	var changes []string
	for _, c := range f.changes {
		changes = append(changes, c.text)
	}
	return stored.Fingerprint(p, f.Problem.Fit, changes, tables.Sum(nil))
}

func writeBits(w io.Writer, values ...float64) {
	bits := make([]byte, 0, 8*len(values))
	for _, v := range values {
		bits = binary.LittleEndian.AppendUint64(bits, math.Float64bits(v))
	}
	w.Write(bits)
}
