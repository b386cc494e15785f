package solve

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
)

// The values of --method.
const (
	autoMethod      = "auto"
	networkMethod   = "network"
	classicalMethod = "classical"
)

var methodNames = map[pinn.Method]string{
	pinn.Network:       "the network",
	pinn.FiniteVolumes: "finite volumes",
	pinn.FourDVar:      "4D-Var",
}

// results are those of a job. Either may be the other, and the network's is nil if there is none.
type results struct{ delivered, network *pinn.Result }

func (j *job) solveClassically(cmd *cobra.Command) (results, error) {
	cmd.PrintErrln("solving by the classical method")
	finest := 0
	hooks := pinn.Hooks{Assimilating: func(cells int, _ float64) {
		if cells > finest {
			finest = cells
			cmd.PrintErrf("4D-Var on %d cells\n", cells)
		}
	}}
	classical, err := pinn.SolveClassicallyWith(cmd.Context(), j.file.Problem, j.settings, hooks)
	switch {
	case errors.Is(err, fourdvar.ErrUninformative):
		return results{}, fmt.Errorf("%s: %w", j.file.ReadingsPlace, err)
	case err != nil:
		return results{}, fmt.Errorf("%s: %w", j.file.Path, err)
	}
	return results{delivered: classical}, nil
}

// solveFirst returns the classical estimate if the method wants it before any network, and else nothing. It comes
// before the folder is opened: it may turn out not to apply, and --force must not have removed anything by then.
func (j *job) solveFirst(cmd *cobra.Command) (results, error) {
	if j.method == networkMethod || j.method == autoMethod && !j.file.Problem.ReadingsDecide() {
		return results{}, nil
	}
	r, err := j.solveClassically(cmd)
	if err == nil || j.method != autoMethod || errors.Is(err, fourdvar.ErrUninformative) || cmd.Context().Err() != nil {
		return r, err
	}
	cmd.PrintErrf("%v; going on to the network\n", err)
	return r, nil
}

// needsNetwork reports whether one is to be trained, or taken up again, beside a classical estimate that may be nil.
func (j *job) needsNetwork(folder *output.Folder, stored *pinn.Model, classical *pinn.Result) bool {
	switch {
	case j.method == classicalMethod:
		return false
	case classical == nil || !classical.Classical.Conclusive || j.tunesNetwork:
		return true
	case folder.Has(checkpointFile) || stored != nil && stored.Method() == pinn.Network:
		return true
	}
	classical.Verdict.Notices.Notef(notice.ClassicalDelivered, "the results come from 4D-Var alone, since no network "+
		"could be shown to be better; --method network trains one all the same")
	return false
}

// trainAndChoose trains the network, and delivers it or the classical estimate. A choice
// that an earlier call made stands.
func (j *job) trainAndChoose(
	cmd *cobra.Command, folder *output.Folder, stored *pinn.Model, classical *pinn.Result,
) (results, error) {
	network, err := j.train(cmd, folder, classical)
	switch {
	case errors.Is(err, pinn.ErrUnsuited) && j.method == autoMethod:
		return j.withoutNetwork(cmd, classical, err)
	case network == nil:
		return results{}, err
	case err != nil:
		return j.diverged(cmd, folder, network, err)
	}
	r := results{delivered: network, network: network}
	chosen := stored != nil
	if chosen && stored.Method() == pinn.Network || !chosen && j.method == networkMethod {
		return r, nil
	}
	cmd.PrintErrln("weighing the network against the classical method")
	r.delivered, err = pinn.Choose(cmd.Context(), j.file.Problem, j.settings, network)
	if err == nil && chosen && r.delivered == network {
		r.delivered, err = pinn.SolveClassically(cmd.Context(), j.file.Problem, j.settings)
	}
	if err != nil {
		return results{}, fmt.Errorf("%s: %w", j.file.Path, err)
	}
	if r.delivered != network {
		r.delivered.Verdict.Notices.Notef(notice.ClassicalDelivered,
			"the results come from %s, which the checks trust more than the network",
			methodNames[r.delivered.Model.Method()])
	}
	return r, nil
}

// withoutNetwork delivers the classical estimate of a problem that the network refuses.
func (j *job) withoutNetwork(cmd *cobra.Command, classical *pinn.Result, refusal error) (r results, err error) {
	r.delivered = classical
	if classical == nil {
		r, err = j.solveClassically(cmd)
	}
	if err != nil {
		return results{}, cmp.Or(cmd.Context().Err(), refusal)
	}
	r.delivered.Verdict.Notices.Notef(notice.ClassicalDelivered, "the results come from %s alone: %v",
		methodNames[r.delivered.Model.Method()], refusal)
	return r, nil
}

// diverged delivers the classical estimate if it may, and otherwise saves the last good model and fails.
func (j *job) diverged(cmd *cobra.Command, folder *output.Folder, last *pinn.Result, err error) (results, error) {
	if hasEnded(folder) {
		return results{}, errWouldTrain
	}
	if j.method == autoMethod {
		r, failure := j.solveClassically(cmd)
		if failure == nil {
			r.delivered.Verdict.Notices.Notef(notice.ClassicalDelivered,
				"the results come from %s, since the network's training diverged at step %d",
				methodNames[r.delivered.Model.Method()], last.Steps)
			return r, nil
		}
	}
	if failure := errors.Join(cmd.Context().Err(), folder.Write(command.ModelFile, last.Model.Save)); failure != nil {
		return results{}, failure
	}
	return results{}, fmt.Errorf("%s: %w (rate in [train]) and start afresh with --force; the last good model is %s",
		j.file.Path, err, folder.Path(command.ModelFile))
}
