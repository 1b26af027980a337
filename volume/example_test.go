package volume_test

import (
	"fmt"
	"log"

	"github.com/go-cugl/cugl/volume"
)

func Example() {
	file, err := volume.Open("testdata/ramp.nrrd", volume.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	header := file.Header()
	fmt.Println(header.Format, header.Dims, header.Type, header.Spacing)
	fmt.Println(header.Affine) // in RAS, although the file says LPS

	grid, err := file.ReadFrame(0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", grid.Stats())
	// Output:
	// NRRD [3 2 2] int16 [0.5 0.5 2]
	// [[-0.5 0 0 -10] [0 -0.5 0 -20] [0 0 2 30]]
	// {Min:0 Max:112 Mean:56 Finite:12}
}
