// Command compare times the benchmarks of the working tree and of a git revision
// in turns, prints benchstat's table, and exits with status 1 if one has become
// significantly slower.
//
//	go run ./bench/compare [flags] REVISION
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/stackpinn/stackpinn/bench/internal/suite"
)

var (
	pattern = flag.String(
		"bench",
		"^Benchmark(TrainStep|Optimizer|Predict|Godunov)$",
		"the benchmarks to run, as for go test",
	)
	rounds    = flag.Int("rounds", 10, "runs of each side")
	each      = flag.Duration("benchtime", 300*time.Millisecond, "time of one benchmark in one round")
	tolerance = flag.Float64("tolerance", 5, "the slowdown to allow, in `percent`")
)

func main() {
	log.SetFlags(0)
	flag.Usage = func() {
		log.Print("usage: go run ./bench/compare [flags] REVISION")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	if *rounds < fewestRounds {
		log.Fatalf("compare: -rounds %d can show no significant change; use at least %d", *rounds, fewestRounds)
	}
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal("compare: ", err)
	}
}

func run(revision string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	root, err := suite.Root(ctx)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "stackpinn-compare")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	exported := filepath.Join(scratch, "revision")
	if err := export(ctx, root, revision, exported); err != nil {
		return err
	}
	names := [2]string{"old", "new"}
	var binaries [2]suite.Binary
	for side, tree := range []string{exported, root} {
		if binaries[side], err = suite.Build(ctx, tree, scratch, names[side]); err != nil {
			return fmt.Errorf("building the %s benchmarks: %w", names[side], err)
		}
	}
	outputs, err := takeTurns(ctx, binaries)
	if err != nil {
		return err
	}
	slower, err := slowdowns(outputs[0], outputs[1], *tolerance/100)
	if err != nil {
		return err
	}

	args := []string{"tool", "benchstat", fmt.Sprint("-alpha=", alpha)}
	for side, name := range names {
		path := filepath.Join(scratch, name+".txt")
		if err := os.WriteFile(path, outputs[side], 0o644); err != nil {
			return err
		}
		args = append(args, name+"="+path)
	}
	table, err := suite.Output(ctx, root, "go", args...)
	if err != nil {
		return err
	}
	fmt.Printf("%s", table)
	if len(slower) > 0 {
		return fmt.Errorf("slower than %s: %s", revision, strings.Join(slower, ", "))
	}
	return nil
}

// export copies a revision's files to dir, and leaves the repository as it is.
func export(ctx context.Context, root, revision, dir string) error {
	archive, err := suite.Output(ctx, root, "git", "archive", "--format=zip", "--", revision)
	if err != nil {
		return err
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}

// takeTurns swaps who goes first in each round, so that a drift in the
// machine's speed falls on both sides alike.
func takeTurns(ctx context.Context, binaries [2]suite.Binary) (outputs [2][]byte, err error) {
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		for _, side := range []int{round % 2, 1 - round%2} {
			out, err := binaries[side].Run(ctx, *pattern, runtime.GOMAXPROCS(0), *each)
			if err != nil {
				return outputs, err
			}
			outputs[side] = append(outputs[side], out...)
		}
	}
	return outputs, nil
}
