// Accuracy trains the default settings on the problems that they are held to,
// and prints each score beside its bound. It exits with 1 if one is missed.
//
//	go run ./bench/accuracy [-seed N] [-only REGEXP] [-ingredients | -random [-first N] [-last N]] [-shard I/N] [-out DIR]
//
// Each run is saved as it ends, so the same command continues an interrupted
// table, unless the code has changed. The viscous Burgers problem needs the public data in STACKPINN_DATA.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/train"
)

// outcome is what is saved of a task.
type outcome struct {
	Score    float64       `json:"score"`
	Diverged bool          `json:"diverged"` // and so has no score
	Steps    int           `json:"steps"`
	Seconds  float64       `json:"seconds"`
	Warnings []notice.Kind `json:"warnings"`
}

func (o outcome) score() float64 {
	if o.Diverged {
		return math.Inf(1)
	}
	return o.Score
}

func (o outcome) warnings() string { return strings.Trim(fmt.Sprint(o.Warnings), "[]") }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	options := output.Options{Resume: true}
	seed := flag.Uint64("seed", 1, "seed of the training and of the noise")
	only := flag.String("only", "", "run only the tasks whose group/name matches this `regexp`")
	ablate := flag.Bool("ingredients", false, "leave out each ingredient in turn, at about equal time")
	random := flag.Bool("random", false, "solve random problems, and count the right, the wrong and the warned")
	first := flag.Uint64("first", 1001, "the `seed` of the first random problem")
	last := flag.Uint64("last", 1040, "the `seed` of the last random problem")
	out := flag.String("out", "results/accuracy", "keep the finished runs in this `folder`")
	flag.BoolVar(&options.Force, "force", false, "forget the finished runs")
	flag.Var(&options.Shard, "shard", "run share `I/N` of the tasks")
	flag.Parse()
	options.Resume = !options.Force

	data := os.Getenv("STACKPINN_DATA")
	tasks, printResults := targets(data, *seed), printTable
	switch {
	case *ablate && *random:
		return errors.New("-ingredients and -random are separate runs; give one")
	case *ablate:
		tasks = ingredients(data)
	case *random && (*first > *last || *last-*first >= mostRandom):
		return fmt.Errorf("the seeds run from %d to %d; give a rising range of at most %d", *first, *last, mostRandom)
	case *random:
		tasks, printResults = randomTasks(*first, *last), printRandom
	}
	if data == "" && !*random {
		fmt.Fprintln(os.Stderr, "STACKPINN_DATA is not set, so viscous Burgers is left out")
	}
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	tasks = slices.DeleteFunc(tasks, func(t task) bool { return !pattern.MatchString(t.group + "/" + t.name) })
	if len(tasks) == 0 {
		return fmt.Errorf("no task matches %q", *only)
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	folder, err := openFolder(ctx, *out, program, *seed, options)
	if err != nil {
		return err
	}
	outcomes := make([]outcome, len(tasks))
	for i, t := range tasks {
		if !options.Shard.Owns(i) {
			continue
		}
		if outcomes[i], err = t.outcome(ctx, folder, *seed); err != nil {
			return fmt.Errorf("%s/%s: %w", t.group, t.name, err)
		}
		fmt.Fprintf(os.Stderr, "%d/%d %s/%s: %.3g %s\n",
			i+1, len(tasks), t.group, t.name, outcomes[i].score(), outcomes[i].warnings())
	}
	if options.Shard.IsSet() {
		return nil
	}
	return printResults(os.Stdout, tasks, outcomes)
}

// openFolder opens dir for the scores of one program and seed. Go's builds are
// reproducible, so the program's bytes change only with its code or compiler.
func openFolder(ctx context.Context, dir, program string, seed uint64, options output.Options) (*output.Folder, error) {
	code, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	run := output.Run{
		Command:     "accuracy",
		Fingerprint: fmt.Sprintf("%x-%d", sha256.Sum256(code), seed),
		Files:       []string{"runs/*/*.json"},
	}
	folder, err := output.Open(ctx, dir, run, options)
	if err != nil {
		return nil, fmt.Errorf("%w (scores are kept for one seed and one build of the code)", err)
	}
	return folder, nil
}

// outcome runs the task, unless the folder has it already.
func (t task) outcome(ctx context.Context, folder *output.Folder, seed uint64) (o outcome, err error) {
	name := fmt.Sprintf("runs/%s/%s.json", t.group, t.name)
	if saved, err := folder.Read(name); saved != nil || err != nil {
		return o, errors.Join(err, json.Unmarshal(saved, &o))
	}
	problem, score, err := t.prepare(ctx)
	if err != nil {
		return o, err
	}
	settings := pinn.Sharp(problem)
	settings.Seed = seed
	if t.change != nil {
		t.change(&settings)
	}
	start := time.Now()
	result, err := pinn.Train(ctx, problem, settings, pinn.Hooks{})
	if err != nil && !errors.Is(err, train.ErrDiverged) {
		return o, err
	}
	o = outcome{Seconds: time.Since(start).Seconds(), Steps: result.Steps, Diverged: true}
	if err == nil {
		for _, n := range result.Verdict.Notices {
			if n.Level == notice.Warning && !slices.Contains(o.Warnings, n.Kind) {
				o.Warnings = append(o.Warnings, n.Kind)
			}
		}
		if s := score(result); numeric.Finite(s) {
			o.Score, o.Diverged = s, false
		}
	}
	return o, folder.WriteJSON(name, o)
}

// printTable prints a row for each task and for each bounded mean. It is an
// error if a bound is missed.
func printTable(w io.Writer, tasks []task, outcomes []outcome) error {
	table := report.Table{Header: []string{"problem", "measure", "score", "at most", "steps", "seconds", "warnings"}}
	missed := 0
	add := func(name, measure string, score, most float64, rest ...string) {
		bound := ""
		if most > 0 {
			bound = fmt.Sprint(most)
		}
		if most > 0 && !(score <= most) {
			bound += " MISSED"
			missed++
		}
		text := fmt.Sprintf("%.3g", score)
		if !numeric.Finite(score) {
			text = "diverged"
		}
		table.Rows = append(table.Rows, append([]string{name, measure, text, bound}, rest...))
	}
	var scores []float64
	for i, t := range tasks {
		o := outcomes[i]
		add(t.group+"/"+t.name, t.measure, o.score(), t.most, fmt.Sprint(o.Steps), fmt.Sprintf("%.0f",
			o.Seconds), o.warnings())
		if scores = append(scores, o.score()); i+1 < len(tasks) && tasks[i+1].group == t.group {
			continue
		}
		if most, ok := meanBounds[t.group]; ok && len(scores) > 1 {
			add(t.group, "mean", stats.Mean(scores), most, "", "", "")
		}
		scores = nil
	}
	table.WriteText(w)
	if missed > 0 {
		return fmt.Errorf("%d bounds were missed", missed)
	}
	return nil
}
