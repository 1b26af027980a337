package main

import (
	_ "embed"
	"log"
	"math"

	"github.com/go-gl/gl/v4.5-core/gl"
	"github.com/go-gl/mathgl/mgl32"
)

var (
	//go:embed box.vert
	vertexShader string
	//go:embed box.frag
	fragmentShader string
)

const (
	pillarCount = 5
	beadCount   = 700
	boxBytes    = 16 // a centre and half a side
)

// court is the program's own opaque geometry: a floor, pillars and beads, all boxes.
type court struct{ program, layout, stone, beads uint32 }

func newCourt() court {
	c := court{program: link(vertexShader, fragmentShader)}
	stone := []mgl32.Vec4{{0, 0, -0.6, 1.15}}
	for i := range pillarCount {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / pillarCount)
		stone = append(stone, mgl32.Vec4{0.66 * float32(cos), 0.66 * float32(sin), -0.1, 0.045})
	}
	gl.CreateBuffers(1, &c.stone)
	gl.NamedBufferData(c.stone, len(stone)*boxBytes, gl.Ptr(&stone[0][0]), gl.STATIC_DRAW)
	gl.CreateBuffers(1, &c.beads)
	gl.NamedBufferData(c.beads, beadCount*boxBytes, nil, gl.DYNAMIC_DRAW)

	// This state is set once: cugl leaves it as it finds it.
	gl.CreateVertexArrays(1, &c.layout)
	gl.BindVertexArray(c.layout)
	gl.EnableVertexAttribArray(0)
	gl.VertexAttribFormat(0, 4, gl.FLOAT, false, 0)
	gl.VertexBindingDivisor(0, 1)
	gl.UseProgram(c.program)
	gl.Enable(gl.DEPTH_TEST)
	return c
}

func (c court) draw(camera mgl32.Mat4) {
	gl.UniformMatrix4fv(0, 1, false, &camera[0])
	drawBoxes(c.stone, 0, 1, 0.03, mgl32.Vec3{0.17, 0.18, 0.22})
	drawBoxes(c.stone, 1, pillarCount, 11, mgl32.Vec3{0.8, 0.8, 0.8})
	drawBoxes(c.beads, 0, beadCount, 1, mgl32.Vec3{0.1, 0.9, 1})
}

func drawBoxes(buffer uint32, first, count int, tallness float32, tint mgl32.Vec3) {
	gl.BindVertexBuffer(0, buffer, first*boxBytes, boxBytes)
	gl.Uniform1f(1, tallness)
	gl.Uniform3f(2, tint[0], tint[1], tint[2])
	gl.DrawArraysInstanced(gl.TRIANGLES, 0, 36, int32(count))
}

func link(vertex, fragment string) uint32 {
	program := gl.CreateProgram()
	for stage, text := range map[uint32]string{gl.VERTEX_SHADER: vertex, gl.FRAGMENT_SHADER: fragment} {
		shader := gl.CreateShader(stage)
		source, free := gl.Strs(text + "\x00")
		gl.ShaderSource(shader, 1, source, nil)
		free()
		gl.CompileShader(shader)
		gl.AttachShader(program, shader)
	}
	gl.LinkProgram(program)
	var linked int32
	if gl.GetProgramiv(program, gl.LINK_STATUS, &linked); linked == gl.FALSE {
		var message [1024]byte
		gl.GetProgramInfoLog(program, int32(len(message)), nil, &message[0])
		log.Fatal("the shaders do not link: ", gl.GoStr(&message[0]))
	}
	return program
}
