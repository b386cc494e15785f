package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
)

const (
	exitFailure      = 1
	exitFailedChecks = 3
	exitInterrupted  = 130 // as shells report Ctrl-C
	exitBrokenPipe   = 141 // and SIGPIPE
)

// patience is how long an interrupted command with nothing to save may take to
// return. One that is blocked on a pipe or a terminal never would.
const patience = time.Second

// execute runs a command until it ends or is interrupted, and returns the exit status.
func execute(root *cobra.Command, args []string) int {
	signal.Ignore(syscall.SIGPIPE) // so that a write fails, and the command can finish or tidy up
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, hasFolder := command.WatchFolder(ctx)

	stdout := &lenientWriter{w: root.OutOrStdout(), lenient: hasFolder}
	root.SetOut(stdout)
	root.SetArgs(args)
	var cmd *cobra.Command
	done := make(chan error, 1)
	go func() {
		var err error
		cmd, err = root.ExecuteContextC(ctx)
		if errors.Is(err, command.ErrFailedChecks) {
			err = cmp.Or(ctx.Err(), stdout.loss(), err)
		}
		done <- cmp.Or(err, ctx.Err(), stdout.loss())
	}()

	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		stop() // a second signal ends the process at once
		var timeout <-chan time.Time
		if !hasFolder() {
			timeout = time.After(patience)
		}
		select {
		case err = <-done:
		case <-timeout:
			root.PrintErrln("stackpinn: interrupted")
			return exitInterrupted
		}
	}

	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE):
		return exitBrokenPipe
	case errors.Is(err, command.ErrFailedChecks):
		root.PrintErrln("stackpinn:", err)
		return exitFailedChecks
	case !errors.Is(err, context.Canceled):
		root.PrintErrln("stackpinn:", oneLine(err.Error()))
		return exitFailure
	case cmd.Flags().Lookup("resume") == nil || !hasFolder():
		root.PrintErrln("stackpinn: interrupted")
	case cmd.Flags().Changed("force"):
		root.PrintErrln("stackpinn: interrupted; continue with --resume in place of --force")
	default:
		root.PrintErrln("stackpinn: interrupted; continue with the same command and --resume")
	}
	return exitInterrupted
}

// A lenientWriter is standard output. While lenient it keeps a failure to
// itself, so that the command goes on to write its results folder.
type lenientWriter struct {
	w       io.Writer
	lenient func() bool
	err     error
}

func (l *lenientWriter) Write(p []byte) (int, error) {
	n, err := l.w.Write(p)
	if err != nil && l.lenient() {
		l.err = err
		return len(p), nil
	}
	return n, err
}

// loss returns the failure that was kept, unless the reader merely chose to stop.
func (l *lenientWriter) loss() error {
	if l.err == nil || errors.Is(l.err, syscall.EPIPE) {
		return nil
	}
	return fmt.Errorf("the results are in their folder, but could not be printed: %w", l.err)
}

func oneLine(message string) string {
	lines := strings.FieldsFunc(message, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, " ")
}
