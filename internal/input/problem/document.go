package problem

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// The limits on a problem file. Long series belong in tables.
const (
	maxBytes = 1 << 20
	maxKeys  = 5000 // since the decoder compares each with all the earlier ones
)

// A document is a problem file as it is being read. It keeps its first error,
// so that a run of look-ups needs one check at its end.
type document struct {
	ctx        context.Context // ends the reading of tables
	path       string
	tables     table.Options
	tablePaths []string
	root       *section
	lines      map[keyPlace]int

	notices notice.List
	err     error
}

func readText(path string) ([]byte, error) {
	var text []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		decoded := transform.NewReader(file, encoding.BOMOverride(encoding.UTF8.NewDecoder()))
		text, err = io.ReadAll(io.LimitReader(decoded, maxBytes+1))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w; give the path of a problem file", path, err)
	case len(text) > maxBytes:
		return nil, fmt.Errorf(`%s: past the limit of %d bytes for a problem file; `+
			`keep long series in tables, named by file = "..."`, path, maxBytes)
	}
	return text, nil
}

func decode(path string, text []byte) (*document, error) {
	if countKeys(text) > maxKeys {
		return nil, fmt.Errorf(`%s: past the limit of %d keys; keep long series in tables, named by file = "..."`,
			path, maxKeys)
	}
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		return nil, syntaxError(path, text, err)
	}
	doc := &document{path: path, lines: keyLines(text)}
	doc.root = &section{doc: doc, values: values}
	return doc, nil
}

// countKeys counts those before any fault of syntax.
func countKeys(text []byte) (count int) {
	var visit func(*unstable.Node)
	visit = func(node *unstable.Node) {
		if node.Kind == unstable.Key {
			count++
		}
		for children := node.Children(); children.Next(); {
			visit(children.Node())
		}
	}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		visit(parser.Expression())
	}
	return count
}

func syntaxError(path string, text []byte, err error) error {
	place, source := path, ""
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := decodeErr.Position()
		place = fmt.Sprintf("%s: line %d, column %d", path, line, column)
		source = strings.Split(string(text), "\n")[line-1]
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if strings.ContainsFunc(cause, unicode.IsControl) {
		cause = strconv.Quote(cause)
	}
	return fmt.Errorf("%s: %s", place, explain(cause, source))
}

// explain adds a remedy to the parser's message about a line.
func explain(cause, line string) string {
	code, _, _ := strings.Cut(line, "#")
	foreign := strings.IndexFunc(code, func(c rune) bool { return c > unicode.MaxASCII })
	switch {
	case strings.Contains(cause, "already"):
		return cause + "; keep only one"
	case strings.Contains(code, `\`):
		return cause + `; write paths with / and not \`
	case foreign >= 0: // The parser would show only its first byte.
		return fmt.Sprintf(`TOML takes %.1q only inside quotes; `+
			`use straight quotes, a plain - and plain spaces, and spell λ as lambda`, code[foreign:])
	}
	return cause + `; a problem file is TOML: [section] headers, ` +
		`then lines like name = "text" or x = [0.5, 2], with decimal points`
}

// A keyPlace is a key and its section as written, where "" is the top level. Item counts the sections of an array.
type keyPlace struct {
	section, key string
	item         int
}

// keyLines finds where the sections and keys of a valid document first appear,
// which the decoder does not tell.
func keyLines(text []byte) map[keyPlace]int {
	var (
		lines        = map[keyPlace]int{}
		arrays       = map[string]int{} // the sections of each so far
		header       []string
		line, offset = 1, uint32(0)
		parser       unstable.Parser
	)
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		if expression.Kind != unstable.KeyValue {
			header = nil
		}
		path := slices.Clone(header[:min(len(header), 3)])
		for parts := expression.Key(); parts.Next(); {
			part := parts.Node()
			line += bytes.Count(text[offset:part.Raw.Offset], []byte{'\n'})
			offset, path = part.Raw.Offset, append(path, string(part.Data))
		}
		if expression.Kind != unstable.KeyValue {
			header = path
		}
		if expression.Kind == unstable.ArrayTable && len(path) == 1 {
			arrays[path[0]]++
		}
		for i, key := range path[:min(len(path), 3)] {
			outer, whole, item := strings.Join(path[:i], "."), strings.Join(path[:i+1], "."), max(arrays[path[0]]-1, 0)
			for _, at := range []keyPlace{{outer, key, item}, {"", whole, item}} {
				lines[at] = cmp.Or(lines[at], line)
			}
		}
	}
	return lines
}

// section returns the named section, which is empty if the file has none.
func (d *document) section(name string) *section {
	value, written := d.root.find(name)
	values, ok := value.(map[string]any)
	if value != nil && !ok {
		d.root.fail(name, "this must be a section; put [%s] on a line of its own, above its keys", name)
	}
	return &section{doc: d, name: written, values: values}
}

// sections returns the named section, if it is there, or each of an array of them.
func (d *document) sections(name string) []*section {
	value, written := d.root.find(name)
	items, several := value.([]any)
	if value != nil && !several {
		return []*section{d.section(name)}
	}
	var all []*section
	for i, item := range items {
		values, _ := item.(map[string]any)
		all = append(all, &section{doc: d, name: written, item: i, values: values})
	}
	return all
}
