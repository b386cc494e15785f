package formula

import (
	"regexp"
	"slices"
	"strings"
)

// The parser is that of a general language. These functions hide from it the
// arithmetic that it would take for something else, and undo that for messages.

const (
	// gap is white space that parts ? from .5, since ?. is one of the parser's operators.
	gap = "\v"
	// mask replaces the first letter of a keyword. The parser allows it in a name, and CheckName does not.
	mask = "$"
)

var (
	word = regexp.MustCompile(`[\pL\d_$]+`)

	// Of the parser's keywords, those that formulas use are names only if a parameter has them.
	usedKeywords   = []string{"and", "or", "if", "else"}
	unusedKeywords = []string{"in", "not", "let", "nil", "true", "false", "matches", "contains", "startsWith", "endsWith"}
)

// forParser returns the source as the parser must see it.
func forParser(source string, params []string) string {
	source = strings.ReplaceAll(typeset.Replace(source), "?.", "?"+gap+".")
	return word.ReplaceAllStringFunc(source, func(name string) string {
		if slices.Contains(unusedKeywords, name) || slices.Contains(usedKeywords, name) && slices.Contains(params, name) {
			return mask + name[1:]
		}
		return name
	})
}

// unmask restores the keywords in a name or a message.
func unmask(text string) string {
	return word.ReplaceAllStringFunc(text, func(name string) string {
		for _, keyword := range slices.Concat(usedKeywords, unusedKeywords) {
			if name == mask+keyword[1:] {
				return keyword
			}
		}
		return name
	})
}

// character returns the place in the source, from 1, of an offset in what the parser saw.
func character(parsed string, offset int) int {
	before := []rune(parsed)
	return 1 + offset - strings.Count(string(before[:min(offset, len(before))]), "?"+gap)
}
