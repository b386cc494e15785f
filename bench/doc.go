// Package bench holds the benchmarks of the hot path.
package bench
