package interop_test

import (
	"fmt"
	"log"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels"
	"github.com/go-cugl/cugl/render/headless"
)

func exitOn(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A kernel fills a vertex buffer.
func Example() {
	display, err := headless.New(headless.Options{}) // or any context of your own
	exitOn(err)
	defer display.Close()
	ctx, err := interop.NewContext(interop.Options{})
	exitOn(err)
	defer ctx.Close()
	stream, err := ctx.Device().NewStream()
	exitOn(err)
	module, err := kernels.Load(ctx.Device(), "parabola.cu", `
		__global__ void parabola(float2 *points, int n) {
			int i = blockIdx.x * blockDim.x + threadIdx.x;
			if (i < n) points[i] = make_float2(i, i * i);
		}`)
	exitOn(err)
	parabola, err := module.Kernel("parabola")
	exitOn(err)

	const n = 4
	points, err := interop.NewBuffer[[2]float32](ctx, n, interop.WriteDiscard)
	exitOn(err)
	exitOn(ctx.Map(stream, func(m interop.Mapping) error {
		return parabola.Launch(stream, kernels.Over(n), points.View(m), int32(n))
	}, points))

	var got [n][2]float32
	gl.BindBuffer(gl.ARRAY_BUFFER, points.GL())
	gl.GetBufferSubData(gl.ARRAY_BUFFER, 0, n*8, gl.Ptr(&got[0][0]))
	fmt.Println(got)
	// Output: [[0 0] [1 1] [2 4] [3 9]]
}

// The device reads a texture that the host made.
func ExampleRegisterTexture() {
	display, err := headless.New(headless.Options{})
	exitOn(err)
	defer display.Close()
	var name uint32
	gl.GenTextures(1, &name)
	gl.BindTexture(gl.TEXTURE_2D, name)
	gl.TexStorage2D(gl.TEXTURE_2D, 1, gl.R32F, 3, 2)
	gl.TexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 3, 2, gl.RED, gl.FLOAT, gl.Ptr([]float32{1, 2, 3, 4, 5, 6}))

	ctx, err := interop.NewContext(interop.Options{})
	exitOn(err)
	defer ctx.Close()
	stream, err := ctx.Device().NewStream()
	exitOn(err)
	texture, err := interop.RegisterTexture[float32](ctx, name, interop.Texture2D, interop.ReadOnly)
	exitOn(err)

	top := make([]float32, 3)
	exitOn(ctx.Map(stream, func(m interop.Mapping) error {
		return cudamem.Copy(stream, cudamem.Host(top), texture.Array(m, 0, 0).Sub(cudamem.Point{Y: 1}, cudamem.Size{W: 3, H: 1}))
	}, texture))
	fmt.Println(top)
	// Output: [4 5 6]
}

// A simulation runs on a goroutine of its own, and OpenGL shows what is newest.
func ExampleRing() {
	display, err := headless.New(headless.Options{})
	exitOn(err)
	defer display.Close()
	ctx, err := interop.NewContext(interop.Options{})
	exitOn(err)
	defer ctx.Close()
	stream, err := ctx.Device().NewStream()
	exitOn(err)
	ring, err := interop.NewRing[float32](ctx, 1000)
	exitOn(err)

	const steps = 50
	go func() {
		for step := 1; step <= steps; step++ {
			exitOn(ring.Write(stream, func(frame cudamem.View[float32]) error { return frame.Fill(stream, float32(step)/10) }))
		}
	}()

	var value float32
	for frame := uint64(0); frame < steps; {
		frame, err = ring.Latest()
		exitOn(err)
		gl.BindBuffer(gl.ARRAY_BUFFER, ring.GL())
		gl.GetBufferSubData(gl.ARRAY_BUFFER, 0, 4, gl.Ptr(&value)) // or draw
	}
	fmt.Println(value)
	// Output: 5
}
