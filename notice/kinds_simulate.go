package notice

// The warnings of a finite-volume solution. docs/solving.md gives their thresholds.
const (
	// GridTooCoarse: the estimated error is large.
	GridTooCoarse Kind = "grid_too_coarse"
	// UnresolvedDetail: the problem has a feature finer than a cell or a time step, which the estimated error may miss.
	UnresolvedDetail Kind = "unresolved_detail"
	// FlowNotCarried: no state of the law has the flow that a wall or a given flux asks for.
	FlowNotCarried Kind = "flow_not_carried"
)
