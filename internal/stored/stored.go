// Package stored wraps every model and checkpoint in one versioned, checksummed
// JSON envelope. docs/model-format.md describes it.
package stored

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	prefix  = "stackpinn-"
	maxSize = 2 << 30
)

type envelope struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	SHA256  string          `json:"sha256"`
	Content json.RawMessage `json:"content"`
}

// A Kind is one kind of file, with its own series of versions. Whatever changes
// how a file must be evaluated takes a new version, which older releases refuse.
type Kind struct {
	Name   string
	Newest int // the highest version that this release reads
}

// Write stores v, which must marshal to JSON. The version should be the lowest
// that can hold v, so that as many releases as possible can read it.
func (k Kind) Write(w io.Writer, version int, v any) error {
	kind := k.Name
	content, err := json.Marshal(v)
	if err != nil {
		return fmt.Errorf("storing the %s: %w", kind, err)
	}
	// An encoder would scan and copy the content again, and a checkpoint can be large.
	head := fmt.Sprintf(`{"format":%q,"version":%d,"sha256":%q,"content":`, prefix+kind, version, digest(content))
	for _, part := range [][]byte{[]byte(head), append(content, "}\n"...)} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// Read loads into v what Write stored. A file that is cut off, altered, newer or
// of another kind is an error, and so is a key that v lacks. White space may differ.
func (k Kind) Read(r io.Reader, v any) error {
	kind := k.Name
	data, err := io.ReadAll(io.LimitReader(r, maxSize))
	if err != nil {
		return err
	}
	var e envelope
	if err := json.Unmarshal(data, &e); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset >= int64(len(data)) {
			return fmt.Errorf("the %s is cut off after %d bytes; restore it from a copy or train again",
				kind, len(data))
		}
		return fmt.Errorf("damaged, or not a stackpinn %s (%v); restore it from a copy or train again", kind, err)
	}
	switch {
	case e.Format != prefix+kind:
		return fmt.Errorf("not a stackpinn %s: its format is %q, not %q", kind, e.Format, prefix+kind)
	case e.Version > k.Newest:
		return fmt.Errorf("the %s has the newer format %d, and this stackpinn reads up to %d; upgrade stackpinn",
			kind, e.Version, k.Newest)
	}
	var content bytes.Buffer
	if json.Compact(&content, e.Content) != nil || e.Version < 1 || digest(content.Bytes()) != e.SHA256 {
		return fmt.Errorf("the %s was altered: it does not match its checksum; restore it from a copy or train again",
			kind)
	}
	decoder := json.NewDecoder(&content)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return fmt.Errorf("the %s is malformed, or from a newer stackpinn: %w", kind, err)
	}
	return nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
