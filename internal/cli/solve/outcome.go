package solve

import (
	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/output"
)

// An outcome is a finished job.
type outcome struct {
	*job
	delivered *estimate
	network   *estimate // which may be the delivered one, or nil if none was trained
	gauges    []*gauge
}

func newOutcome(j *job, r results) *outcome {
	o := &outcome{job: j, delivered: newEstimate(j.file, r.delivered)}
	o.gauges = o.findGauges()
	switch {
	case r.network == r.delivered:
		o.network = o.delivered
	case r.network != nil:
		o.network = newEstimate(j.file, r.network)
	}
	return o
}

// estimates returns the delivered one, then the network if that is another.
func (o *outcome) estimates() []*estimate {
	if o.network == nil || o.network == o.delivered {
		return []*estimate{o.delivered}
	}
	return []*estimate{o.delivered, o.network}
}

// descended reports whether Adam or SOAP took any of the steps.
func (o *outcome) descended() bool { return o.network != nil && o.network.Steps > o.network.Iterations }

func (o *outcome) precision() string {
	if o.descended() && o.settings.Mixed {
		return "mixed"
	}
	return "double"
}

// present writes all the results but the model, and prints the main ones.
func (o *outcome) present(cmd *cobra.Command, folder *output.Folder) error {
	var fields []*field.Field
	for _, c := range o.delivered.components {
		fields = append(fields, c.field())
	}
	if err := solution.Save(folder, o.file.Problem.Epoch, solution.Names(o.file), fields...); err != nil {
		return err
	}
	if err := o.saveFunctions(folder); err != nil {
		return err
	}
	summary := o.summary(cmd)
	page, err := o.report(folder, summary)
	if err != nil {
		return err
	}
	err = command.PrintTables(cmd, stageTable(summary), o.classicalTable(), o.fittedTable(), o.functionsTable(),
		o.gaugesTable(), o.checksTable())
	if err != nil {
		return err
	}
	if err := command.Finish(cmd, folder, page, summary, o.file.Notices...); err != nil || summary.Passed {
		return err
	}
	return command.ErrFailedChecks
}
