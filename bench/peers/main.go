// Command peers times the training step, in float64 and in mixed precision, in
// turns with the same step in JAX and PyTorch, with the processor's peak and with
// itself on one thread and on a million points. It times JᵀJ and its Cholesky
// factor in turns with OpenBLAS, and the finite volumes in turns with a loop that
// Numba compiles. It prints the medians and their ratios.
//
//	go run ./bench/peers -python DIR/bin/python
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/bench/internal/suite"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

var (
	python = flag.String("python", "python3",
		"an interpreter that has jax, optax, torch, scipy, threadpoolctl and numba")
	engines     = flag.String("engines", "jax,torch,openblas,numba", "the peers to run; empty for none")
	volumesOnly = flag.Bool("volumes", false, "time only the finite volumes")
	rounds      = flag.Int("rounds", 5, "runs of each measurement")
)

// measurement is one quantity, taken once in each round.
type measurement struct {
	name, unit string
	take       func(context.Context) (float64, error)
	values     []float64
}

// ratio is scale times the quotient of two medians.
type ratio struct {
	name        string
	over, under *measurement
	scale       float64
}

// plan lists the measurements in the order of a round, and what follows from them.
type plan struct {
	binary       suite.Binary
	scripts      string // the folder of the peers
	measurements []*measurement
	ratios       []ratio
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() > 0 || *rounds < 1 {
		log.Fatal("peers: takes only flags, and at least one round; see -help")
	}
	if err := run(); err != nil {
		log.Fatal("peers: ", err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	root, err := suite.Root(ctx)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "stackpinn-peers")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	binary, err := suite.Build(ctx, root, scratch, "bench")
	if err != nil {
		return err
	}
	p := newPlan(binary, filepath.Join(root, "bench", "peers"))
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		for _, m := range p.measurements {
			value, err := m.take(ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
			m.values = append(m.values, value)
		}
	}
	return p.print()
}

func newPlan(binary suite.Binary, scripts string) *plan {
	p, threads := &plan{binary: binary, scripts: scripts}, runtime.GOMAXPROCS(0)
	chosen := strings.FieldsFunc(*engines, func(r rune) bool { return r == ',' })
	p.addVolumes(slices.Contains(chosen, "numba"))
	if *volumesOnly {
		return p
	}
	var peers []*measurement
	for _, engine := range chosen {
		if engine != "openblas" && engine != "numba" {
			peers = append(peers, p.peer(engine+" float64", "step.py", engine, "float64"),
				p.peer(engine+" float32", "step.py", engine, "float32"))
		}
	}
	step := p.benchmark("step", "TrainStep/blocks=3/points=10000", threads, "ms")
	mixed := p.benchmark("mixed step", "TrainStepMixed/blocks=3/points=10000", threads, "ms")
	for _, peer := range peers {
		p.ratios = append(p.ratios, ratio{"speed over " + peer.name, peer, step, 1},
			ratio{"mixed step's speed over " + peer.name, peer, mixed, 1})
	}
	p.ratios = append(p.ratios, ratio{"mixed step's speed over float64", step, mixed, 1})
	alone := p.benchmark("step, one thread", "TrainStep/blocks=3/points=10000", 1, "ms")
	small := p.benchmark("512 points", "TrainStep/blocks=3/points=512", threads, "ms")
	smallAlone := p.benchmark("512 points, one thread", "TrainStep/blocks=3/points=512", 1, "ms")
	million := p.benchmark("a million points", "MillionPoints", threads, "ms")
	p.ratios = append(p.ratios,
		ratio{"speed over one thread", alone, step, 1},
		ratio{"speed over one thread, 512 points", smallAlone, small, 1},
		ratio{"time per point, a million over 10,000", million, step, 10_000.0 / 1_000_000})
	for _, set := range kernel.Available() {
		name := string(set)
		reached := p.benchmark(name+" step", "StepByKernels/kernels="+name, threads, "GFLOP/s")
		peak := p.benchmark(name+" peak", "Peak/kernels="+name, threads, "GFLOP/s")
		p.ratios = append(p.ratios, ratio{"share of the " + name + " peak", reached, peak, 1})
	}
	p.addAlgebra(threads, slices.Contains(chosen, "openblas"))
	return p
}

// addVolumes measures the time for one cell and one step, on one thread.
func (p *plan) addVolumes(withPeer bool) {
	const unit = "ns/cell-step"
	var peer *measurement
	if withPeer {
		peer = p.peer("numba dam-break", "finite_volumes.py")
		peer.unit = unit
	}
	for _, law := range []string{"dam-break", "dam-break-formulas"} {
		ours := p.benchmark(law, "FiniteVolumes/law="+law, 1, unit)
		if withPeer {
			p.ratios = append(p.ratios, ratio{law + "'s time over numba's", ours, peer, 1})
		}
	}
}

// addAlgebra measures the two parts of a Gauss–Newton step.
func (p *plan) addAlgebra(threads int, withPeer bool) {
	peak := p.benchmark("peak beside JᵀJ", "Peak/kernels="+string(kernel.Active()), threads, "GFLOP/s")
	for _, size := range [][2]int{{4000, 1800}, {1500, 880}} {
		rows, cols := size[0], size[1]
		compare := func(name, benchmark, routine string) *measurement {
			ours := p.benchmark(name, benchmark, threads, "ms")
			if withPeer {
				peer := p.peer("openblas "+name, "openblas.py", routine, strconv.Itoa(rows), strconv.Itoa(cols),
					strconv.Itoa(threads))
				p.ratios = append(p.ratios, ratio{"speed over " + peer.name, peer, ours, 1})
			}
			return ours
		}
		gram := compare(fmt.Sprintf("JᵀJ, %d × %d", rows, cols), fmt.Sprintf("Gram/rows=%d/cols=%d", rows, cols),
			"gram")
		compare(fmt.Sprint("Cholesky, ", cols), fmt.Sprint("Cholesky/order=", cols), "cholesky")
		rate := p.add(gram.name, "GFLOP/s", func(context.Context) (float64, error) {
			return float64(rows) * float64(cols*(cols+1)) / 1e6 / gram.values[len(gram.values)-1], nil
		})
		p.ratios = append(p.ratios, ratio{"share of the peak, " + gram.name, rate, peak, 1})
	}
}

func (p *plan) add(name, unit string, take func(context.Context) (float64, error)) *measurement {
	m := &measurement{name: name, unit: unit, take: take}
	p.measurements = append(p.measurements, m)
	return m
}

// peer measures a script that prints its time, in ms unless the caller names another unit.
func (p *plan) peer(name, script string, args ...string) *measurement {
	return p.add(name, "ms", func(ctx context.Context) (float64, error) {
		out, err := suite.Output(ctx, "", *python, append([]string{filepath.Join(p.scripts, script)}, args...)...)
		if err != nil {
			return 0, fmt.Errorf("%w\ncheck -python and -engines; docs/performance.md says how to install the peers",
				err)
		}
		return strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	})
}

// benchmark measures one benchmark in "ms" or in a unit that it reports.
func (p *plan) benchmark(name, benchmark string, threads int, unit string) *measurement {
	pattern := "^Benchmark" + strings.ReplaceAll(benchmark, "/", "$/^") + "$"
	reported, scale := unit, 1.0
	switch unit { // The reader turns every time into seconds.
	case "ms":
		reported, scale = "sec/op", 1000
	case "ns/cell-step":
		reported, scale = "sec/cell-step", 1e9
	}
	return p.add(name, unit, func(ctx context.Context) (float64, error) {
		out, err := p.binary.Run(ctx, pattern, threads, time.Second)
		if err != nil {
			return 0, err
		}
		results, err := suite.Values(out, reported)
		if err != nil {
			return 0, err
		}
		for _, values := range results {
			return scale * values[0], nil
		}
		return 0, fmt.Errorf("benchmark %s reported no %s", benchmark, reported)
	})
}

func (p *plan) print() error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s kernels, %d threads, %d rounds\tmedian\trange\n", kernel.Active(), runtime.GOMAXPROCS(0),
		*rounds)
	for _, m := range p.measurements {
		fmt.Fprintf(w, "%s\t%.4g %s\t%.4g to %.4g\n", m.name, stats.Median(m.values), m.unit, slices.Min(m.values),
			slices.Max(m.values))
	}
	fmt.Fprintln(w)
	for _, r := range p.ratios {
		fmt.Fprintf(w, "%s\t%.2f\n", r.name, r.scale*stats.Median(r.over.values)/stats.Median(r.under.values))
	}
	return w.Flush()
}
