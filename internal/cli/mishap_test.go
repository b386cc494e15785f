//go:build unix

package cli

import (
	"os"
	"regexp"
	"syscall"
)

func init() { programs["mishap"] = mishap }

// mishap is stackpinn with bad luck:
//
//	mishap interrupt|kill|full-disk PATTERN ARGUMENT...
//
// It strikes when a message first matches the pattern. The process does it to
// itself, so a test does not depend on who wins a race.
func mishap() {
	kind, pattern := os.Args[1], regexp.MustCompile(os.Args[2])
	root := newRootCommand()
	root.SetArgs(os.Args[3:])
	root.SetErr(writerFunc(func(message []byte) (int, error) {
		n, err := os.Stderr.Write(message)
		if !pattern.Match(message) {
			return n, err
		}
		switch kind {
		case "interrupt":
			if root.Context().Err() == nil {
				err = syscall.Kill(os.Getpid(), syscall.SIGINT)
				<-root.Context().Done()
			}
		case "kill":
			err = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		case "full-disk": // from now on, a write fails part of the way through a file
			err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100})
		default:
			panic("unknown mishap " + kind)
		}
		return n, err
	}))
	os.Exit(execute(root))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
