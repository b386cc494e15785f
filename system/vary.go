package system

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Adaptable is implemented by a Law that has places of its own for some functions.
type Adaptable interface {
	// WithFunction returns the law with f in the place of that name, or as it is if there is none.
	// The expression is f in the components.
	WithFunction(f Function, e Expression) (Law, error)
}

// Vary returns l with an expression in place of the named parameter. That must not be one on which the
// conserved variables depend. The law keeps none of its abilities but that of being [Singular].
func Vary(l Law, name string, e Expression) (Law, error) {
	index := slices.IndexFunc(l.Params(), func(p law.Param) bool { return p.Name == name })
	if index < 0 {
		return nil, fmt.Errorf("the law has no parameter %q", name)
	}
	m, params := len(l.Components()), law.Values(l.Params())
	w, u := make([]dual.Number, m), make([]dual.Number, m)
	for k := range w {
		w[k] = dual.Const(math.Phi / float64(k+3)) // no special value
	}
	params[index].E1 = 1
	l.Conserved(u, w, params)
	_, bedded := l.(Bedded)
	if bedded || slices.ContainsFunc(u, func(n dual.Number) bool { return n.E1 != 0 }) {
		return nil, fmt.Errorf("%s is part of what this law conserves, and cannot vary; give a number, "+
			"or write the law's flux yourself", name)
	}
	return &varied{inner: l, index: index, value: e, own: l.Params()[index].Value, scratch: new(sync.Pool)}, nil
}

// varied is a law of which one parameter is an expression.
type varied struct {
	inner   Law
	index   int
	own     float64 // the parameter's value in inner
	value   Expression
	scratch *sync.Pool
}

func (l *varied) Components() []Component { return l.inner.Components() }

func (l *varied) Params() []law.Param {
	return slices.Delete(slices.Clone(l.inner.Params()), l.index, l.index+1)
}

// with calls use with the parameters of the inner law, and room for a state.
func (l *varied) with(params []dual.Number, use func(all, w []dual.Number)) {
	memory, ok := l.scratch.Get().(*[]dual.Number)
	if !ok {
		memory = new([]dual.Number)
	}
	all := append(append(append((*memory)[:0], params[:l.index]...), dual.Const(l.own)), params[l.index:]...)
	*memory = append(all, make([]dual.Number, len(l.Components()))...)
	use((*memory)[:len(all)], (*memory)[len(all):])
	l.scratch.Put(memory)
}

func (l *varied) apply(f Func, out, u []dual.Number, t, x dual.Number, params []dual.Number) {
	l.with(params, func(all, w []dual.Number) {
		l.inner.Primitive(w, u, all)
		all[l.index] = l.value.Eval(w, t, x, params)
		f(out, u, t, x, all)
	})
}

func (l *varied) Flux(f, u []dual.Number, t, x dual.Number, params []dual.Number) {
	l.apply(l.inner.Flux, f, u, t, x, params)
}

func (l *varied) Source() Func {
	source := l.inner.Source()
	if source == nil {
		return nil
	}
	return func(out, u []dual.Number, t, x dual.Number, params []dual.Number) {
		l.apply(source, out, u, t, x, params)
	}
}

func (l *varied) Conserved(u, w, params []dual.Number) {
	l.with(params, func(all, _ []dual.Number) { l.inner.Conserved(u, w, all) })
}

func (l *varied) Primitive(w, u, params []dual.Number) {
	l.with(params, func(all, _ []dual.Number) { l.inner.Primitive(w, u, all) })
}

func (l *varied) WithFloor(floor float64) Law {
	floored := *l
	floored.inner = WithFloor(l.inner, floor)
	return &floored
}

func (l *varied) Structure(d law.Domain) Structure {
	s, breaks := Problem{Law: l.inner, Domain: d}.Structure(), breaksOf(l.value, d)
	return Structure{Flux: s.Flux.with(breaks), Source: s.Source.with(breaks)}
}
