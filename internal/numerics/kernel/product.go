package kernel

// MostFactors is the most that [AddProduct] takes.
const MostFactors = 6

// AddProduct sets dst to start plus scale times the product of the factors, value by value. Any
// chain rule is a sum of such terms. The length of dst must be a positive multiple of [Lanes].
// It may be start or a factor, but must not overlap them otherwise.
func AddProduct[T Float](dst, start []T, scale T, factors ...[]T) {
	n := len(dst)
	if n == 0 || n%Lanes != 0 || len(factors) < 1 || len(factors) > MostFactors {
		panic("kernel: bad product")
	}
	_ = start[n-1]
	var addresses [MostFactors]*byte
	for i, factor := range factors {
		addresses[i] = address(&factor[:n:len(factor)][0])
	}
	if active == Portable {
		addProductPortable(dst, start, scale, factors)
		return
	}
	addProduct(address(&dst[0]), address(&start[0]), address(&scale), &addresses[0], len(factors), n, sizeOf[T]())
}

func addProductPortable[T Float](dst, start []T, scale T, factors [][]T) {
	for i := range dst {
		product := scale
		for _, factor := range factors {
			product *= factor[i]
		}
		dst[i] = start[i] + product
	}
}
