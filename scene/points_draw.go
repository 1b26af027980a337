package scene

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
)

var (
	spherePass = canvas.Program("point.vert", "sphere.frag")
	spritePass = canvas.Program("point.vert", "sprite.frag")
)

// quadCorners is how many vertices point.vert makes of a point.
const quadCorners = 6

// manySpheres is the number from which the device draws them, and they begin to darken each other.
const manySpheres = 50_000

// noOcclusion is the most that changes no pixel.
const noOcclusion = 1e-4

func (p *Points) occlusion() float32 {
	return cmp.Or(p.style.Occlusion, 0.5*min(max(float32(p.count)/manySpheres-1, 0), 1))
}

// byDevice reports whether the device draws the points. Both ways give spheres one picture.
func (p *Points) byDevice() bool {
	return p.style.Shape == Dots || p.style.Shape == Spheres && p.spread == nil && (p.count >= manySpheres || p.occlusion() > noOcclusion && !p.style.Unlit)
}

func (p *Points) prepare(f *frame) (coverage, error) {
	if p.style.Shape == Dots {
		return absent, nil
	} else if p.spread != nil {
		return absent, fmt.Errorf("%w: points that are split among ranks can only be dots", errors.ErrUnsupported)
	}
	if p.borrows() {
		if err := p.packBorrowed(f.Stream); err != nil {
			return absent, err
		}
	}
	switch err := p.vertices.Refresh(f.Stream); {
	case err != nil || p.vertices.Count == 0 || p.byDevice():
		return absent, err
	case p.style.Shape == Sprites:
		return glowing, checkQuads(p.vertices.Count)
	}
	return opaque, nil
}

func checkQuads(count int) error {
	if count > math.MaxInt32/quadCorners {
		return fmt.Errorf("%w: %d points are too many for OpenGL; draw them as Spheres or Dots", cudamem.ErrSize, count)
	}
	return nil
}

// packBorrowed counts the points, and takes a snapshot if OpenGL is to draw them.
func (p *Points) packBorrowed(stream *cudamem.Stream) error {
	for p.vertices.Count = 0; ; {
		columns, err := p.columns(stream)
		if p.count = columns.Count(); err != nil || p.count == 0 || p.byDevice() {
			return err
		}
		if err := checkQuads(p.count); err != nil {
			return err
		}
		// Views of the host's buffers end with the mapping.
		if unmapped, err := p.vertices.Reserve(p.count, columns.HasRadii()); err != nil {
			return err
		} else if !unmapped {
			return p.vertices.Pack(stream, &columns)
		}
	}
}

func (p *Points) draw(f *frame) error {
	files := spherePass
	if p.style.Shape == Sprites {
		files = spritePass
		gl.DepthMask(false)
		gl.Enable(gl.BLEND)
		gl.BlendFuncSeparate(gl.ONE, gl.ONE, gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	}
	previous, err := p.scene.passes.Use(files)
	if err != nil {
		return err
	}
	defer previous.Restore()
	defer p.vertices.Bind(p.scene.passes.GL).Restore()
	defer p.vertices.BindRadii(p.scene.passes.GL).Restore()
	// The locations are those of point.vert and sphere.frag.
	p.matrices = [...]mgl32.Mat4{space.Narrow(f.View.Mul4(p.vertices.Placed(p.place.ToWorld))), space.Narrow(f.Clip), space.Narrow(f.ToWindow)}
	gl.UniformMatrix4fv(0, 1, false, &p.matrices[0][0])
	gl.UniformMatrix4fv(4, 1, false, &p.matrices[1][0])
	gl.Uniform2f(8, p.radius()*float32(f.Scale()), float32(f.ClipPixelSize()*float64(f.Grain)))
	if p.style.Shape == Spheres {
		gl.UniformMatrix4fv(12, 1, false, &p.matrices[2][0])
		gl.Uniform1i(16, int32(space.Flag(!p.style.Unlit)))
	}
	gl.DrawArrays(gl.TRIANGLES, 0, int32(quadCorners*p.vertices.Count))
	return nil
}

// plan covers the viewport, since the points may have left their bounds.
func (p *Points) plan(f *frame) casting {
	if !p.byDevice() || !p.borrows() && p.vertices.Count == 0 {
		return casting{}
	}
	return casting{coverage: opaque, area: image.Rectangle{Max: f.Viewport.Size()}}
}

// adopted is the points, ready for kernels.
func (p *Points) adopted(stream *cudamem.Stream) (geometry.Columns, error) {
	columns, err := p.columns(stream)
	if err == nil {
		err = p.vertices.Adopt(stream, &columns)
	}
	return columns, err
}

func (p *Points) cast(f *frame, blend bool) error {
	columns, err := p.adopted(f.Stream)
	if err != nil {
		return err
	}
	cloud := geometry.Cloud{Buffer: &p.vertices, Columns: columns, ToWorld: p.place.ToWorld, Unlit: p.style.Unlit}
	to := geometry.Target{Picture: f.picture(), Depths: f.depths(), Blend: blend}
	if p.style.Shape == Dots {
		return p.raster.DrawDots(&f.Frame, &cloud, to)
	}
	occlusion := p.occlusion()
	return p.raster.DrawSpheres(&f.Frame, &cloud, float64(p.radius()), occlusion*space.Flag(occlusion > noOcclusion), to)
}

func (p *Points) pickKind() pickKind {
	if p.style.Shape == Sprites {
		return glass
	}
	return solidSurface
}

func (p *Points) pick(s *space.Sight) (_ contact, err error) {
	columns := p.vertices.Columns()
	if p.byDevice() {
		if columns, err = p.adopted(s.Stream); err != nil {
			return contact{}, err
		}
	}
	var found geometry.Pick
	if p.style.Shape == Dots {
		found, err = p.vertices.PickDots(s, p.place.ToWorld, &columns)
	} else {
		found, err = p.vertices.PickSpheres(s, p.place.ToWorld, &columns, float64(p.radius()))
	}
	return vertexContact(p, found), err
}
