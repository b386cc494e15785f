package problem

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

// fingerprint is stored in results folders, so what it gives for a file must never change.
func (f *File) fingerprint() string {
	tables, encode := sha256.New(), f.encodeEquation
	if f.System != nil {
		encode = f.encodeSystem
	}
	encoded := encode(tables)
	var changes []string
	for _, c := range f.changes {
		changes = append(changes, c.text)
	}
	return stored.Digest(encoded, f.Problem.Fit, changes, tables.Sum(nil))
}

func (f *File) encodeEquation(tables io.Writer) stored.Text {
	p := f.Problem
	encoded := stored.Record("law.Problem", "Flux", f.encodeFlux(), "Viscosity", p.Viscosity, "Domain", stored.Domain(p.Domain),
		"Initial", encodeCondition(p.Initial, tables), "Left", encodeCondition(p.Left, tables), "Right", encodeCondition(p.Right, tables),
		"LeftKind", stored.IfSet(int(p.LeftKind)), "RightKind", stored.IfSet(int(p.RightKind)), "Source", f.encodeSource())
	for _, r := range p.Readings {
		stored.WriteBits(tables, r.T, r.X, r.U)
	}
	return encoded
}

func (f *File) encodeSystem(tables io.Writer) stored.Text {
	p := f.System
	fields := []any{
		"Law", f.Law, "Source", f.Source, "Bed", f.Bed, "Params", stored.Params(f.Params()), "Domain", stored.Domain(p.Domain),
		"LeftKind", int(p.Left.Kind), "RightKind", int(p.Right.Kind),
	}
	for _, c := range p.Law.Components() {
		fields = append(fields, c.Name, stored.Record("system.Component", "Positive", c.Positive, "Odd", c.Odd, "Initial", encodeCondition(p.Initial[c.Name], tables),
			"Left", encodeCondition(p.Left.State[c.Name], tables), "Right", encodeCondition(p.Right.State[c.Name], tables)))
	}
	components := f.Components()
	for _, r := range p.Readings {
		stored.WriteBits(tables, r.T, r.X, float64(slices.Index(components, r.Component)), r.Value)
	}
	return stored.Record("system.Problem", fields...)
}

func (f *File) encodeSource() stored.Text {
	if f.source == nil {
		return ""
	}
	return stored.Text(fmt.Sprintf("source(%q, %s)", f.source, stored.Params(f.Problem.Params())))
}

func (f *File) encodeFlux() stored.Text {
	flux := f.Problem.Flux
	if f.flux != nil {
		return stored.Text(fmt.Sprintf("flux(%q, %s)", f.flux, stored.Params(flux.Params())))
	}
	switch f := flux.(type) {
	case law.Burgers:
		return stored.Record("law.Burgers")
	case law.BuckleyLeverett:
		return stored.Record("law.BuckleyLeverett", "MobilityRatio", f.MobilityRatio)
	case lwr.Greenshields:
		return stored.Record("lwr.Greenshields", "FreeSpeed", f.FreeSpeed, "JamDensity", f.JamDensity)
	case lwr.Triangular:
		return stored.Record("lwr.Triangular", "FreeSpeed", f.FreeSpeed, "WaveSpeed", f.WaveSpeed, "JamDensity", f.JamDensity, "Smoothing", f.Smoothing)
	}
	panic(fmt.Sprintf("problem: a %T has no encoding", flux))
}

// encodeCondition writes a table's bits to tables, since it can have millions of rows.
func encodeCondition(condition law.Condition, tables io.Writer) any {
	switch c := condition.(type) {
	case nil:
		return stored.Text("law.Condition(nil)")
	case law.Constant:
		return float64(c)
	case law.Piecewise:
		return stored.Record("law.Piecewise", "Breaks", c.Breaks, "Values", c.Values)
	case law.Sampled:
		stored.WriteBits(tables, c.Knots...)
		stored.WriteBits(tables, c.Values...)
		return stored.Record("law.Sampled", "Knots", []float64{float64(len(c.Knots))}, "Values", []float64(nil))
	case formulaCondition:
		return stored.Text(fmt.Sprintf("condition(%q, %g)", c.formula.String(), c.fixed[0].Real))
	}
	panic(fmt.Sprintf("problem: a %T has no encoding", condition))
}
