package repro

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/pinn"
)

// ComparedBlocks is the depth of the stacks in the paper's Figures 4 to 6.
const ComparedBlocks = 3

const maxSeeds = 100

// Plan is an experiment: a run for each protocol, depth, scenario and seed.
// Start from [DefaultPlan].
type Plan struct {
	Scenarios []*Scenario
	Protocols []Protocol
	Blocks    []int
	Seeds     int // the seeds are 1 to Seeds
	Steps     int

	// Compare adds the runs of Figure 4: DeepVanilla, and Howard and
	// StackedResidual with ComparedBlocks.
	Compare bool
	// NoPhysics adds a NoPhysics run for each depth.
	NoPhysics bool
}

// DefaultPlan returns the plan of Table I on the given scenarios: both
// protocols, 0, 1, 3 and 5 blocks, one seed and 15,000 steps.
func DefaultPlan(scenarios ...*Scenario) Plan {
	return Plan{
		Scenarios: scenarios,
		Protocols: []Protocol{Interior, Boundary},
		Blocks:    []int{0, 1, 3, 5},
		Seeds:     1,
		Steps:     pinn.Paper(pinn.Problem{}).Steps,
	}
}

// Runs lists the runs by protocol, network, scenario and seed, each once.
// It is an error if there are none, or if one is not valid.
func (p Plan) Runs() ([]Run, error) {
	if p.Seeds < 1 || p.Seeds > maxSeeds {
		return nil, fmt.Errorf("seeds is %d; give from 1 to %d", p.Seeds, maxSeeds)
	}
	var runs []Run
	for _, protocol := range distinct(p.Protocols) {
		for _, r := range p.networks() {
			for _, scenario := range distinct(p.Scenarios) {
				for seed := range uint64(p.Seeds) {
					r.Protocol, r.Scenario, r.Seed, r.Steps = protocol, scenario, seed+1, p.Steps
					if err := r.Validate(); err != nil {
						return nil, err
					}
					runs = append(runs, r)
				}
			}
		}
	}
	if len(runs) == 0 {
		return nil, errors.New("the plan has no runs; give a scenario, a protocol and a number of blocks")
	}
	return runs, nil
}

// networks returns runs that have only a method and a depth.
func (p Plan) networks() []Run {
	var networks []Run
	add := func(method Method, depths ...int) {
		for _, blocks := range slices.Sorted(slices.Values(depths)) {
			networks = append(networks, Run{Method: method, Blocks: blocks})
		}
	}
	depths := p.Blocks
	if p.Compare {
		depths = append(slices.Clone(depths), ComparedBlocks)
	}
	add(StackedResidual, depths...)
	if p.Compare {
		add(DeepVanilla, 0)
		add(Howard, ComparedBlocks)
	}
	if p.NoPhysics {
		add(NoPhysics, depths...)
	}
	return distinct(networks)
}

// distinct returns the values in their order, without repeats.
func distinct[T comparable](values []T) []T {
	var kept []T
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}
