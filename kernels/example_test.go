package kernels_test

import (
	"fmt"
	"log"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/kernels"
)

func Example() {
	const source = `
	__global__ void squares(float *out, int n, float scale) {
		int i = blockIdx.x * blockDim.x + threadIdx.x;
		if (i < n) out[i] = scale * i * i;
	}`
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	device, err := cudamem.Open(cudamem.Options{Name: "cpu"})
	check(err)
	defer device.Close()
	stream, err := device.NewStream()
	check(err)
	out, err := cudamem.NewBuffer[float32](device, 5)
	check(err)
	module, err := kernels.Load(device, "squares.cu", source)
	check(err)
	squares, err := module.Kernel("squares")
	check(err)

	check(squares.Launch(stream, kernels.Over(5), out, int32(5), float32(0.5)))
	result := make([]float32, 5)
	check(cudamem.Copy(stream, cudamem.Host(result), out))
	fmt.Println(result)

	fmt.Println(squares.Launch(stream, kernels.Over(5), out, 5, float32(0.5)))
	// Output:
	// [0 0.5 2 4.5 8]
	// kernels: launch "squares": argument 2 (int n): wrong argument: got int, want int32
}
