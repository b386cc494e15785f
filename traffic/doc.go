// Package traffic estimates the speed, density and flow on a road from the
// readings of a few stations or probe vehicles, with no initial state, no
// fundamental diagram and no tuning.
//
// Where a queue and free flow meet in a front, each is kriged from its own
// readings, and the vehicles counted in and out place the front between two
// stations. Where waves rule, one kriging estimate of all readings is stage 0 of a
// stack, and a residual block corrects it under the Lighthill–Whitham–Richards
// (LWR) law. The work is cut into overlapping windows that tilt with the jam
// waves.
//
// [Reconstruct] is the one call from readings to a [Model]. A [Plan] does the
// same with progress, checkpoints and work shared between machines. [Compare] and
// [Fold.Validate] score a model against adaptive smoothing and linear interpolation.
//
// The work is done under internal/road, in this order: detectors and survey screen
// the readings, kriging makes the first guess, network corrects it, fronts places the
// queues, and band sizes the error. They fill in an estimate, which is stored and evaluated.
//
// Times are in s and positions in m, in the readings' own coordinates.
//
// # Kriging
//
// Every part is a Gaussian process (Rasmussen and Williams, 2006) whose covariance is a sum of four kernels. They
// stand for stop-and-go waves, the rise and fall of congestion, platoons that move with the vehicles, and what
// stands still. Each has its own size, time scale, length scale and speed, and each station adds noise and a slow
// bias. All are fitted by marginal likelihood. A fit to the jams alone times the waves. Probe readings are first
// averaged over cells of 5 s and 20 m.
//
// The readings are sorted along the waves and cut into windows of 250, with 125 more on each side. A long road is
// also cut into stretches. A cos² partition of unity blends them.
//
// # Fronts
//
// A queue's tail or head lies between the stations that disagree. A tail that enters at one station and leaves at
// the next has moved about steadily. A head stands at a lane drop, or just past an on-ramp. The vehicles counted
// in, less those counted out, fill a known length of queue (Newell, 1993).
//
// The counts enter through a Kalman smoother. Its states are the queue's length, the error in its density, and the
// counts' drift. The drift is fitted gap by gap, so counts are trusted as far as they balance. The front is drawn
// as the mean over all places where it may be, so it is as sharp as it is certain.
//
// # The network
//
// One residual block of two layers of 24 corrects the smooth estimate, trained by SOAP. It asks that
//
//   - v_t + c v_x = 0, where c is the diagram's dq/dk at the first guess;
//   - the vehicles between two stations change each minute as their counts say;
//   - the mean speed over each interval match the reading, less the noise, bias and platoons that kriging found in it;
//   - the estimate stay near the first guess, within what the covariance leaves open.
//
// The correction is dropped if it does not lower the loss. A window that two states describe gets no block, since
// this law would only blur its fronts. Nor do intervals of three minutes or more, which show no waves.
//
// # Density and the stations
//
// Density comes from the rate at which vehicles pass an observer who rides a jam wave: flow + wave speed × density
// (Daganzo, 2005). It is kriged for each regime. At a station, a slowly changing factor removes what the estimate
// still differs by. One of under 20 % may be the sensor's bias, and fades within 150 m. A larger one fades toward
// the next station.
package traffic
