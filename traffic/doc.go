// Package traffic estimates the speed, density and flow on a road from the
// readings of a few stations or probe vehicles, with no initial state, no
// fundamental diagram and no tuning.
//
// Where a queue and free flow meet in a front, each is kriged from its own
// readings, and the vehicles counted in and out place the front between two
// stations. Where waves rule, one kriging estimate of all readings is stage 0 of a
// stack, and a residual block corrects it under the Lighthill–Whitham–Richards
// (LWR) law. The work is cut into overlapping windows that lean with the jam
// waves. docs/reconstruction.md gives the method and what each part is worth.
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
package traffic
