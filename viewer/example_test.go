package viewer_test

import (
	"flag"
	"log"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// A simulation's field, shown as it changes.
func Example() {
	var opts viewer.Options
	opts.BindFlags(flag.CommandLine)
	flag.Parse()
	v, err := viewer.New(opts)
	if err != nil {
		log.Fatal(err)
	}
	defer v.Close()

	size := cudamem.Size{W: 128, H: 128, D: 128}
	density, err := cudamem.NewPitched[float32](v.Device(), size)
	if err != nil {
		log.Fatal(err)
	}
	smoke, err := v.Scene().AddVolume(scene.VolumeOptions{Size: size})
	if err != nil {
		log.Fatal(err)
	}
	err = v.Run(func(f *viewer.Frame) error {
		// Launch the kernels that advance density by f.Dt on f.Stream, then:
		return smoke.Update(f.Stream, density)
	})
	if err != nil {
		log.Fatal(err)
	}
}
