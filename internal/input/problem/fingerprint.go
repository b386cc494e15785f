package problem

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

func (f *File) fingerprint() string {
	p, hash := f.Problem, sha256.New()
	fmt.Fprintf(hash, "%q %q\n", f.Lines, p.Fit)
	fmt.Fprintln(hash, p.Viscosity, p.Domain.T.Min, p.Domain.T.Max, p.Domain.X.Min, p.Domain.X.Max, p.Domain.Periodic)
	fmt.Fprintln(hash, int(p.Left.Kind), int(p.Right.Kind))
	for _, param := range p.Params() {
		fmt.Fprintln(hash, param.Name, param.Value, param.Positive)
	}
	for _, c := range p.Law.Components() {
		fmt.Fprintln(hash, c.Name, c.Positive, c.Odd)
	}
	components := f.Quantities()
	for _, name := range components {
		for _, state := range []system.State{p.Initial, p.Left.State, p.Right.State} {
			encodeCondition(hash, state[name])
		}
	}
	fmt.Fprintln(hash, p.Steady, p.Epoch)
	for _, function := range p.Functions {
		fmt.Fprintln(hash, function.Name, function.Of, function.Positive)
		encodeCondition(hash, function.Curve)
	}
	for _, c := range f.changes {
		fmt.Fprintln(hash, c.text)
	}
	for _, r := range p.Readings {
		writeBits(hash, r.T, r.X, float64(slices.Index(components, r.Component)), r.Value, r.Noise)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func encodeCondition(w io.Writer, condition law.Condition) {
	switch c := condition.(type) {
	case nil:
		fmt.Fprintln(w, "none")
	case law.Constant:
		fmt.Fprintln(w, "value", float64(c))
	case law.Piecewise:
		fmt.Fprintln(w, "breaks", c.Breaks, c.Values)
	case law.Sampled:
		fmt.Fprintln(w, "file", len(c.Knots))
		writeBits(w, c.Knots...)
		writeBits(w, c.Values...)
	case formulaCondition:
		fmt.Fprintf(w, "formula %q\n", c.formula)
	case formulaFeedback:
		fmt.Fprintf(w, "formula %q\n", c.Formula)
	default:
		panic(fmt.Sprintf("problem: a %T has no encoding", condition))
	}
}

// writeBits is for tables, which can have millions of rows.
func writeBits(w io.Writer, values ...float64) {
	bits := make([]byte, 0, 8*len(values))
	for _, v := range values {
		bits = binary.LittleEndian.AppendUint64(bits, math.Float64bits(v))
	}
	w.Write(bits)
}
