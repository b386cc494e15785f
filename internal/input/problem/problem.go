// Package problem reads problem files: a conservation law, its domain, its
// conditions and its readings, in TOML. docs/problem-files.md describes them.
//
// The reader is strict. Every error is one line with the file, the place and a
// remedy.
package problem

import (
	"context"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// File is a problem file with the tables that it names.
type File struct {
	Path string
	// Paths are those of the file and of its tables.
	Paths []string

	// Problem is valid. Its readings are inside the domain and sorted.
	Problem pinn.SystemProblem
	// Scalar says that the file states one equation in u, and so names no components.
	Scalar bool
	// Lines restate the law, first its name or its flux.
	Lines []Line
	// Truths holds the user's own answer for the quantities that have one, by name.
	// They are no part of the fingerprint.
	Truths map[string]*Truth

	// Skipped counts the readings left out. Notices give the reasons.
	Skipped int
	// Notices tell the user of input that is usable but may not be what was meant.
	Notices notice.List
	// Fingerprint changes with the problem and with [train]. It does not depend
	// on paths, comments, or the order and format of a table's rows.
	Fingerprint string

	// Gauges holds the names of those that have one, by position.
	Gauges map[float64]string
	// ReadingsPlace names the first section of readings, for a message.
	ReadingsPlace string

	symbols symbols
	changes []change // of [train]
}

// Load reads the problem file at path. tables are the options for the tables
// that it names, unless it gives its own.
func Load(ctx context.Context, path string, tables table.Options) (*File, error) {
	if err := tables.Validate(); err != nil {
		return nil, err
	}
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parse(ctx, path, text, tables)
}

func parse(ctx context.Context, path string, text []byte, tables table.Options) (*File, error) {
	doc, err := decode(path, text)
	if err != nil {
		return nil, err
	}
	doc.ctx, doc.tables = ctx, tables
	f := &File{Path: path, Gauges: map[float64]string{}}
	// The tables come last: they can be long, and a slip should be told at once.
	steps := []func(*document){
		checkSections, f.readDomain, f.readLaw, f.readTraining, f.readConditions,
		f.readReadings, f.readTruths, f.checkScalarLaw,
	}
	for _, read := range steps {
		read(doc)
		if doc.err != nil {
			return nil, doc.err
		}
	}
	if len(f.Problem.Fit) > 0 {
		f.Problem.Define = f.symbols.define
	}
	f.Notices, f.Fingerprint = doc.notices, f.fingerprint()
	f.Paths = append([]string{path}, doc.tablePaths...)
	return f, nil
}

// Components returns their names, which is "u" alone for one equation.
func (f *File) Components() []string { return system.Names(f.Problem.Law) }

// Quantities returns the names of the components, and then of what is derived from them.
func (f *File) Quantities() []string { return append(f.Components(), f.symbols.derived...) }

// Uses reports whether the file gives, reads, defines or calls for a derived quantity.
func (f *File) Uses(quantity string) bool {
	p := f.Problem
	return p.Initial[quantity] != nil || p.Left.State[quantity] != nil || p.Right.State[quantity] != nil ||
		f.Truths[quantity] != nil || slices.Contains(f.symbols.calledFor, quantity) ||
		slices.ContainsFunc(p.Derived, func(q system.Quantity) bool { return q.Name == quantity }) ||
		slices.ContainsFunc(p.Readings, func(r system.Reading) bool { return r.Component == quantity })
}

// Calendar returns the problem's.
func (f *File) Calendar() Calendar { return Calendar{f.Problem.Epoch} }

// Resolved returns the problem as a solver takes it, at the first guesses.
func (f *File) Resolved() system.Problem {
	p, _ := f.Problem.Resolved() // It is valid.
	return p
}

// Simulation returns the law with its conditions, for a solver that steps
// forward from the initial state. It is an error if there is none.
func (f *File) Simulation() (system.Problem, error) {
	if len(f.Problem.Initial) == 0 && !f.Problem.Steady {
		return system.Problem{}, fmt.Errorf("%s: no [initial] section; "+
			"a simulation starts from one, so add it, or use solve, which can do without", f.Path)
	}
	return f.Problem.Problem, nil
}

func checkSections(doc *document) {
	root := doc.root
	root.allow("law", "domain", "initial", "left", "right", "readings", "truth", "derived", "train")
	switch {
	case !root.has("law"):
		root.fail("", `no [law] section; add one with a line like name = "burgers"`)
	case !root.has("domain"):
		root.fail("", "no [domain] section; add one with lines like t = [0, 1] and x = [0, 1]")
	}
}

func (f *File) readDomain(doc *document) {
	s := doc.section("domain")
	s.allow("t", "x", "periodic")
	if times := list(s, "t", func(value any) (any, error) { return value, nil }); len(times) == 2 {
		f.Problem.Epoch, _ = toDate(times[0])
		if _, dated := toDate(times[1]); dated != f.Calendar().dated() {
			s.fail("t", "this has a date and a number; give two dates, or two numbers")
		}
	}
	f.Problem.Domain = law.Domain{
		T: interval(s, "t", f.Calendar().toTime), X: interval(s, "x", toNumber), Periodic: s.flag("periodic"),
	}
}

func interval(s *section, key string, convert func(any) (float64, error)) law.Interval {
	if !s.has(key) {
		s.fail("", "%s is missing; add a line like %[1]s = [0, 1]", key)
	}
	ends := list(s, key, convert)
	if len(ends) != 2 {
		s.fail(key, "this is not a pair; give two numbers, the start and the end, as in %s = [0, 1.5]", key)
		return law.Interval{}
	}
	i := law.Interval{Min: ends[0], Max: ends[1]}
	s.check(key, i.Validate())
	return i
}
