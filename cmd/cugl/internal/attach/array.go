package attach

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/scene"
)

// ManyPoints are drawn as dots, not spheres.
const ManyPoints = 100_000

// layer is any of a scene's that holds data.
type layer interface {
	scene.Layer
	SetExactModel(mgl64.Mat4) error
	Refit()
	Clear() error
}

// identity is what a layer is kept under.
type identity struct {
	name    [64]byte
	channel int
}

func (l *Layer) identity() identity { return identity{l.stated.Name, l.Channel} }

// array is a published array's layer.
type array struct {
	identity
	layer layer
	shape
	look
	shownIn int // the number of the last frame that the layer showed, or 0
	empty   bool

	fitted fit
	held   []source // what the layer was last filled from
}

// shape is all that a layer is made for, besides its arrays and its look.
type shape struct {
	kind   wire.Kind
	labels bool
	split  bool // its pieces stay on their ranks
	size   [3]int
	voxel  scene.Voxel
	model  mgl64.Mat4
	flow   wire.Flow
}

func shapeOf(l *Layer, labels bool) shape {
	s := shape{kind: l.Kind, labels: labels, size: l.Size, model: l.Model, flow: l.Flow}
	for i := 0; i < len(l.Parts) && isVolume(l.Kind); i++ {
		if voxel := l.Parts[i].voxel(labels); i == 0 || voxel == s.voxel {
			s.voxel = voxel
		} else {
			s.voxel = scene.Float32
		}
	}
	return s
}

var narrowVoxels = map[driver.Scalar]scene.Voxel{
	driver.Uint8: scene.Uint8, driver.Int8: scene.Int8, driver.Uint16: scene.Uint16, driver.Int16: scene.Int16, driver.Float16: scene.Float16,
}

func (f *Form) voxel(labels bool) scene.Voxel {
	t := driver.Scalar(f.layout.Type)
	if voxel, found := narrowVoxels[t]; found && f.plain() != nil {
		return voxel
	} else if labels && (t == driver.Uint32 || t == driver.Uint64) {
		return scene.Uint32
	}
	return scene.Float32
}

func (s *shape) cells() cudamem.Size { return cudamem.Size{W: s.size[0], H: s.size[1], D: s.size[2]} }

// fills reports whether two shapes take up the same place.
func (s *shape) fills(other *shape) bool { return s.size == other.size && s.model == other.model }

// clear frees the layer's data, and keeps its style.
func (a *array) clear() error {
	if a.layer == nil || a.empty {
		return nil
	}
	a.empty, a.held = true, a.held[:0]
	return a.layer.Clear()
}

// replace makes a layer of another kind, for so many elements.
func (a *array) replace(sc *scene.Scene, s *shape, count int) (err error) {
	var made layer
	switch {
	case isVolume(s.kind) && s.split: // its pieces give it its size
		made, err = sc.AddVolume(scene.VolumeOptions{Size: cudamem.Size{W: 1, H: 1, D: 1}, Labels: s.labels})
	case isVolume(s.kind):
		made, err = sc.AddVolume(scene.VolumeOptions{Size: s.cells(), Voxel: s.voxel, Labels: s.labels})
	case s.kind == wire.Image:
		made, err = sc.AddImage(scene.ImageOptions{Size: s.cells()})
	case s.kind == wire.Points && count > ManyPoints:
		made, err = sc.AddPoints(scene.PointsOptions{Style: scene.PointStyle{Shape: scene.Dots}})
	case s.kind == wire.Points:
		made, err = sc.AddPoints(scene.PointsOptions{})
	case s.kind == wire.Mesh:
		made, err = sc.AddMesh(scene.MeshOptions{})
	case s.kind == wire.Glyphs:
		made, err = sc.AddGlyphs(scene.GlyphsOptions{})
	default:
		made, err = sc.AddLines(scene.LinesOptions{})
	}
	if err != nil {
		return err
	}
	if made.SetName(unnamed); a.layer != nil {
		made.SetVisible(a.layer.Visible())
		err = a.layer.Close()
	}
	*a = array{identity: a.identity, layer: made, shape: *s}
	return errors.Join(err, a.place(s))
}

// place leaves a vector field to its grid, so that vectors and seeds are in world units.
func (a *array) place(s *shape) error {
	if isFlow(s.kind) {
		a.layer.Refit()
		return nil
	}
	return a.layer.SetExactModel(s.model)
}

// reshape readies the layer for another array of its kind.
func (a *array) reshape(s *shape) (err error) {
	resized := a.empty || s.size != a.size
	volume, isVolume := a.layer.(*scene.Volume)
	if isVolume && !s.split && (resized || s.voxel != a.voxel || a.split) {
		err = volume.Resize(s.cells(), s.voxel)
	} else if image, is := a.layer.(*scene.Image); is && resized {
		err = image.Resize(s.cells())
	}
	if err != nil {
		return err
	}
	if a.empty = false; !a.fills(s) {
		err = a.place(s)
	}
	if err != nil {
		return err
	}
	before := a.shape
	if a.shape = *s; !isVolume || before.fills(s) {
		return nil
	}
	style := volume.Style()
	for i, clip := range style.Clips {
		style.Clips[i] = s.carry(volume, clip, &before)
	}
	for _, slice := range volume.Slices() {
		err = errors.Join(err, slice.SetPlane(s.carry(volume, slice.Plane(), &before)))
	}
	return errors.Join(err, volume.SetStyle(style), a.keepThin(volume, &before))
}

// box gives the corner at which the cells start, and the three edges from there.
func (s *shape) box() (corner mgl64.Vec3, edges mgl64.Mat3) {
	return s.model.Mul4x1(mgl64.Vec4{-0.5, -0.5, -0.5, 1}).Vec3(),
		s.model.Mat3().Mul3(mgl64.Diag3(mgl64.Vec3{float64(s.size[0]), float64(s.size[1]), float64(s.size[2])}))
}

// inverse is Inv for any determinant, however tiny.
func inverse(m mgl64.Mat3) mgl64.Mat3 {
	x, y, z := m.Cols()
	return mgl64.Mat3FromRows(y.Cross(z), z.Cross(x), x.Cross(y)).Mul(1 / m.Det())
}

// carry moves a plane through another shape to the same fractions of this one, which is the volume's.
func (s *shape) carry(volume *scene.Volume, p scene.Plane, from *shape) scene.Plane {
	oldCorner, oldEdges := from.box()
	corner, edges := s.box()
	stretch := edges.Mul3(inverse(oldEdges))
	normal := inverse(stretch).Transpose().Mul3x1(mgl64.Vec3{float64(p.Normal[0]), float64(p.Normal[1]), float64(p.Normal[2])}).Normalize()
	return volume.PlaneAt(corner.Add(stretch.Mul3x1(p.ExactPoint().Sub(oldCorner))), mgl32.Vec3{float32(normal[0]), float32(normal[1]), float32(normal[2])})
}
