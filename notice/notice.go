// Package notice holds the warnings and notes that come with a result. Each has
// a text for people, which may be reworded, and a [Kind] for programs, which
// stays the same from release to release.
package notice

import (
	"fmt"
	"slices"
)

// A Kind names the cause of a notice. The constants of this package list them all.
type Kind string

// A Level says how much a notice matters.
type Level string

const (
	Warning Level = "warning" // the input or the result may be wrong
	Note    Level = "note"    // something was assumed, skipped or left open
)

// A Notice is one warning or note.
type Notice struct {
	Level Level  `json:"level"`
	Kind  Kind   `json:"kind"`
	Text  string `json:"text"`
	// Cause, unless nil, is the text as an error, which the command words with its flags.
	Cause error `json:"-"`
}

// A List holds notices in the order in which they arose.
type List []Notice

// Warnf adds a warning.
func (l *List) Warnf(kind Kind, format string, args ...any) {
	*l = append(*l, Notice{Level: Warning, Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// Notef adds a note.
func (l *List) Notef(kind Kind, format string, args ...any) {
	*l = append(*l, Notice{Level: Note, Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// Has reports whether any notice is of the given kind.
func (l List) Has(kind Kind) bool {
	return slices.ContainsFunc(l, func(n Notice) bool { return n.Kind == kind })
}

// Texts returns the texts of one level's notices.
func (l List) Texts(level Level) []string {
	var texts []string
	for _, n := range l {
		if n.Level == level {
			texts = append(texts, n.Text)
		}
	}
	return texts
}
