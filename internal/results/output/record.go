package output

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	recordName = "run.json"

	// recordVersion rises whenever a command's fingerprints are made another way.
	// Only those of one version can be compared.
	recordVersion = 3
	// listingVersion is the first whose Files are names. Before it they were patterns.
	listingVersion = 2

	// Shards take no locks, so each lists its files in a record of its own,
	// which the next call without a shard merges into run.json.
	shardRecords = "run.shard-*.json"
)

// A record says which run owns a folder, and which files it has written there.
type record struct {
	Version     int      `json:"version"` // absent in format 1
	Command     string   `json:"command"`
	Fingerprint string   `json:"fingerprint"`
	Files       []string `json:"files"`
}

func shardRecordName(s Shard) string {
	return strings.Replace(shardRecords, "*", fmt.Sprintf("%d-of-%d", s.Index, s.Count), 1)
}

func (r record) encode() []byte {
	r.Files = append([]string{}, slices.Compact(slices.Sorted(slices.Values(r.Files)))...)
	data, _ := json.MarshalIndent(r, "", "  ") // strings cannot fail
	return append(data, '\n')
}

func (r record) sameRun(other record) bool {
	return r.Command == other.Command && r.Fingerprint == other.Fingerprint
}

// Fingerprint returns a hash of texts, numbers and lists of them, for [Run].
func Fingerprint(values ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", values)))
}

// readRecord returns a record and its text, or zero values if there is none.
func (f *Folder) readRecord(name string) (r record, data []byte, err error) {
	data, err = os.ReadFile(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil, nil
	} else if err != nil {
		return r, nil, fmt.Errorf("cannot read %s: %w; choose another --out", f.Path(name), cause(err))
	}
	err = json.Unmarshal(data, &r)
	switch {
	case r.Version > recordVersion && r.Command != "":
		return r, nil, fmt.Errorf("%s has the newer format %d, and this stackpinn reads up to %d; "+
			"upgrade stackpinn, or choose another --out", f.Path(name), r.Version, recordVersion)
	case err != nil || r.Command == "" || r.Fingerprint == "" ||
		slices.ContainsFunc(r.Files, func(name string) bool { return !confined(name) }):
		return r, nil, fmt.Errorf("%s is damaged or not from stackpinn, so the files there may be anyone's; "+
			"remove them yourself, or choose another --out", f.Path(name))
	}
	return r, data, nil
}

// confined reports whether pattern stays inside the folder and starts with a literal name.
func confined(pattern string) bool {
	first, _, _ := strings.Cut(pattern, "/")
	return fs.ValidPath(pattern) && filepath.IsLocal(pattern) && !strings.ContainsAny(first, `*?[\`)
}

// written returns the files in the folder that the owner or its shards wrote,
// and the shards' records. What is no longer a plain file is not among them.
func (f *Folder) written(owner record) (files, records []string) {
	files = slices.Clone(owner.Files)
	if owner.Version < listingVersion && len(files) > 0 {
		files = f.writtenInFormat1(owner)
	}
	for _, name := range f.find(shardRecords) {
		if shard, _, err := f.readRecord(name); err == nil && (shard.sameRun(owner) || shard.sameRun(f.own)) {
			files, records = append(files, shard.Files...), append(records, name)
		}
	}
	return slices.DeleteFunc(files, func(name string) bool { return !f.isPlain(name) }), records
}

func (f *Folder) isPlain(name string) bool {
	info, err := os.Lstat(f.Path(name))
	return err == nil && info.Mode().IsRegular()
}

// find returns the names in the folder that match any of the patterns.
func (f *Folder) find(patterns ...string) []string {
	var names []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(f.dir), pattern) // a malformed pattern matches nothing
		names = append(names, matches...)
	}
	return names
}
