package formula

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
)

const (
	scanNodes = 1025
	halvings  = 64      // shrink a bracket to the rounding error of its ends
	maxProbes = 1 << 24 // instructions run in one search, so that floor(1e9*t) ends
)

// Breaks returns the rising places inside (lo, hi) at which a choice, floor, abs, sign,
// min or max changes branch as the named variable runs. It leaves out those that
// also depend on another variable. Each test is followed apart from the others,
// so the two sides of a pulse are found however narrow it is. A formula with too
// many breaks to list has none.
func (f *Formula) Breaks(variable string, lo, hi float64, params []dual.Number) []float64 {
	along, ok := f.variables[variable]
	if !ok {
		return nil
	}
	s := search{params: params, stack: make([]dual.Number, f.height+1), nodes: field.Nodes(lo, hi, scanNodes)}
	for _, s.branch = range f.branches {
		usable := !slices.ContainsFunc(s.branch, func(in instruction) bool { return in.op == pushParam && in.n < f.states })
		for _, op := range []opcode{pushVariable, pushTime, pushPosition} {
			usable = usable && s.branch.reads(op) == (op == along)
		}
		if usable {
			s.scan()
		}
	}
	if s.probes > maxProbes {
		return nil
	}
	slices.Sort(s.found)
	near := 1e-12*(hi-lo) + 1e-15*max(-lo, hi)
	inside := slices.DeleteFunc(s.found, func(at float64) bool { return at < lo+near || at > hi-near })
	return slices.CompactFunc(inside, func(a, b float64) bool { return math.Abs(a-b) <= near })
}

// A search looks for the places at which branches change.
type search struct {
	branch        program // its value is constant between breaks
	params, stack []dual.Number
	nodes, found  []float64
	probes        int
}

// scan adds both sides of each break to the nodes, for the branches that enclose this one.
func (s *search) scan() {
	nodes := slices.Clone(s.nodes)
	before := s.at(nodes[0])
	for i := 1; i < len(nodes) && s.probes <= maxProbes; i++ {
		value := s.at(nodes[i])
		s.bisect(nodes[i-1], nodes[i], before, value, halvings)
		before = value
	}
	slices.Sort(s.nodes)
}

func (s *search) bisect(a, b, atA, atB float64, depth int) {
	switch mid := (a + b) / 2; {
	case atA == atB || math.IsNaN(atA+atB) || s.probes > maxProbes:
	case depth == 0 || mid == a || mid == b:
		s.found, s.nodes = append(s.found, b), append(s.nodes, a, b)
	default:
		atMid := s.at(mid)
		s.bisect(a, mid, atA, atMid, depth-1)
		s.bisect(mid, b, atMid, atB, depth-1)
	}
}

func (s *search) at(place float64) float64 {
	s.probes += len(s.branch)
	v := dual.Const(place)
	return s.branch.run(s.stack, v, v, v, s.params).Real
}
