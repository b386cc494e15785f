// Package advice holds the errors that name a setting which would settle them.
// One setting is a flag to the command, a field to a Go program and a key to a
// problem file, so whoever shows such an error chooses its [Wording].
package advice

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Wording is a way to name settings.
type Wording int

const (
	Flags  Wording = iota // --date-order; pass --date-order dmy
	Fields                // Format.DateOrder; set Format.DateOrder to dmy
	Keys                  // date_order; set date_order = "dmy"
)

// A Message is an error that names settings. Unless it is reworded, it names flags.
type Message struct {
	Format string
	Args   []any
}

// Errorf is [fmt.Errorf] for a format in which {date-order} names a setting, and
// {date-order=dmy} tells the user to give it a value. An error among the arguments
// is worded along with it. The other arguments, such as a user's text, stay as they are.
func Errorf(format string, args ...any) error {
	if false {
		_ = fmt.Errorf(format, args...) // so that go vet checks the calls
	}
	return &Message{format, args}
}

// Name returns the name of a setting, as an argument for [Errorf].
func Name(setting string) error { return &Message{Format: "{" + setting + "}"} }

// Set returns the advice to give a setting a value, as an argument for [Errorf].
func Set(setting, value string) error { return &Message{"{" + setting + "=%s}", []any{value}} }

func (m *Message) Error() string { return Flags.message(m) }

// Unwrap returns the errors among the arguments.
func (m *Message) Unwrap() (wrapped []error) {
	for _, arg := range m.Args {
		if err, ok := arg.(error); ok {
			wrapped = append(wrapped, err)
		}
	}
	return wrapped
}

// Word returns err, which may be nil, with its settings named in w.
func (w Wording) Word(err error) error {
	if err == nil {
		return nil
	}
	if earlier, ok := err.(worded); ok {
		err = earlier.error
	}
	return worded{err, w}
}

type worded struct {
	error
	wording Wording
}

func (e worded) Unwrap() error { return e.error }

func (e worded) Error() string {
	text := e.error.Error()
	if m, ok := errors.AsType[*Message](e.error); ok {
		// What fmt.Errorf has put around the message, such as its place, stays.
		if before, after, found := strings.Cut(text, m.Error()); found {
			return before + e.wording.message(m) + after
		}
	}
	return text
}

var placeholder = regexp.MustCompile(`\{[a-z-]+(=[^}]+)?\}`)

func (w Wording) message(m *Message) string {
	args := slices.Clone(m.Args)
	for i, arg := range args {
		if err, ok := arg.(error); ok {
			args[i] = w.Word(err)
		}
	}
	return fmt.Errorf(placeholder.ReplaceAllStringFunc(m.Format, w.setting), args...).Error()
}

func (w Wording) setting(placeholder string) string {
	name, value, set := strings.Cut(strings.Trim(placeholder, "{}"), "=")
	var sentence string
	switch words := strings.Split(name, "-"); w {
	case Flags:
		name, sentence = "--"+name, "pass %s %s"
	case Fields:
		name, sentence = "Format."+goName(words), "set %s to %s"
	case Keys:
		name, sentence = strings.Join(words, "_"), `set %s = "%s"`
	}
	if !set {
		return name
	}
	return fmt.Sprintf(sentence, name, value)
}

func goName(words []string) (name string) {
	for _, word := range words {
		if word == "id" {
			word = "ID"
		}
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}
