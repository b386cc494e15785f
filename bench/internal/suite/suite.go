// Package suite builds the benchmarks of a checkout, runs them and reads their results.
package suite

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"
)

// Output runs a program in dir and returns what it printed. The error of one
// that fails includes all that it said.
func Output(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var messages bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &messages
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w%s", filepath.Base(program), strings.Join(args, " "), err,
			strings.TrimRight("\n"+string(out)+messages.String(), "\n"))
	}
	return out, nil
}

// Root returns the top folder of the module that holds the current one.
func Root(ctx context.Context) (string, error) {
	out, err := Output(ctx, "", "go", "list", "-m", "-f", "{{.Dir}}")
	return strings.TrimSpace(string(out)), err
}

// Binary is the path of a compiled package bench.
type Binary string

// Build compiles the benchmarks of the checkout at root into dir.
func Build(ctx context.Context, root, dir, name string) (Binary, error) {
	path := filepath.Join(dir, name+".exe") // Windows needs the suffix, and no other system minds it
	_, err := Output(ctx, root, "go", "test", "-c", "-trimpath", "-o", path, "./bench")
	return Binary(path), err
}

// Run runs the benchmarks that match pattern, each for about the given time.
func (b Binary) Run(ctx context.Context, pattern string, threads int, each time.Duration) ([]byte, error) {
	return Output(
		ctx,
		"",
		string(b),
		"-test.run=^$",
		"-test.bench="+pattern,
		fmt.Sprint("-test.cpu=", threads),
		"-test.benchtime="+each.String(),
	)
}

// Values returns, by benchmark, the measurements in a unit such as "sec/op".
func Values(output []byte, unit string) (map[string][]float64, error) {
	values := map[string][]float64{}
	reader := benchfmt.NewReader(bytes.NewReader(output), "benchmark output")
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return nil, record
		case *benchfmt.Result:
			if value, ok := record.Value(unit); ok {
				values[record.Name.String()] = append(values[record.Name.String()], value)
			}
		}
	}
	return values, reader.Err()
}
