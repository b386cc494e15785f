// Package traffic estimates the speed, density and flow on a road from the
// readings of a few stations or probe vehicles, with no initial state, no
// fundamental diagram and no tuning.
//
// The road and the day are cut into overlapping windows that lean with the jam
// waves. Each window is a [stack.Stack]. Its stage 0 is a kriging estimate whose
// covariance is fitted to the readings, and a residual block corrects that
// under the Lighthill–Whitham–Richards (LWR) law. docs/reconstruction.md gives
// the method and what each part is worth.
//
// [Reconstruct] is the one call from readings to a [Model]. A [Plan] does the
// same with progress, checkpoints and work shared between machines. [ASM] and
// [Linear] are the baselines, and [Folds] and [Score] compare them all.
//
// Times are in s and positions in m, in the readings' own coordinates.
package traffic
