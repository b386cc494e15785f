// Systems scores the default settings on systems with known answers, and prints the errors as CSV.
// It exits with 1 if a bound is missed.
//
//	go run ./bench/systems [-only REGEXP] [-seed N] [-precise]
//	go run ./bench/systems -stated [-only REGEXP] [-solve]
//	go run ./bench/systems -random COUNT [-first SEED] [-solve] [-print]
//
// The first form trains networks. The others refine finite volumes as simulate does or, with
// -solve, score what solve would deliver.
package main

import (
	"context"
	"flag"
	"log"
	"regexp"

	"github.com/stackpinn/stackpinn/notice"
)

var (
	only    = flag.String("only", "", "run only the cases whose name matches this `regexp`")
	seed    = flag.Uint64("seed", 1, "seed of the training")
	precise = flag.Bool("precise", false, "take the precise preset")

	ofStated = flag.Bool("stated", false, "run the stated problem files, and the scalar cases")
	random   = flag.Uint64("random", 0, "run this `count` of random systems")
	first    = flag.Uint64("first", 1000, "the `seed` of the first random system")
	solve    = flag.Bool("solve", false, "train a network too, and score the estimate that is delivered")
	show     = flag.Bool("print", false, "print the random problem files, and solve nothing")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	score := scoreNetworks
	switch {
	case *ofStated:
		score = scoreStated
	case *random > 0:
		score = scoreRandom
	}
	missed, err := score(context.Background(), pattern)
	if err != nil {
		log.Fatal(err)
	}
	if missed != nil {
		log.Fatal("missed: ", missed)
	}
}

func warningsOf(notices notice.List) (kinds []notice.Kind) {
	for _, n := range notices {
		if n.Level == notice.Warning {
			kinds = append(kinds, n.Kind)
		}
	}
	return kinds
}
