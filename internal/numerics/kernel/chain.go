package kernel

// A block of jets is up to four planes of n values each, in the order: value,
// ∂x, ∂t, ∂xx. A block with fewer channels lacks the last planes.

// Chain carries derivatives through tanh, in place. On entry the first plane
// holds h = tanh z and the others the derivatives of z. With s = 1-h² they
// become s·z_x, s·z_t and s·z_xx - 2h·s·z_x².
func Chain[T Float](jets []T, n, channels int) {
	checkBlock(jets, n, channels)
	if channels > 1 {
		chain(jets, n, channels)
	}
}

// ChainBack turns the adjoints g of the jets h that [Chain] produced into the
// adjoints of z, in place. It needs h alone, so z is never stored:
//
//	ḡ    = s·g - 2h·(h_x·g_x + h_t·g_t + h_xx·g_xx) - 2h_x²·g_xx
//	ḡ_x  = s·g_x - 4h·h_x·g_xx
//	ḡ_t  = s·g_t
//	ḡ_xx = s·g_xx
func ChainBack[T Float](adjoints, jets []T, n, channels int) {
	checkBlock(adjoints, n, channels)
	checkBlock(jets, n, channels)
	chainBack(adjoints, jets, n, channels)
}

func checkBlock[T Float](block []T, n, channels int) {
	if n < 1 || n%Lanes != 0 || channels < 1 || channels > 4 || len(block) < n*channels {
		panic("kernel: bad block of jets")
	}
}

func chainPortable[T Float](jets []T, n, channels int) {
	values := jets[:n]
	if channels == 4 {
		zx, zxx := jets[n:][:n], jets[3*n:][:n]
		for i, h := range values {
			zxx[i] -= 2 * h * zx[i] * zx[i]
		}
	}
	for c := 1; c < channels; c++ {
		plane := jets[c*n:][:n]
		for i, h := range values {
			plane[i] *= 1 - h*h
		}
	}
}

func chainBackPortable[T Float](adjoints, jets []T, n, channels int) {
	values, g := jets[:n], adjoints[:n]
	for i, h := range values {
		s := 1 - h*h
		var mixed, curvature T
		if channels == 4 {
			curvature = 2 * jets[n+i] * adjoints[3*n+i]
		}
		for j := n + i; j < channels*n; j += n {
			mixed += jets[j] * adjoints[j]
			adjoints[j] *= s
		}
		g[i] = s*g[i] - 2*h*mixed
		if channels == 4 {
			g[i] -= curvature * jets[n+i]
			adjoints[n+i] -= 2 * h * curvature
		}
	}
}
