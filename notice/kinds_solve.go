package notice

// The warnings of a trained model's verdict. docs/solving.md gives their thresholds.
const (
	// DataMisfit: the model misses the readings.
	DataMisfit Kind = "data_misfit"
	// ReferenceMismatch: the model is further from a finite-volume solution than that solution's error explains.
	ReferenceMismatch Kind = "reference_mismatch"
	// Unconfirmed: no finite-volume solution was accurate enough to check the model by.
	Unconfirmed Kind = "unconfirmed"
	// HeldBackMisfit: the model misses the readings that did not train it by far more than the others.
	HeldBackMisfit Kind = "held_back_misfit"
	// UndeterminedParameter: the data cannot tell a fitted parameter.
	UndeterminedParameter Kind = "undetermined_parameter"
	// StrayReadings: a few readings lie so far from the rest that they hide the model's errors.
	StrayReadings Kind = "stray_readings"
	// Underdetermined: many solutions may fit the data.
	Underdetermined Kind = "underdetermined"
	// NoClassical: 4D-Var failed, so the network stands alone.
	NoClassical Kind = "no_classical"
	// NoBand: a band or a standard error was wanted, and could not be made.
	NoBand Kind = "no_band"
)

// The notes on a problem and on how it was solved.
const (
	// ReadingsOutsideDomain: readings were left out for lying outside the domain.
	ReadingsOutsideDomain Kind = "readings_outside_domain"
	// ReadingsWithoutValue: rows of a problem's readings were left out for a blank or a -1.
	ReadingsWithoutValue Kind = "readings_without_value"
	// ImpossibleStates: conditions, or readings that were left out, lie beyond the states of the law.
	ImpossibleStates Kind = "impossible_states"
	// ConditionExtended: a condition's table covers only part of its edge, and was held level beyond.
	ConditionExtended Kind = "condition_extended"
	// UnusedInput: part of a problem file plays no part in the run.
	UnusedInput Kind = "unused_input"
	// IdleEnd: a prescribed end had no effect, since no wave carried it in.
	IdleEnd Kind = "idle_end"
	// OpenEndInflow: waves entered through an end at which nothing was prescribed.
	OpenEndInflow Kind = "open_end_inflow"
	// Outliers: readings were left out for lying far from the estimate and from their neighbours.
	Outliers Kind = "outliers"
	// UpToAConstant: adding a constant to a fitted function changes nothing.
	UpToAConstant Kind = "up_to_a_constant"
	// Leaned: the model started from 4D-Var's parameters, or takes its states where the readings leave them open.
	Leaned Kind = "leaned"
	// ClassicalBetter: 4D-Var predicted the held-back readings better than the network.
	ClassicalBetter Kind = "classical_better"
	// ClassicalDelivered: the results come from finite volumes or 4D-Var, in place of the network that was trained.
	ClassicalDelivered Kind = "classical_delivered"
	// EarlierDefaults: an earlier release began a resumed run, which kept its settings or trained its weights again.
	EarlierDefaults Kind = "earlier_defaults"
)

// StepsUnlikePaper warns that the paper's experiment was rerun for another number of steps.
const StepsUnlikePaper Kind = "steps_unlike_paper"
