package scene

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// sheet is the slices of one plane in one view. The device paints them into one
// picture, which OpenGL then draws on each one's polygon.
type sheet struct {
	scene *Scene
	parts []sheetPart // by their volumes' order, but label maps last

	picture *interop.Texture[[4]uint8]
	area    image.Rectangle
	painted []raycast.Painting
	wanted  []raycast.Painting
}

type sheetPart struct {
	volume  *Volume
	plane   Plane
	section raycast.Section
	corners int

	// Pointers passed to go-gl escape, so these live here.
	polygon [raycast.MaxCorners]mgl32.Vec3
	toClip  mgl32.Mat4
}

var slicePass = canvas.Program("slice.vert", "slice.frag")

// gatherSheets sorts the slices that the view shows by their planes.
func (v *View) gatherSheets() {
	for _, s := range v.sheets {
		clear(s.parts)
		s.parts = s.parts[:0]
	}
	for _, l := range v.scene.layers {
		switch l := l.(type) {
		case *Volume:
			if v.isCut() {
				v.addToSheet(l, v.cut)
			}
		case *Slice:
			if v.shows(l) && !v.isCut() {
				v.addToSheet(l.volume, l.plane)
			}
		}
	}
}

func (v *View) addToSheet(volume *Volume, plane Plane) {
	if !volume.field.Filled() || !v.shows(volume) {
		return
	}
	i := slices.IndexFunc(v.sheets, func(s *sheet) bool { return len(s.parts) == 0 || s.takes(volume, plane) })
	if i < 0 {
		i, v.sheets = len(v.sheets), append(v.sheets, &sheet{scene: v.scene})
	}
	s := v.sheets[i]
	at, _ := slices.BinarySearchFunc(s.parts, volume, func(p sheetPart, v *Volume) int {
		return cmp.Or(cmp.Compare(space.Flag(p.volume.field.Labels), space.Flag(v.field.Labels)), p.volume.id-v.id)
	})
	s.parts = slices.Insert(s.parts, at, sheetPart{volume: volume, plane: plane})
}

// takes reports whether a plane is the sheet's, to a hundredth of a voxel.
func (s *sheet) takes(v *Volume, plane Plane) bool {
	first := &s.parts[0]
	toWorld := first.volume.field.Place.ToWorld
	own, other := planeIn(toWorld, first.plane), planeIn(toWorld, plane)
	apart := own.Sub(other.Mul(math.Copysign(1, own.Vec3().Dot(other.Vec3()))))
	for i := range 8 {
		if !(math.Abs(apart.Dot(space.Corner(mgl64.Vec3{}, first.volume.field.Extent(), i))) < 0.01) {
			return false
		}
	}
	return !slices.ContainsFunc(s.parts, func(p sheetPart) bool { return p.volume == v })
}

func (s *sheet) prepare(f *frame) (coverage, error) {
	s.area, s.wanted = image.Rectangle{}, s.wanted[:0]
	for i := range s.parts {
		p, toWorld := &s.parts[i], s.parts[i].volume.field.Place.ToWorld
		low, high := p.volume.cropped()
		p.section = raycast.NewSection(planeIn(toWorld, p.plane), low, high)
		if p.corners = p.section.Outline(&p.polygon); p.corners >= 3 {
			s.area = s.area.Union(f.Cover(f.View.Mul4(toWorld), low, high))
		}
	}
	for i := range s.parts {
		p := &s.parts[i]
		coat, err := s.coat(f, i)
		if err != nil {
			return absent, err
		}
		painting, facing := p.section.Painting(&coat, f.ToWindow.Mul4(f.View.Mul4(coat.ToWorld)), s.area)
		if !facing {
			return absent, nil
		}
		s.wanted = append(s.wanted, painting)
	}
	if s.area.Empty() {
		return absent, nil
	}
	return opaque, s.paint(f)
}

func (s *sheet) coat(f *frame, part int) (raycast.Coat, error) {
	v := s.parts[part].volume
	painter := cmp.Or(s.scene.painter(v.style.ColorBy), v)
	if err := errors.Join(v.sendStyle(f.Stream), painter.sendStyle(f.Stream)); err != nil {
		return raycast.Coat{}, err
	}
	c := raycast.Coat{Paint: painter.paint(), ToWorld: v.field.Place.ToWorld, Covering: raycast.Over, Opacity: v.sliceOpacity()}
	switch {
	case len(s.parts) == 1:
		c.Covering = raycast.Alone
	case part == 0:
		c.Covering = raycast.First
	case v.style.Additive:
		c.Covering = raycast.Added
	}
	if v.style.Outline {
		c.Outline = 2 * f.Grain
	}
	return c, nil
}

func (s *sheet) paint(f *frame) (err error) {
	if slices.Equal(s.painted, s.wanted) {
		return nil
	}
	m, size := &s.scene.mapper, cudamem.Size{W: f.Viewport.Dx(), H: f.Viewport.Dy()}
	if s.painted = s.painted[:0]; s.picture == nil {
		if err = m.Release(); err == nil {
			s.picture, err = interop.NewTexture[[4]uint8](m.Context, interop.TextureOptions{Size: size, Access: interop.Retained})
		}
	} else if have := s.picture.Size(); have.W < size.W || have.H < size.H {
		err = errors.Join(m.Release(), s.picture.Resize(cudamem.Size{W: max(have.W, size.W), H: max(have.H, size.H)}))
	}
	if err == nil {
		err = m.Hold(f.Stream)
	}
	for i := 0; i < len(s.wanted) && err == nil; i++ {
		err = s.wanted[i].Paint(&f.Frame, core.Region(s.picture.Array(m.Mapping, 0, 0)))
	}
	if err == nil {
		s.painted = append(s.painted, s.wanted...)
	}
	return err
}

func (s *sheet) draw(f *frame) error {
	previous, err := s.scene.passes.Use(slicePass)
	if err != nil {
		return err
	}
	defer previous.Restore()
	defer s.scene.passes.GL.BindUnit(0, gl.TEXTURE_2D, s.picture.GL()).Restore()
	// The locations are those of slice.vert and slice.frag.
	halfW, halfH := float32(f.Viewport.Dx())/2, float32(f.Viewport.Dy())/2
	gl.Uniform4f(4, halfW, halfH*float32(f.Up), halfW-float32(s.area.Min.X), halfH-float32(s.area.Min.Y))
	for i := range s.parts {
		if p := &s.parts[i]; p.corners >= 3 {
			p.toClip = space.Narrow(f.Clip.Mul4(f.View).Mul4(p.volume.field.Place.ToWorld))
			gl.UniformMatrix4fv(0, 1, false, &p.toClip[0])
			gl.Uniform3fv(8, int32(p.corners), &p.polygon[0][0])
			gl.DrawArrays(gl.TRIANGLE_FAN, 0, int32(p.corners))
		}
	}
	return nil
}

// pick finds the last volume that shows, or of those that add their light the brightest.
func (s *sheet) pick(sight *space.Sight) (best contact, err error) {
	for i := range s.parts {
		v := s.parts[i].volume
		low, high := v.cropped()
		distance, voxel, ok := sight.Cross(&v.field.Place, planeIn(v.field.Place.ToWorld, s.parts[i].plane), low, high)
		if !ok || !v.field.Filled() {
			continue
		}
		c := contact{layer: v, alpha: 1, distance: distance, index: voxel}
		if c.value, err = v.field.Voxel(sight.Stream, voxel); err != nil {
			return contact{}, err
		}
		if c.brightness = v.level(c.value, v.window()); v.field.Labels {
			c.brightness = float64(space.Flag(!v.Label(int64(c.value)).Hidden))
		} else if v.style.Additive {
			color := v.sliceColors().At(float32(c.brightness))
			c.brightness = float64(max(color[0], color[1], color[2]))
		}
		if !math.IsNaN(c.value) && (i == 0 || c.brightness > 0 && (!v.style.Additive || c.brightness > best.brightness)) {
			best = c
		}
	}
	return best, nil
}
