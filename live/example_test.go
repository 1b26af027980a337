package live_test

import (
	"log"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/live"
)

// While this runs, 'cugl attach density' shows the field.
func Example() {
	device := must(cudamem.Open(cudamem.Options{}))
	defer device.Close()
	stream := must(device.NewStream())
	density := must(cudamem.NewPitched[float32](device, cudamem.Size{W: 64, H: 64, D: 64}))

	publisher := must(live.New("density", live.Options{}))
	defer publisher.Close()
	for step := range 100 {
		must(0, density.Fill(stream, float32(step))) // a kernel, in a real program
		if err := publisher.Publish(stream, density); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
}
