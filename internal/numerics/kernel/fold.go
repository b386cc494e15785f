package kernel

// FoldBack is [ChainBack] for three or four channels, of which the last two have
// the adjoints a·v and b·v, with one a and b for each row. Those two go through
// tanh and the weights alike, so one plane v does for both.
//
// Each plane has len(weights)/2 rows of the given width, stride apart. The
// weights are every a, and then every b. The adjoints have v as their last plane,
// and so one plane fewer than the jets. The plane of the jets that matches v
// becomes a times itself plus b times the next.
func FoldBack[T Float](adjoints, jets, weights []T, width, stride, channels int) {
	rows := len(weights) / 2
	n := rows * stride
	if channels < 3 || width < 1 || width > stride || width%Lanes != 0 {
		panic("kernel: bad block of jets")
	}
	checkBlock(adjoints, n, channels-1)
	checkBlock(jets, n, channels)
	foldBack(adjoints, jets, weights, rows, width, stride, channels)
}

func foldBackPortable[T Float](adjoints, jets, weights []T, rows, width, stride, channels int) {
	for i := range rows {
		row := func(block []T, plane int) []T { return block[(plane*rows+i)*stride:][:width] }
		a, b := weights[i], weights[rows+i]
		g, v, folded, last := row(adjoints, 0), row(adjoints, channels-2), row(jets, channels-2), row(jets, channels-1)
		gx, hx := row(adjoints, 1), row(jets, 1)
		for j, h := range row(jets, 0) {
			s := 1 - h*h
			folded[j] = a*folded[j] + b*last[j]
			g[j] = s*g[j] - 2*h*folded[j]*v[j]
			if channels == 4 {
				curvature := 2 * b * hx[j] * v[j]
				g[j] -= hx[j] * (2*h*gx[j] + curvature)
				gx[j] = s*gx[j] - 2*h*curvature
			}
			v[j] *= s
		}
	}
}
