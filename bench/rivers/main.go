// Rivers scores 4D-Var, with its default settings, on rivers, pipes and other problems that gauges decide.
// docs/accuracy.md sums up its rows.
//
//	go run ./bench/rivers [-test cases|random|seine|duration] [-only REGEXP] [-first SEED] [-last SEED]
//
// The Seine needs the public data in STACKPINN_DATA.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"regexp"
	"time"

	"github.com/stackpinn/stackpinn/internal/testbed/cases/gauged"
	"github.com/stackpinn/stackpinn/pinn"
)

var (
	only  = flag.String("only", "", "run only the cases or the hidden gauges that match this `regexp`")
	first = flag.Uint64("first", 101, "the `seed` of the first random problem")
	last  = flag.Uint64("last", 120, "the `seed` of the last random problem")
)

func main() {
	name := flag.String("test", "cases", "`cases` with known answers, random for the bands' coverage, seine, or duration")
	flag.Parse()
	test := map[string]func(context.Context, *regexp.Regexp) error{
		"cases": cases, "random": random, "seine": seine, "duration": duration,
	}[*name]
	pattern, err := regexp.Compile(*only)
	if test == nil || err != nil {
		log.Fatal("give a known test and a regular expression; see -help")
	}
	if err := test(context.Background(), pattern); err != nil {
		log.Fatal(err)
	}
}

// solve returns the classical estimate, and the seconds that it took.
func solve(ctx context.Context, p pinn.SystemProblem, bands bool) (*pinn.Result, float64, error) {
	start, s := time.Now(), pinn.SharpSystem(p)
	s.Bands = bands
	r, err := pinn.SolveClassically(ctx, p, s)
	return r, time.Since(start).Seconds(), err
}

func cases(ctx context.Context, pattern *regexp.Regexp) error {
	for _, c := range gauged.All() {
		if !pattern.MatchString(c.Name) {
			continue
		}
		file, err := c.Load(ctx)
		if err != nil {
			return err
		}
		r, seconds, err := solve(ctx, *file.System, false)
		if err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
		fmt.Printf("%s: %.0f s, passed %t, conclusive %t\n", c.Name, seconds, r.Verdict.Passed(),
			r.Classical.Conclusive)
		for _, s := range c.Check(file, r) {
			fmt.Printf("\t%s: %.2g of at most %.2g, met %t\n", s.What, s.Error, s.Bound, s.Met())
		}
	}
	return nil
}
