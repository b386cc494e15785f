// Command speedup measures how soon package pinn reaches each accuracy on viscous Burgers, in
// turns with the NumPy script bench/peers/gauss_newton.py. Round n uses seed n. It prints
// medians, and never judges a time.
//
//	STACKPINN_DATA=DIR go run ./bench/speedup -python DIR/bin/python
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"text/tabwriter"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/bench/internal/suite"
)

var (
	only   = flag.String("only", "burgers,precise,inverse,noisy", "the measurements to take")
	rounds = flag.Int("rounds", 3, "runs of each measurement")
	python = flag.String("python", "python3", "an interpreter that has numpy and scipy; empty leaves out the script")
	plot   = flag.String("plot", "", "write error against time on viscous Burgers to this PNG file")
)

// bench holds what the measurements share.
type bench struct {
	root, scratch string
	table         *tabwriter.Writer
}

var measurements = map[string]func(*bench, context.Context) error{
	"burgers": (*bench).burgers,
	"precise": (*bench).precise,
	"inverse": func(b *bench, ctx context.Context) error { return b.inverse(ctx, 0) },
	"noisy":   func(b *bench, ctx context.Context) error { return b.inverse(ctx, 0.01) },
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() > 0 || *rounds < 1 {
		log.Fatal("speedup: takes only flags, and at least one round; see -help")
	}
	if err := run(); err != nil {
		log.Fatal("speedup: ", err)
	}
}

func run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var chosen []func(*bench, context.Context) error
	for name := range strings.FieldsFuncSeq(*only, func(r rune) bool { return r == ',' }) {
		if measurements[name] == nil {
			return fmt.Errorf("there is no measurement %q; choose from %s", name, flag.Lookup("only").DefValue)
		}
		chosen = append(chosen, measurements[name])
	}
	if *plot != "" {
		chosen = append(chosen, (*bench).plot)
	}
	b := &bench{table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	if b.root, err = suite.Root(ctx); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "stackpinn-speedup"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	fmt.Fprintln(b.table, "measure\tmedian\trange")
	defer b.table.Flush()
	for _, measure := range chosen {
		if err := measure(b, ctx); err != nil {
			return err
		}
	}
	return nil
}

// row prints the median and the range of some values, if there are any.
func (b *bench) row(name, format string, values []float64) {
	if len(values) > 0 {
		q := stats.Quantiles(values, 0.5, 0, 1)
		fmt.Fprintf(b.table, "%s\t"+format+"\t"+format+" to "+format+"\n", name, q[0], q[1], q[2])
	}
}

// ratio prints the quotient of two medians, if both were measured.
func (b *bench) ratio(name string, over, under []float64) {
	if len(over) > 0 && len(under) > 0 {
		fmt.Fprintf(b.table, "%s\t%.2f\t\n", name, stats.Median(over)/stats.Median(under))
	}
}
