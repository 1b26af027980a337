package showcase

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// shell is Shell of coral.cu.
type shell struct {
	toOwn            [3]mgl32.Vec3
	sun              mgl32.Vec3
	radius, thinness float32
	feed, kill       float32
	scorch           float32
	gain             float32
}

// reef is Reef of coral.cu.
type reef struct {
	outer, inner           shell
	side                   int32
	spacing, diffusion, dt float32
}

// halfWidth is half a shell's thickness, in cells.
const halfWidth = 2

// newReef lays the shells out on a lattice of 32 to 256 cells a side.
func newReef(side int) reef {
	r := reef{
		outer: shell{feed: 0.046, kill: 0.0605, scorch: 0.013, gain: -9},
		inner: shell{feed: 0.046, kill: 0.0605, scorch: 0.011, gain: 8.5},
		side:  int32(side), spacing: 2 / float32(side), diffusion: 0.065, dt: 1.9,
	}
	r.outer.place(1-(halfWidth+1.5)*r.spacing, halfWidth*r.spacing)
	r.inner.place(0.6, halfWidth*r.spacing)
	r.turnTo(0)
	return r
}

func (s *shell) place(radius, reach float32) {
	s.radius, s.thinness = radius, 1/(2*radius*reach)
}

// porosity is that of coral.cu, in whichever shell holds a cell.
func (r *reef) porosity(x, y, z int) float32 {
	centre := func(index int) float32 { return (float32(index)+0.5)*r.spacing - 1 }
	squared := mgl32.Vec3{centre(x), centre(y), centre(z)}.LenSqr()
	outer, inner := (squared-r.outer.radius*r.outer.radius)*r.outer.thinness, (squared-r.inner.radius*r.inner.radius)*r.inner.thinness
	return 1 - min(outer*outer, inner*inner)
}

// cells lists the places in the shells, which are a small part of the lattice.
func (r *reef) cells() (cells [][4]uint8) {
	for z := range int(r.side) {
		for y := range int(r.side) {
			for x := range int(r.side) {
				if r.porosity(x, y, z) > 0 {
					cells = append(cells, [4]uint8{uint8(x), uint8(y), uint8(z)})
				}
			}
		}
	}
	return cells
}

// The sun stands still, a little to one side of where the viewer starts.
var sun = mgl32.Vec3{0.3, 1, 0.62}.Normalize()

// turnTo turns the shells to where they are in a frame. The sun never reaches
// their poles, so there is always coral to grow back from.
func (r *reef) turnTo(frame int) {
	const radiansAFrame = 0.0025
	r.outer.turn(mgl32.Vec3{0.3, -0.4, 1}, radiansAFrame*float64(frame))
	r.inner.turn(mgl32.Vec3{-0.8, -0.2, 0.7}, -1.4*radiansAFrame*float64(frame))
}

func (s *shell) turn(axis mgl32.Vec3, angle float64) {
	toOwn := mgl32.HomogRotate3D(float32(math.Mod(-angle, 2*math.Pi)), axis.Normalize()).Mat3()
	s.toOwn[0], s.toOwn[1], s.toOwn[2] = toOwn.Rows()
	s.sun = toOwn.Mul3x1(sun).Mul(1 / s.radius)
}
