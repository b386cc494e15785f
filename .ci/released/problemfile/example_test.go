package problemfile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/problemfile"
)

func Example() {
	ctx := context.Background()
	file, err := problemfile.Load(ctx, "../examples/sensors.toml")
	if err != nil {
		log.Fatal(err)
	}
	settings, err := file.Settings(pinn.Sharp(file.Problem))
	if err != nil {
		log.Fatal(err)
	}
	settings.Steps = 5 // far too few, as the verdict will say
	result, err := pinn.Train(ctx, file.Problem, settings, pinn.Hooks{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(file.Problem.Readings), "readings, to fit", file.Problem.Fit)
	fmt.Println("misses them:", result.Verdict.Notices.Has(notice.DataMisfit))
	// Output:
	// 84 readings, to fit [free_speed]
	// misses them: true
}
