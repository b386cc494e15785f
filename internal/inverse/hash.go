package inverse

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// Hash returns a text by which a resumed run recognises its input. The law and the conditions may
// be functions, so it samples them. The order of the readings has no part in it.
func (t Task) Hash() string {
	const samples = 4097
	hash := sha256.New()
	var bits []byte
	write := func(values ...float64) {
		bits = bits[:0]
		for _, v := range values {
			bits = binary.LittleEndian.AppendUint64(bits, math.Float64bits(v))
		}
		hash.Write(bits)
	}
	d, structure := t.Domain, t.Structure()
	fmt.Fprintln(hash, d, t.Viscosity, system.Names(t.Law), t.Params(), slices.Sorted(slices.Values(t.Fit)), structure)
	for _, r := range t.Readings {
		write(r.T, r.X, float64(r.Component), r.Value)
	}

	// The law is sampled about the states that the data give.
	e := t.Evaluator()
	typical := system.Typical(t.Law, e.Params)
	states := [][]float64{typical}
	along := func(kind law.EndKind, state system.State, span law.Interval) {
		write(float64(kind), float64(len(state)))
		for k, c := range state.Ordered(t.Law) {
			if c == nil {
				continue
			}
			write(law.Breaks(c, span)...)
			for _, at := range field.Nodes(span.Min, span.Max, samples) {
				w := slices.Clone(typical)
				w[k] = c.At(at)
				write(float64(k), w[k])
				states = append(states, w)
			}
		}
	}
	along(law.GivenState, t.Initial, d.X)
	for _, end := range t.Ends() {
		along(end.Kind, end.State, d.T)
	}
	for _, r := range numeric.Thin(t.Readings, samples) {
		w := slices.Clone(typical)
		w[r.Component] = r.Value
		states = append(states, w)
	}
	u, out := make([]float64, len(typical)), make([]float64, len(typical))
	for i, x := range field.Centres(d.X.Min, d.X.Max, samples) {
		_, turn := math.Modf(float64(i) * math.Phi)
		w := states[int(turn*float64(len(states)))]
		for k := range u {
			u[k] = w[k] * (1 + math.Sin(float64(i*(k+1)))/2)
		}
		e.Conserved(u, u)
		_, turn = math.Modf(float64(i) * math.Sqrt2)
		e.Flux(out, u, d.T.Min+turn*d.T.Length(), x)
		write(out...)
		e.Source(out, u, d.T.Min+turn*d.T.Length(), x)
		write(out...)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
