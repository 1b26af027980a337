package scene

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Slice is an opaque plane through a volume, drawn by OpenGL from the volume's
// texture. It follows the style's range, colours, crop box and Nearest.
type Slice struct {
	member
	volume   *Volume
	plane    Plane
	colors   *render.Texture
	revision int // of the transfer function that colors has

	// Pointers passed to go-gl escape, so these live here.
	polygon [maxCorners]mgl32.Vec3
	toClip  mgl32.Mat4
}

// maxCorners is a square's four, and one for each face of the box that cuts it.
const maxCorners = 10

var errPlane = fmt.Errorf("%w: a plane needs a finite point and a normal", cudamem.ErrInvalid)

// AddSlice adds a slice through one of the scene's volumes.
func (s *Scene) AddSlice(v *Volume, plane Plane) (*Slice, error) {
	switch err := cmp.Or(s.check(), v.check()); {
	case err != nil:
		return nil, failed("add slice", err)
	case v.scene != s:
		return nil, failed("add slice", fmt.Errorf("%w: the volume is in another scene", cudamem.ErrInvalid))
	case !plane.valid():
		return nil, failed("add slice", errPlane)
	}
	colors, err := render.NewTexture(render.TextureOptions{Width: bins, Height: 1, Nearest: true})
	if err != nil {
		return nil, failed("add slice", err)
	}
	slice := &Slice{member: member{scene: s, kind: "slice"}, volume: v, plane: plane, colors: colors}
	if err = s.release(); err == nil {
		err = v.store.SetAccess(interop.Retained) // from now on OpenGL reads the voxels
	}
	if err == nil {
		err = s.join(slice)
	}
	if err != nil {
		return nil, failed("add slice", errors.Join(err, colors.Close()))
	}
	return slice, nil
}

// AxisPlane passes through the centres of the voxels that have an index along
// axis 0, 1 or 2, and faces towards higher ones. Any other axis gives a plane
// that is refused where it is used.
func (v *Volume) AxisPlane(axis int, index float32) Plane {
	if v == nil || axis < 0 || axis > 2 {
		return Plane{}
	}
	point := v.extent().Mul(0.5)
	point[axis] = float64(index) + 0.5
	return Plane{narrow3(v.toWorld.Mul4x1(point.Vec4(1)).Vec3()), narrow3(v.fromWorld.Row(axis).Vec3().Normalize())}
}

// Volume is what the slice goes through.
func (s *Slice) Volume() *Volume { return zero.IfNil(s).volume }

// Plane is where the slice is.
func (s *Slice) Plane() Plane { return zero.IfNil(s).plane }

// SetPlane moves the slice.
func (s *Slice) SetPlane(plane Plane) error {
	err := zero.IfNil(s).check()
	if err == nil && !plane.valid() {
		err = errPlane
	}
	if err == nil {
		s.plane = plane
	}
	return failed("move slice", err)
}

// Close removes the slice from the scene.
func (s *Slice) Close() error {
	return zero.IfNil(s).leave(s, func() error { return s.colors.Close() })
}

func (s *Slice) bounds() (render.Bounds, bool)                       { return render.Bounds{}, false }
func (s *Slice) resources(all []interop.Resource) []interop.Resource { return all }

func (s *Slice) prepare(f *frame) (coverage, error) {
	v := s.volume
	if !v.filled || v.hidden {
		return absent, nil
	}
	if !v.prepared() {
		if err := v.scene.hold(f.stream); err != nil {
			return absent, err
		}
		if err := v.prepareTransfer(f.stream); err != nil {
			return absent, err
		}
	}
	return opaque, s.updateColors()
}

func (s *Slice) updateColors() error {
	v := s.volume
	if s.revision == v.transfer.revision {
		return nil
	}
	s.revision = v.transfer.revision
	colors := v.style.Colors
	if len(colors) == 0 {
		colors = gray
	}
	var texels [bins][4]uint8
	colors.tabulate(texels[:])
	return render.UploadTexture(s.colors, texels[:])
}

func (s *Slice) draw(f *frame) error {
	v, c := s.volume, s.scene.passes.gl
	corners := s.cut()
	if corners < 3 {
		return nil
	}
	previous, err := s.scene.passes.use(slicePass)
	if err != nil {
		return err
	}
	defer previous.Restore()
	defer c.BindUnit(0, gl.TEXTURE_3D, v.store.GL()).Restore()
	defer c.BindUnit(1, gl.TEXTURE_2D, s.colors.GL()).Restore()
	s.toClip = narrow(f.projection.Mul4(f.view).Mul4(v.toWorld))
	// The locations are those of slice.vert and slice.frag.
	gl.UniformMatrix4fv(0, 1, false, &s.toClip[0])
	gl.Uniform2f(4, v.transfer.levels.scale, v.transfer.levels.bias)
	gl.Uniform1i(5, int32(flag(v.style.Nearest)))
	gl.Uniform3fv(8, int32(corners), &s.polygon[0][0])
	gl.DrawArrays(gl.TRIANGLE_FAN, 0, int32(corners))
	return nil
}

// cut finds the polygon where the plane crosses the volume, and counts its corners.
func (s *Slice) cut() int {
	low, high := s.volume.cropped()
	plane := planeIn(s.volume.toWorld, s.plane)
	normal, centre, reach := plane.Vec3(), low.Add(high).Mul(0.5), high.Sub(low).Len()
	centre = centre.Sub(normal.Mul(plane.Dot(centre.Vec4(1))))
	across := mgl64.Vec3{1, 0, 0}
	if math.Abs(normal.X()) > 0.5 {
		across = mgl64.Vec3{0, 1, 0}
	}
	u := normal.Cross(across).Normalize().Mul(reach)
	w := normal.Cross(u)

	var kept, next [maxCorners]mgl64.Vec3
	corners := append(kept[:0], centre.Add(u), centre.Add(w), centre.Sub(u), centre.Sub(w))
	for face := range 6 {
		height := func(p mgl64.Vec3) float64 {
			if face < 3 {
				return p[face] - low[face]
			}
			return high[face-3] - p[face-3]
		}
		inside := next[:0]
		for i, a := range corners {
			b := corners[(i+1)%len(corners)]
			ha, hb := height(a), height(b)
			if ha >= 0 {
				inside = append(inside, a)
			}
			if ha*hb < 0 {
				inside = append(inside, a.Add(b.Sub(a).Mul(ha/(ha-hb))))
			}
		}
		corners = kept[:copy(kept[:], inside)]
	}
	for i, p := range corners {
		s.polygon[i] = narrow3(p)
	}
	return len(corners)
}
