package raycast

import (
	"image"
	"math"

	"github.com/go-cugl/cugl/internal/core"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// Mode is what a ray makes of the values that it passes.
type Mode int

// These are in the order of package scene's.
const (
	Composite Mode = iota
	MIP
	MinIP
	Average
	Iso
)

// MaxClips is the most clip planes.
const MaxClips = len(kernel.Cast{}.Planes)

// Look is a volume's style but for its transfer function, with every default
// filled in. Places are in texture coordinates.
type Look struct {
	Mode                   Mode
	Low, High              mgl64.Vec3
	Clips                  [MaxClips]mgl64.Vec4 // with normals of length 1
	ClipCount              int
	Unit                   float64
	Step                   float32
	GradientOpacity        [2]float32
	Unlit, Nearest, Jitter bool
	Paint                  Paint // for Iso, if it takes another field's colours
	Emission               float32
	Shadows                *Shadows // that are ready for the frame, if it has any
	Caching                bool     // spare memory may be spent on speed
}

func (l *Look) isPlain() bool {
	return l.Mode == Composite && l.Unlit && l.GradientOpacity == [2]float32{}
}

func (l *Look) shadows() core.Sampler {
	if l.Shadows == nil || l.Unlit {
		return core.Sampler{}
	}
	return l.Shadows.light.sampler
}

func (caster *Caster) params(f *space.Frustum, area image.Rectangle, look *Look) kernel.Cast {
	t, place, extent := &caster.transfer, &caster.field.Place, caster.field.Extent()
	ramp := caster.ramp(t.bounds)
	if caster.field.Labels {
		ramp = space.Ramp{Levels: space.Levels{Scale: 1}}
	}
	c := kernel.Cast{
		PlaneCount: int32(look.ClipCount), Step: look.Step, Jitter: space.Flag(look.Jitter), Lighting: space.Flag(!look.Unlit), Key: f.Key,
		Log: kernel.Logarithm(ramp.Log), Levels: kernel.Levels(ramp.Levels),
		Extinction: t.extinction, FirstVisible: t.firstVisible, Iso: t.iso, Cells: caster.field.Cells.Layout(),
	}
	if look.Mode == Average && ramp.Log.Scale != 0 { // the mean is of the values themselves
		c.Log, c.Levels, c.MeanLevels = kernel.Logarithm{}, kernel.Levels(ramp.Log), c.Levels
	}
	if look.Nearest && !caster.field.Labels { // the samples then only search for what to skip
		c.Nearest, c.Step, c.Jitter = 1, 0.875, 0
	}
	if caster.field.Labels {
		c.Nearest, c.Step, c.Jitter = int32(space.Flag(look.Nearest)), min(look.Step, 0.5), 0
	}
	low, high := look.Low, look.High
	c.Corner, c.Extent = pixelsOf(area)
	aim(&c, f, place.FromWorld.Mul4(f.FromEye), nearDepth(f, f.View.Mul4(place.ToWorld), look))
	// Unfiltered, a sample exactly on a cut would read the voxel beyond it.
	inset := float64(space.Flag(look.Nearest)) / 64
	for i, n := range extent {
		c.BoxMin[i], c.BoxMax[i] = float32(low[i]+min(inset, low[i])), float32(high[i]-min(inset, n-high[i]))
	}
	if c.PastCut = math.MaxFloat32; look.ClipCount > 0 || low != (mgl64.Vec3{}) || high != extent {
		c.PastCut = 1.0 / 8
	}
	for i, p := range look.Clips[:look.ClipCount] {
		c.Planes[i] = space.Narrow3(p.Vec3()).Vec4(float32(p.W() - inset))
	}
	if g := look.GradientOpacity; g != [2]float32{} {
		c.GradientScale, c.GradientBias = 1/(g[1]-g[0]), -g[0]/(g[1]-g[0])
	}

	if look.Shadows != nil {
		c.ToShadows = look.Shadows.reading(f, place.ToWorld)
	}

	// Only the view's rotation counts, so that one that scales changes no opacity.
	toEye := f.Rotation.Mul3(place.ToWorld.Mat3()).Mul(1 / look.Unit)
	gradient := f.Rotation.Mul3(place.FromWorld.Mat3().Transpose()).Mul(look.Unit * float64(c.Levels.Scale) / 2)
	for i := range 3 {
		c.ToEye[i], c.Gradient[i] = space.Narrow3(toEye.Row(i)), space.Narrow3(gradient.Row(i))
	}
	return c
}

func transform(m mgl64.Mat4) (t kernel.Transform) {
	t.Rows, t.Shift = space.Rows(m)
	return t
}

func pixelsOf(area image.Rectangle) (corner, extent [2]int32) {
	return [2]int32{int32(area.Min.X), int32(area.Min.Y)}, [2]int32{int32(area.Dx()), int32(area.Dy())}
}

// nearDepth is where rays start. A parallel view's near plane may be so far off that float32 would blur the voxels.
func nearDepth(f *space.Frustum, toEye mgl64.Mat4, look *Look) float64 {
	if !f.IsParallel() {
		return f.Near
	}
	margin := mgl64.Vec3{1, 1, 1}.Mul(look.High.Sub(look.Low).Len() / 8)
	near, _ := f.DepthsOf(toEye, look.Low.Sub(margin), look.High.Add(margin))
	return near
}

// aim fills in the rays, in the space that fromEye maps to. Directions are
// worked out here, in float64, as differences of nearby points would not be exact enough.
// They start at a window depth.
func aim(c *kernel.Cast, f *space.Frustum, fromEye mgl64.Mat4, near float64) {
	m := fromEye.Mul4(f.FromWindow)
	size := f.Viewport.Size()
	m = m.Mul(1 / m.Mul4x1(mgl64.Vec4{float64(size.X) / 2, float64(size.Y) / 2, near, 1}).W())
	perDepth := m.Col(2)
	for i, term := range [...]mgl64.Vec4{m.Col(3), m.Col(0), m.Col(1)} {
		c.Heading.W[i] = float32(term.W())
		if i == 0 {
			term = term.Add(perDepth.Mul(near))
		}
		heading := perDepth.Vec3().Mul(term.W()).Sub(term.Vec3().Mul(perDepth.W()))
		c.Near.Xyz[i], c.Near.W[i] = space.Narrow3(term.Vec3()), float32(term.W())
		c.Heading.Xyz[i] = space.Narrow3(heading.Mul(math.Copysign(1, f.Far-f.Near)))
	}
	c.NearDepth, c.FarDepth, c.WPerDepth = float32(near), float32(f.Far), float32(perDepth.W())
}
