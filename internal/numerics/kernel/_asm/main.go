// Command _asm generates the kernels, those for x86 through avo. Their contracts
// are on the Go wrappers in the parent directory. A struct is passed as the
// address of its first field, and values of either format as bytes and their size.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is what differs between the two x86 instruction sets, in one format.
type isa struct {
	name      string
	bytes     int // of a vector
	registers int
	heights   map[int]int // vectors in a panel of gemm → rows that fit the registers
	chains    int         // independent vectors that tanh keeps in flight

	format
	instructions
	lanes int // values in a vector
}

func main() {
	neonPath := flag.String("neon", "../kernel_arm64.s", "arm64 assembly output")
	ConstraintExpr("!purego,!noasm")
	for _, s := range []isa{
		{name: "AVX512", bytes: 64, registers: 32, heights: map[int]int{1: 8, 2: 8, 3: 8, 4: 6, 5: 5}, chains: 8},
		{name: "AVX2", bytes: 32, registers: 16, heights: map[int]int{1: 8, 2: 6, 3: 4, 4: 3, 5: 2, 6: 2, 8: 1, 10: 1}, chains: 6},
	} {
		s = s.in(double)
		s.eitherFormat("gemm", "func(product **byte, columns, size int)", isa.gemm)
		s.eitherFormat("gemv", "func(y, a, x *byte, m, n, size int)", isa.gemv)
		s.eitherFormat("tanh", "func(x *byte, n int, constants *byte, size int)", isa.tanh)
		s.eitherFormat("chain", "func(jets *byte, n, channels, size int)", isa.chain)
		s.eitherFormat("chainBack", "func(adjoints, jets *byte, n, channels, size int)", isa.chainBack)
		s.eitherFormat(
			"foldBack",
			"func(adjoints, jets, weights *byte, rows, width, stride, channels, size int)",
			isa.foldBack,
		)
		s.eitherFormat("addProduct", "func(dst, start, scale *byte, factors **byte, count, n, size int)", isa.addProduct)
		s.eitherFormat("sincos", "func(sin, cos, x, constants *byte, n, size int)", isa.sincos)
		s.pack()
		s.update()
		s.adam()
		s.peak()
		if s.name == "AVX2" {
			s.convert()
		}
	}
	volumes()
	wendland()
	Generate() // parses the flags
	if err := os.WriteFile(*neonPath, neonKernels(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// vector returns physical register i at the full width.
func (s isa) vector(i int) reg.Register { return sized(i, s.bytes) }

func sized(i, bytes int) reg.Register {
	return reg.Vector.Lookup(reg.Index(i), map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[bytes])
}

func (s isa) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

func clone(r Op) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

var labels int

func newLabel(name string) string {
	labels++
	return fmt.Sprintf("%s%d", name, labels)
}

// consume emits: while count ≥ step { body; count -= step }.
func consume(count reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, U32(step))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(LabelRef(loop))
	Label(done)
}

// when emits: if r == value { body; return }.
func when(r reg.Register, value int, body func()) {
	next := newLabel("next")
	CMPQ(r, U32(value))
	JNE(LabelRef(next))
	body()
	end()
	Label(next)
}

func advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p)
	}
}

func (s isa) peak() {
	const sums = 12
	TEXT("peak"+s.name, NOSPLIT, "func(rounds int) int")
	for i := range sums + 2 {
		VXORPD(s.vector(i), s.vector(i), s.vector(i))
	}
	consume(argument("rounds"), 1, func() {
		for i := range sums {
			VFMADD231PD(s.vector(sums), s.vector(sums+1), s.vector(i))
		}
	})
	Store(clone(U32(2*sums*s.lanes)), ReturnIndex(0))
	end()
}
