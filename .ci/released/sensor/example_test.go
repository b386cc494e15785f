package sensor_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/stackpinn/stackpinn/sensor"
)

func ExampleRead() {
	set, err := sensor.Read(context.Background(), "testdata/loops.csv", sensor.Format{
		Position:  "Milepost:mi",
		Speed:     []string{"Speed *:mph"},
		Flow:      []string{"Count *:veh/30s"},
		Direction: "falling",
	})
	if err != nil {
		log.Fatal(err)
	}
	frame := set.Frame
	for _, r := range set.Readings {
		fmt.Printf("%s at mile %.1f: %.1f mph, %g veh/h\n",
			frame.FormatTime(r.Time), frame.Position.FromNative(r.Position), frame.Speed.FromNative(r.Speed), r.Flow)
	}
	fmt.Println("skipped:", set.Tally)
	// Output:
	// 23:59:30 at mile 12.5: 57.5 mph, 2400 veh/h
	// 23:59:30 at mile 12.0: 20.0 mph, 2160 veh/h
	// 24:00:00 at mile 12.5: 65.0 mph, 480 veh/h
	// 24:00:00 at mile 12.0: 20.0 mph, 2880 veh/h
	// skipped: 1 negative, 1 without vehicles
}

func ExampleWriter() {
	w := sensor.NewWriter(os.Stdout, sensor.Speed, sensor.Flow)
	if err := w.Write(sensor.Reading{Time: 30, Position: 500, Speed: 88.5, Flow: 1200}); err != nil {
		log.Fatal(err)
	}
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// time [s],position [m],speed [km/h],flow [veh/h]
	// 30,500,88.5,1200
}
