// Package space is the arithmetic of places and cameras. It uses no device.
package space

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Widen and the next three convert between float32 and float64.
func Widen(m mgl32.Mat4) (wide mgl64.Mat4) {
	for i, v := range m {
		wide[i] = float64(v)
	}
	return wide
}

func Narrow(m mgl64.Mat4) (single mgl32.Mat4) {
	for i, v := range m {
		single[i] = float32(v)
	}
	return single
}

func Widen3(v mgl32.Vec3) mgl64.Vec3  { return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }
func Narrow3(v mgl64.Vec3) mgl32.Vec3 { return mgl32.Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

// Invert eliminates with pivoting. mathgl's inverse gives up on a small
// determinant, which is all that a volume measured in nanometres has.
func Invert(m mgl64.Mat4) (inverse mgl64.Mat4, ok bool) {
	inverse = mgl64.Ident4()
	for c := range 4 {
		pivot := c
		for r := c + 1; r < 4; r++ {
			if math.Abs(m.At(r, c)) > math.Abs(m.At(pivot, c)) {
				pivot = r
			}
		}
		scale := 1 / m.At(pivot, c)
		for _, side := range [...]*mgl64.Mat4{&m, &inverse} {
			row := side.Row(pivot).Mul(scale)
			side.SetRow(pivot, side.Row(c))
			side.SetRow(c, row)
		}
		for r := range 4 {
			if factor := m.At(r, c); r != c {
				m.SetRow(r, m.Row(r).Sub(m.Row(c).Mul(factor)))
				inverse.SetRow(r, inverse.Row(r).Sub(inverse.Row(c).Mul(factor)))
			}
		}
	}
	return inverse, Finite(inverse[:]...) && Finite(m[:]...)
}

// Corner is one of a box's eight.
func Corner(low, high mgl64.Vec3, i int) mgl64.Vec4 {
	for axis := range 3 {
		if i>>axis&1 == 1 {
			low[axis] = high[axis]
		}
	}
	return low.Vec4(1)
}

// BoxAround is the least box along the axes that holds a box after a transform.
func BoxAround(m mgl64.Mat4, low, high mgl64.Vec3) (least, most mgl64.Vec3) {
	least = mgl64.Vec3{1, 1, 1}.Mul(math.Inf(1))
	most = least.Mul(-1)
	for c := range 8 {
		for axis, x := range m.Mul4x1(Corner(low, high, c)).Vec3() {
			least[axis], most[axis] = min(least[axis], x), max(most[axis], x)
		}
	}
	return least, most
}

// NormalMatrix takes normals to the world, keeping their lengths near 1 in any unit.
func NormalMatrix(toWorld mgl64.Mat4) mgl64.Mat3 {
	inverse, _ := Invert(toWorld)
	m, largest := inverse.Mat3().Transpose(), 0.0
	for _, v := range m {
		largest = max(largest, math.Abs(v))
	}
	return m.Mul(1 / largest)
}

// Rows gives an affine matrix as kernels take it.
func Rows(m mgl64.Mat4) (rows [3]mgl32.Vec3, shift mgl32.Vec3) {
	for i := range rows {
		rows[i] = Narrow3(m.Row(i).Vec3())
	}
	return rows, Narrow3(m.Col(3).Vec3())
}
