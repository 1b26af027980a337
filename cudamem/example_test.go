package cudamem_test

import (
	"fmt"
	"log"

	"github.com/go-cugl/cugl/cudamem"
)

// The interior of a grid with ghost cells goes into an array, and back to Go.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	device, err := cudamem.Open(cudamem.Options{})
	check(err)
	defer device.Close()
	stream, err := device.NewStream()
	check(err)
	grid, err := cudamem.NewPitched[float32](device, cudamem.Size{W: 5, H: 4})
	check(err)
	array, err := cudamem.NewArray[float32](device, cudamem.Size{W: 3, H: 2})
	check(err)

	check(grid.Slice(2, 5).Fill(stream, 7))
	check(cudamem.Copy(stream, array, grid.Sub(cudamem.Point{X: 1, Y: 1}, array.Size())))
	result := make([]float32, array.Len())
	check(cudamem.Copy(stream, cudamem.Host(result), array))
	fmt.Println(result)

	fmt.Println(cudamem.Copy(stream, array, grid.Sub(cudamem.Point{X: 3}, array.Size())))
	// Output:
	// [0 7 7 0 7 7]
	// cudamem: copy: source: out of bounds: 3×2 elements at (3, 0, 0) do not fit in 5×4
}
