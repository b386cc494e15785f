package notice

// The kinds that package traffic and the reconstruct command give.
const (
	TimeGap           Kind = "time_gap"           // no sensor gave a speed for a long time
	BlindStretch      Kind = "blind_stretch"      // a long stretch of road has no sensor
	StationOutage     Kind = "station_outage"     // one station gave no speed for a long time
	Extrapolated      Kind = "extrapolated"       // the estimate reaches beyond the last working station
	CoarsenedReadings Kind = "coarsened_readings" // so many readings that they were averaged
	NoDensity         Kind = "no_density"         // the readings do not determine density and flow
	FewCounts         Kind = "few_counts"         // some stations give speeds only
	UntimedWaves      Kind = "untimed_waves"      // the wave speed is assumed more than fitted
	IncompleteDiagram Kind = "incomplete_diagram" // the readings leave a parameter of the diagram open
	LowFreeSpeed      Kind = "low_free_speed"     // traffic may never have flowed freely
	NoTravelTime      Kind = "no_travel_time"     // every trip would outlast the readings
	UnscoredTruth     Kind = "unscored_truth"     // rows of the truth lie where there is no estimate
	SkippedFold       Kind = "skipped_fold"       // a fold of the validation leaves too few readings
	DistrustedStation Kind = "distrusted_station" // the estimate does not follow a station, for the reason given
	UnfollowedStation Kind = "unfollowed_station" // the estimate is over 5 % off a station that has no known fault
	TimeMeanSpeeds    Kind = "time_mean_speeds"   // loops' speeds in jams were lowered to space-mean ones
	AssumedFreeSpeed  Kind = "assumed_free_speed" // single loops were calibrated to a free speed that they did not measure
	SlowStation       Kind = "slow_station"       // a station never sees free flow, and is believed
	UntrainedWindows  Kind = "untrained_windows"  // training diverged in places, which keep the first guess
	RecomputedWindows Kind = "recomputed_windows" // checkpoints from another release could not be used
	UnusedCounts      Kind = "unused_counts"      // counts or a vehicle length were given that nothing uses

	Calibrated         Kind = "calibrated"          // the speeds are corrected by a calibration
	UselessCalibration Kind = "useless_calibration" // it did not lower the error on held-out truth
	UnlikeCalibration  Kind = "unlike_calibration"  // the day is unlike those that it was trained on
)
