package series

const (
	// Kmh is one m/s in km/h.
	Kmh = 3.6
	// TypicalPace, in s/m, is that of jam waves on most freeways, 18 km/h upstream.
	TypicalPace = -Kmh / 18
	// JamShare is the share of the free speed below which traffic is in a queue.
	JamShare = 0.6
	// JamLimit is the share of the free speed that divides the jam branch's samples from the free one's.
	JamLimit = 0.75
	// SlowestRoad, in km/h, stands for the free speed if no readings are that fast:
	// they are more likely from a jam than from a slow road.
	SlowestRoad = 70
	// Crawl is the speed, in km/h, below which flow over speed is mostly rounding error.
	Crawl = 3
	// Agreement is how far an hour's mean estimate at a station may be from that of its readings.
	Agreement = 0.05
	// MostTwoState is the weight of two states from which their fronts use the counts, and not the network.
	MostTwoState = 0.65
	// WavelessInterval, in s, is that from which readings average the jam waves away.
	WavelessInterval = 180
	// LeastSamples is the fewest that anything is fitted to.
	LeastSamples = 20
	// ShortestStep, in s, is that of the clock on which stations are compared.
	ShortestStep = 15
)
