package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/stackpinn/stackpinn/bench/internal/suite"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/problemfile"
)

// A task is a problem file, and the truth that scores its models.
type task struct {
	path   string
	points []field.Point
	truth  []float64
}

// runs holds the time and the relative L2 error of each of some runs.
type runs struct{ seconds, errors []float64 }

func (r *runs) add(who string, seconds, relativeL2 float64) {
	r.seconds, r.errors = append(r.seconds, seconds), append(r.errors, relativeL2)
	log.Printf("%s: %.3g after %.1f s", who, relativeL2, seconds)
}

func (t task) score(m *pinn.Model) float64 {
	estimate := make([]float64, len(t.points))
	m.Predict(estimate, t.points)
	return field.RelativeL2(estimate, t.truth)
}

// train adds a call of pinn.Train to r. Like the script's, its time has no files or pictures in it.
func (t task) train(
	ctx context.Context,
	r *runs,
	preset func(pinn.Problem) pinn.Settings,
	seed int,
) (*pinn.Model, error) {
	file, err := problemfile.Load(ctx, t.path)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	settings := preset(file.Problem)
	settings.Seed = uint64(seed)
	result, err := pinn.Train(ctx, file.Problem, settings, pinn.Hooks{})
	if err != nil {
		return nil, err
	}
	r.add("training "+filepath.Base(t.path), time.Since(began).Seconds(), t.score(result.Model))
	return result.Model, nil
}

// solve adds a whole run of a binary's solve command to r.
func (b *bench) solve(ctx context.Context, r *runs, binary string, t task, seed int) error {
	out, err := os.MkdirTemp(b.scratch, "results")
	if err != nil {
		return err
	}
	began := time.Now()
	if _, err := suite.Output(ctx, "", binary, "solve", t.path, "--seed", fmt.Sprint(seed), "--out", out); err != nil {
		return err
	}
	seconds := time.Since(began).Seconds()
	data, err := os.ReadFile(filepath.Join(out, "model.json"))
	if err != nil {
		return err
	}
	model, err := pinn.Load(bytes.NewReader(data))
	if err != nil {
		return err
	}
	r.add(binary+" solve "+filepath.Base(t.path), seconds, t.score(model))
	return nil
}

// pose writes a problem that has a law, a domain and readings, and returns its path.
func (b *bench) pose(name, lawKeys string, d law.Domain, readings []law.Reading) (string, error) {
	table := []byte("t,x,u\n")
	for _, r := range readings {
		table = fmt.Appendf(table, "%v,%v,%v\n", r.T, r.X, r.U)
	}
	path := filepath.Join(b.scratch, name)
	if err := os.WriteFile(path+".csv", table, 0o644); err != nil {
		return "", err
	}
	text := fmt.Appendf(
		nil,
		"[law]\n%s\n[domain]\nt = [%v, %v]\nx = [%v, %v]\n[readings]\nfile = %q\n",
		lawKeys,
		d.T.Min,
		d.T.Max,
		d.X.Min,
		d.X.Max,
		name+".csv",
	)
	return path + ".toml", os.WriteFile(path+".toml", text, 0o644)
}
