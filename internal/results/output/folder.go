// Package output keeps a command's results in a folder.
//
// Every file appears whole or not at all. The folder's run.json says which run
// owns it and which files that run wrote. No other run continues them by
// accident, and no other file is ever replaced or removed.
//
// Only programs use this package, and its errors name their flags: --out, --force
// and, if [Options] says that there is one, --resume.
package output

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// SummaryFile is written last, and so marks a finished run.
const SummaryFile = "summary.json"

var errStranger = errors.New("is not recorded as a result of stackpinn, so it is never replaced; move it away")

// A Folder is open for one run. Its methods take slash-separated names that
// match the run's Files, and are safe for concurrent use.
type Folder struct {
	ctx  context.Context
	dir  string
	run  Run
	opts Options

	mu    sync.Mutex
	own   record
	claim []byte // run.json as this run last left it; any change is another run's
}

// Path returns the path of a file in the folder.
func (f *Folder) Path(name string) string {
	return filepath.Join(f.dir, filepath.FromSlash(name))
}

// Interrupted returns the error of the run's context. Write ignores it, so that a
// checkpoint can still be saved; the writers of tables and summaries stop.
func (f *Folder) Interrupted() error { return f.ctx.Err() }

// Read returns a file's contents, or nil if it has not been written.
func (f *Folder) Read(name string) ([]byte, error) {
	f.mu.Lock()
	err := f.checkOwn(name)
	f.mu.Unlock()
	if err != nil {
		return nil, f.advise(err)
	}
	data, err := os.ReadFile(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Has reports whether the run has written a file, in this call or an earlier one.
func (f *Folder) Has(name string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Contains(f.own.Files, name) && f.isPlain(name)
}

// Files returns the names of all that the run has written, in this call or an earlier one.
func (f *Folder) Files() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.own.Files)
}

// Finished reports whether the folder holds all the results of its run.
func (f *Folder) Finished() bool { return f.Has(SummaryFile) }

// Write creates a file, or replaces one of the run's own, with what write
// produces. If anything fails, the file keeps its earlier contents. A finished
// folder first loses its summary, since its results may no longer agree.
func (f *Folder) Write(name string, write func(io.Writer) error) error {
	if !slices.ContainsFunc(f.run.Files, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}) {
		panic("output: " + name + " is not among the run's files")
	}
	err := f.reserve(name)
	if err == nil {
		err = writeAtomic(f.Path(name), func(w io.Writer) error {
			if err := write(w); err != nil || name == SummaryFile || !f.Finished() {
				return err
			}
			return f.Remove(SummaryFile)
		})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.claimed() || errors.Is(err, fs.ErrNotExist) { // a run that opens the folder clears away partial files
		return f.takenOver()
	}
	return f.advise(err)
}

func (f *Folder) advise(err error) error {
	if f.opts.Resumable && (errors.Is(err, errDisk) || errors.Is(err, errStranger)) {
		return fmt.Errorf("%w, then continue with --resume", err)
	}
	return err
}

// WriteBytes is Write for data that is at hand.
func (f *Folder) WriteBytes(name string, data []byte) error {
	return f.Write(name, contents(data))
}

// Remove deletes a file, if it is the run's own.
func (f *Folder) Remove(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.claimed() {
		return f.takenOver()
	}
	if !slices.Contains(f.own.Files, name) || !f.isPlain(name) || f.linkAbove(name) != "" {
		return nil
	}
	if err := os.Remove(f.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f.own.Files = slices.DeleteFunc(f.own.Files, func(own string) bool { return own == name })
	return f.saveRecord()
}

// reserve records a name as the run's own before the file is written, so that a
// crash leaves no result that looks like a stranger's.
func (f *Folder) reserve(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.claimed() {
		return f.takenOver()
	}
	if err := f.checkOwn(name); err != nil || slices.Contains(f.own.Files, name) {
		return err
	}
	if name == SummaryFile { // a finished run claims only the files that it leaves
		f.own.Files = slices.DeleteFunc(f.own.Files, func(own string) bool { return !f.isPlain(own) })
	}
	f.own.Files = append(f.own.Files, name)
	if err := f.saveRecord(); err != nil {
		f.own.Files = f.own.Files[:len(f.own.Files)-1]
		return fmt.Errorf("cannot write %s: %w", f.Path(name), err)
	}
	return nil
}

// checkOwn refuses a name that is taken by anything but a file of this run or its shards.
func (f *Folder) checkOwn(name string) error {
	if _, err := os.Lstat(f.Path(name)); err != nil || slices.Contains(f.own.Files, name) && f.isPlain(name) {
		return nil
	}
	if byShards, _ := f.written(record{}); slices.Contains(byShards, name) {
		return nil
	}
	if !f.claimed() {
		return f.takenOver()
	}
	return fmt.Errorf("%s %w", f.Path(name), errStranger)
}

func (f *Folder) saveRecord() error {
	if f.opts.Shard.IsSet() {
		return writeAtomic(f.Path(shardRecordName(f.opts.Shard)), contents(f.own.encode()))
	}
	return f.writeClaim()
}

func (f *Folder) writeClaim() error {
	earlier := f.claim
	f.claim = f.own.encode()
	err := writeAtomic(f.Path(recordName), contents(f.claim))
	if err == nil || f.claimed() { // on Windows, one of two shards that rename at once may fail
		return nil
	}
	f.claim = earlier
	if errors.Is(err, fs.ErrNotExist) {
		return f.takenOver()
	}
	return err
}

func (f *Folder) claimed() bool {
	data, err := os.ReadFile(f.Path(recordName))
	return err == nil && bytes.Equal(data, f.claim)
}

func (f *Folder) takenOver() error {
	return fmt.Errorf("%s was removed or taken over by another run; give each run its own --out", f.dir)
}

func contents(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
