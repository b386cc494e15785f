//go:build long

package main

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestPublicTablesMatchTheAnswers(t *testing.T) {
	data := os.Getenv("STACKPINN_DATA")
	if data == "" {
		t.Skip("STACKPINN_DATA is not set")
	}
	for name, tolerance := range map[string]float64{"allen-cahn": 1e-7, "kdv": 1e-8, "ks": 1e-8} {
		b := benchmarks[name]()
		table, err := readPoints(filepath.Join(data, "equations", name+".csv"), b.Domain)
		if err != nil {
			t.Fatal(err)
		}
		points, truths := b.answer()
		if len(points) != len(table.points) {
			t.Fatalf("%s has %d points, not %d", name, len(points), len(table.points))
		}
		worst := 0.0
		for i, p := range table.points {
			want, _ := strconv.ParseFloat(table.rows[i+1][2], 64)
			worst = max(worst, math.Abs(truths[0][i]-want), math.Abs(points[i].T-p.T), math.Abs(points[i].X-p.X))
		}
		if t.Logf("%s: %.2g", name, worst); !(worst < tolerance) {
			t.Errorf("%s is %.2g from its table", name, worst)
		}
	}
}
