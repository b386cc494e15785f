package output

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is share Index of Count, counted from 1, of a run's independent tasks.
// The zero Shard is the whole run. A *Shard is a flag value written I/N.
type Shard struct{ Index, Count int }

// IsSet reports whether s is a share, and so leaves assembling the results to a later call.
func (s Shard) IsSet() bool { return s.Count > 0 }

// Owns reports whether the task of that number, counted from 0, is in s.
func (s Shard) Owns(task int) bool { return !s.IsSet() || task%s.Count == s.Index-1 }

// Set parses I/N.
func (s *Shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return errors.New("write I/N with I from 1 to N, such as 2/8")
	}
	*s = Shard{index, count}
	return nil
}

func (s Shard) String() string {
	if !s.IsSet() {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the value in a command's help.
func (Shard) Type() string { return "I/N" }
