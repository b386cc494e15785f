//go:build !amd64 || purego || noasm

package kernel

// Only x86 has vector versions of the kernels of the finite volumes and of kriging, so none of these is called.

func hasVolumes() bool { return false }

func multiplyAVX2(_, _, _ *float64, _ int, _ *float64)              {}
func limitAVX2(_, _ *float64, _ int, _ *float64)                    {}
func waterAVX2(_, _, _, _, _, _ *float64, _ int, _ *float64)        {}
func gasAVX2(_, _, _, _, _, _, _, _, _ *float64, _ int, _ *float64) {}
func cubicAVX2(_, _, _, _, _, _ *float64, _ int, _ *float64)        {}
func wendlandAddAVX2(_, _, _ *float64, _ int, _ *float64)           {}
func wendlandSumsAVX2(_, _, _ *float64, _ int, _ *float64)          {}
