package viewer_test

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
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

// A picture in memory, with no display. The view state sets the slider and the style.
func ExampleViewer_SetState() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	var picture image.NRGBA
	v, err := viewer.New(viewer.Options{Width: 32, Height: 32, Flat: true, Capture: &picture, Notices: io.Discard})
	check(err)
	defer v.Close()

	size := cudamem.Size{W: 8, H: 8}
	field, err := cudamem.NewPitched[float32](v.Device(), size)
	check(err)
	plate, err := v.Scene().AddImage(scene.ImageOptions{Size: size})
	check(err)
	var heat float32
	check(v.AddSlider(viewer.Slider{Name: "Heat", Value: &heat, Max: 100}))

	check(v.SetState([]byte(`{"parameters": {"Heat": 80}, "layers": [{"colors": "gray", "range": [0, 50]}]}`)))
	check(v.Run(func(f *viewer.Frame) error {
		return errors.Join(field.Fill(f.Stream, heat), plate.Update(f.Stream, field))
	}))
	fmt.Println(heat, picture.At(16, 16))
	// Output: 80 {255 255 255 255}
}
