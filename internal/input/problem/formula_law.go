package problem

import (
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// A formulaLaw is a law that the user wrote. Its components are its conserved variables.
type formulaLaw struct {
	// scalar says that the formulas are from [formula.Library.CompileVarying]. They then serve
	// through scalarFlux and scalarSource, and otherwise as a [system.Law].
	scalar       bool
	components   []system.Component
	params       []law.Param
	flux, source formulas
}

func (l *formulaLaw) Components() []system.Component { return l.components }
func (l *formulaLaw) Params() []law.Param            { return l.params }
func (*formulaLaw) Conserved(u, w, _ []dual.Number)  { copy(u, w) }
func (*formulaLaw) Primitive(w, u, _ []dual.Number)  { copy(w, u) }

func (l *formulaLaw) Flux(f, u []dual.Number, t, x dual.Number, params []dual.Number) {
	l.flux.eval(f, u, t, x, params)
}

func (l *formulaLaw) Source() system.Func {
	if l.source == nil {
		return nil
	}
	return l.source.eval
}

func (l *formulaLaw) FluxRows(x []float64, params []dual.Number) system.RowFunc {
	return l.flux.rows(x, params)
}

func (l *formulaLaw) SourceRows(x []float64, params []dual.Number) system.RowFunc {
	return l.source.rows(x, params)
}

func (l *formulaLaw) Structure(d law.Domain) system.Structure {
	return system.Structure{
		Uniform: !slices.ContainsFunc(l.flux, (*formula.Formula).Varies),
		Flux:    l.breaks(l.flux, d),
		Source:  l.breaks(l.source, d),
	}
}

// breaks returns where any of the formulas jumps or bends in the domain.
func (l *formulaLaw) breaks(all formulas, d law.Domain) system.Breaks {
	values := law.Values(l.params)
	if !l.scalar {
		values = slices.Concat(make([]dual.Number, len(l.components)), values)
	}
	along := func(variable string, span law.Interval) (found []float64) {
		for _, f := range all {
			found = append(found, f.Breaks(variable, span.Min, span.Max, values)...)
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	return system.Breaks{T: along("t", d.T), X: along("x", d.X)}
}

// scalarFlux returns the flux of one equation, which has the first ofFlux parameters.
func (l *formulaLaw) scalarFlux(d law.Domain, ofFlux int) law.Flux {
	params := slices.Clip(l.params[:ofFlux])
	if !l.flux[0].Varies() {
		return formulaFlux{l.flux[0], params}
	}
	return l.function(l.flux, d, params)
}

// scalarSource returns the source of one equation, or nil. It has the parameters after the flux's.
func (l *formulaLaw) scalarSource(d law.Domain, ofFlux int) *law.Function {
	if l.source == nil {
		return nil
	}
	return l.function(l.source, d, l.params[ofFlux:])
}

func (l *formulaLaw) function(one formulas, d law.Domain, params []law.Param) *law.Function {
	breaks := l.breaks(one, d)
	return &law.Function{At: one[0].EvalAt, Rows: one.rows, Parameters: params, BreaksT: breaks.T, BreaksX: breaks.X}
}

// formulaFlux is a flux in u alone.
type formulaFlux struct {
	*formula.Formula
	params []law.Param
}

func (f formulaFlux) Params() []law.Param { return slices.Clone(f.params) }

func (f formulaFlux) Rows(x []float64, params []dual.Number) law.RowFunc {
	return formulas{f.Formula}.rows(x, params)
}

// formulas holds a flux or a source, with a formula for each component.
type formulas []*formula.Formula

func (all formulas) eval(out, u []dual.Number, t, x dual.Number, params []dual.Number) {
	for k, f := range all {
		out[k] = f.EvalSystem(u, t, x, params)
	}
}

func (all formulas) rows(x []float64, params []dual.Number) law.RowFunc {
	return formula.Rows(all, x, params)
}

// use reports whether the name appears in any of them.
func (all formulas) use(name string) bool {
	return slices.ContainsFunc(all, func(f *formula.Formula) bool { return f.Uses(name) })
}
