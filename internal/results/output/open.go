package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Run says who writes to a folder.
type Run struct {
	Command string

	// Fingerprint changes with anything that changes the results. It does not
	// depend on the shard or the number of threads.
	Fingerprint string

	// Recognise is asked before an earlier release's folder is continued, since
	// that one's fingerprint cannot be compared. It reads the folder, changes nothing,
	// and reports whether the results may be this run's. If it is nil, they are not.
	Recognise func(*Folder) bool

	// Inputs are the paths of the files that the run reads. Empty ones are
	// ignored, and "-" is standard input.
	Inputs []string

	// Files lists all that the run may write, as patterns of path.Match. Only
	// names within a subfolder may have wildcards: "runs/*/model.json".
	Files []string
}

// Options say what to do with a folder that is in use.
type Options struct {
	Force  bool  // remove the results that are there
	Resume bool  // continue them, if they are this run's
	Shard  Shard // if set, share the folder with the run's other shards; implies Resume

	Resumable bool // the command has --resume, so an error may suggest it
}

// Open creates dir if need be and claims it for run. Call it once the input has
// been accepted, since Force removes earlier results at once. A refusal changes nothing.
func Open(ctx context.Context, dir string, run Run, opts Options) (*Folder, error) {
	f, owner, records, err := survey(ctx, dir, run, opts)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, cannotCreate(dir, err)
	}
	if opts.Shard.IsSet() { // a partial file may be another shard's work in progress
		if f.claim == nil {
			return f, f.writeClaim()
		}
		return f, probe(dir)
	}
	if opts.Force {
		if err := f.removeResults(f.own.Files); err != nil {
			return nil, err
		}
		f.own.Files = nil
	}
	if err := f.writeClaim(); err != nil {
		return nil, err
	}
	return f, f.remove(slices.Concat(records, f.partials(owner)))
}

// Check reports why [Open] would refuse, or could not write, and changes nothing.
// It is for a command whose input may still fail after long work.
func Check(ctx context.Context, dir string, run Run, opts Options) error {
	if _, _, _, err := survey(ctx, dir, run, opts); err != nil {
		return err
	}
	return probe(dir)
}

// survey returns the folder with the files that are there, its owner and the names
// of its shards' records, unless the run may not have it.
func survey(ctx context.Context, dir string, run Run, opts Options) (*Folder, record, []string, error) {
	refuse := func(err error) (*Folder, record, []string, error) { return nil, record{}, nil, err }
	for _, pattern := range run.Files {
		if !confined(pattern) {
			panic("output: pattern could match the user's files: " + pattern)
		}
	}
	// After Ctrl-C, --force must remove nothing.
	if err := cmp.Or(ctx.Err(), opts.validate(), checkPath(dir)); err != nil {
		return refuse(err)
	}
	f := &Folder{ctx: ctx, dir: dir, run: run, opts: opts}
	f.own = record{Version: recordVersion, Command: run.Command, Fingerprint: run.Fingerprint}

	// List before reading the records: a run that starts alongside records a file
	// before it writes it, so its files are never taken for a stranger's.
	present := f.find(run.Files...)
	owner, claim, err := f.readRecord(recordName)
	if err != nil {
		return refuse(err)
	}
	written, records := f.written(owner)
	f.own.Files, f.claim = written, claim
	if err := f.checkInputs(slices.Concat(present, written)); err != nil {
		return refuse(err)
	}
	if err := cmp.Or(f.checkOwner(owner), f.checkStrangers(present, written), f.checkLinks()); err != nil {
		return refuse(err)
	}
	return f, owner, records, nil
}

func (o Options) validate() error {
	switch {
	case o.Force && o.Resume:
		return errors.New("--force starts afresh and --resume continues; give one of them")
	case o.Force && o.Shard.IsSet():
		return errors.New("--force would remove the other shards' results; give the shards a new --out")
	}
	return nil
}

// checkPath refuses a path at which there can be no folder.
func checkPath(dir string) error {
	switch info, err := os.Stat(dir); {
	case dir == "":
		return errors.New("--out is empty; name a folder")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return cannotCreate(dir, err)
	case !info.IsDir():
		return cannotCreate(dir, errors.New("a file has that name"))
	}
	return nil
}

func cannotCreate(dir string, err error) error {
	return fmt.Errorf("cannot create the folder %s: %w; choose another --out", dir, cause(err))
}

// probe makes and removes a file in dir or, if that is yet to be created, in the nearest folder above.
func probe(dir string) error {
	for at := dir; ; at = filepath.Dir(at) {
		file, err := os.CreateTemp(at, "stackpinn-probe-")
		if err == nil {
			file.Close()
			return os.Remove(file.Name())
		}
		if _, absent := os.Lstat(at); absent == nil || at == filepath.Dir(at) {
			return fmt.Errorf("cannot write in %s: %w; choose another --out", at, cause(err))
		}
	}
}

// checkInputs refuses a run that reads one of the named files, under whatever path or link.
func (f *Folder) checkInputs(names []string) error {
	for _, input := range f.run.Inputs {
		read, err := os.Stat(input)
		if input == "-" {
			read, err = os.Stdin.Stat()
		}
		if err != nil {
			continue
		}
		for _, name := range names {
			if info, err := os.Stat(f.Path(name)); err == nil && os.SameFile(info, read) {
				return fmt.Errorf("%s is an input of this run, which would replace it as %s; "+
					"choose another --out, or read a copy that is kept elsewhere", input, f.Path(name))
			}
		}
	}
	return nil
}

// checkOwner refuses a folder that the options do not allow this run to take.
func (f *Folder) checkOwner(owner record) error {
	if f.opts.Force || owner.Command == "" {
		return nil
	}
	same := owner.sameRun(f.own)
	earlier := !same && owner.Version < recordVersion && owner.Command == f.run.Command && f.run.Recognise != nil
	if earlier {
		same = f.run.Recognise(f)
	}
	continuing := f.opts.Resume || f.opts.Shard.IsSet()
	switch {
	case same && continuing && earlier:
		// The folder could not prove that the run is this one, so it keeps its owner.
		f.own.Version, f.own.Fingerprint = max(owner.Version, listingVersion), owner.Fingerprint
		return nil
	case same && continuing:
		return nil
	case continuing:
		return f.Changed()
	case len(f.own.Files) == 0:
		return nil
	case same && f.opts.Resumable:
		return fmt.Errorf("%s already holds this run's results; "+
			"continue with --resume, start afresh with --force, or choose another --out", f.dir)
	}
	return fmt.Errorf("%s holds the results of another %s run; replace them with --force, or choose another --out",
		f.dir, owner.Command)
}

// Changed returns the refusal to continue another run's results.
func (f *Folder) Changed() error {
	return fmt.Errorf("cannot continue in %s: the problem or settings have changed since its run began; "+
		"restore them, choose another --out, or start afresh with --force", f.dir)
}

// checkStrangers refuses, before any work is done, a folder where someone else's
// file has the name of a result. It is not yet known which names a wildcard
// takes, nor which pictures are drawn: a run that insists leaves those to Write.
func (f *Folder) checkStrangers(present, written []string) error {
	insists := f.opts.Force || f.opts.Resume || f.opts.Shard.IsSet()
	for _, name := range present {
		certain := slices.Contains(f.run.Files, name) && path.Ext(name) != ".png"
		if (certain || !insists) && !slices.Contains(written, name) {
			return fmt.Errorf("%s %w, or choose another --out", f.Path(name), errStranger)
		}
	}
	return nil
}

// checkLinks refuses to force a folder in which a result lies behind a link.
func (f *Folder) checkLinks() error {
	for _, name := range f.own.Files {
		if link := f.linkAbove(name); link != "" && f.opts.Force {
			return fmt.Errorf("%s is a link, and --force removes nothing through a link; "+
				"remove the link, or choose another --out", f.Path(link))
		}
	}
	return nil
}

func (f *Folder) removeResults(names []string) error {
	// A summary marks the results complete, so it must not outlast any of them.
	if slices.Contains(names, SummaryFile) {
		names = append([]string{SummaryFile}, names...)
	}
	return f.remove(names)
}

// partials returns the unfinished files that a killed run left.
func (f *Folder) partials(owner record) []string {
	var patterns []string
	for _, name := range slices.Concat(f.run.Files, owner.Files, []string{recordName, shardRecords}) {
		patterns = append(patterns, partialName(name, strings.Repeat("[A-Z2-7]", tagLength)))
	}
	return f.find(patterns...)
}

// linkAbove returns a subfolder on the way to name that is a link, or "".
func (f *Folder) linkAbove(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(f.Path(dir)); err == nil && !info.IsDir() {
			return dir
		}
	}
	return ""
}

// remove deletes files that are not behind a link, and the subfolders that this leaves empty.
func (f *Folder) remove(names []string) error {
	for _, name := range names {
		if f.linkAbove(name) != "" {
			continue
		}
		if err := os.Remove(f.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot remove %s: %w; choose another --out", f.Path(name), cause(err))
		}
		for dir := path.Dir(name); dir != "." && os.Remove(f.Path(dir)) == nil; {
			dir = path.Dir(dir)
		}
	}
	return nil
}
