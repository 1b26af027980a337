package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/mesh"
)

//go:embed wing.obj
var wing []byte

// body is triangles around the origin, scaled to suit a tunnel that is 1 across.
type body struct {
	corners []mgl32.Vec3 // three for each triangle
	sides   mgl32.Vec3   // of their bounds
}

// readBody reads the wing if path is empty.
func readBody(path string) (body, error) {
	if path == "" {
		folder, err := os.MkdirTemp("", "tunnel")
		if err != nil {
			return body{}, err
		}
		defer func() { _ = os.RemoveAll(folder) }()
		path = filepath.Join(folder, "wing.obj")
		if err := os.WriteFile(path, wing, 0o600); err != nil {
			return body{}, err
		}
	}
	m, err := mesh.Read(path)
	if err != nil {
		return body{}, err
	}
	low, high, _ := m.Bounds()
	if !(m.Area() > 0) {
		return body{}, fmt.Errorf("%s has no triangles for the wind to meet", path)
	}
	sides := mgl64.Vec3(high).Sub(low)
	centre, scale := sides.Mul(0.5).Add(low), min(0.8/sides[0], 0.55/sides[1], 0.3/sides[2])
	scaled := func(v mgl64.Vec3) mgl32.Vec3 {
		return mgl32.Vec3{float32(v[0] * scale), float32(v[1] * scale), float32(v[2] * scale)}
	}
	b := body{sides: scaled(sides)}
	for _, triangle := range m.Triangles {
		for _, i := range triangle {
			b.corners = append(b.corners, scaled(mgl64.Vec3(m.Positions[i]).Sub(centre)))
		}
	}
	return b, nil
}

// length is what the Reynolds number and the coefficients of force go by.
func (b *body) length() float32 { return max(b.sides[0], b.sides[1], b.sides[2]) }
