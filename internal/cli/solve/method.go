package solve

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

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
	classical, err := pinn.SolveClassically(cmd.Context(), j.file.Problem, j.settings)
	if err != nil {
		return results{}, fmt.Errorf("%s: %w", j.file.Path, err)
	}
	return results{delivered: classical}, nil
}

// trainAndChoose trains the network, and delivers it or the classical estimate. A choice
// that an earlier call made stands.
func (j *job) trainAndChoose(cmd *cobra.Command, folder *output.Folder, stored *pinn.Model) (results, error) {
	network, err := j.train(cmd, folder)
	switch {
	case errors.Is(err, pinn.ErrUnsuited) && j.method == autoMethod:
		return j.withoutNetwork(cmd, err)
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
func (j *job) withoutNetwork(cmd *cobra.Command, refusal error) (results, error) {
	r, err := j.solveClassically(cmd)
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
