package scene

import (
	"cmp"
	"errors"
	"math"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
)

// LightMode is how light reaches volumes.
type LightMode int

const (
	PlainLight LightMode = iota // lamps that nothing blocks
	Shadows                     // volumes dim the key light and the ambient light for each other
	Traced                      // paths of light scatter through volumes many times
)

// Lighting is a scene's light. The zero value is plain, with a key light above and left of the eye.
type Lighting struct {
	Mode LightMode
	// Direction points towards the key light, in the world. If it is zero, the light moves with the eye.
	Direction mgl32.Vec3

	// The rest apply to Traced.

	Samples int // paths a pixel; default 256
	Bounces int // the most times that a path scatters; default 8
	// Anisotropy, from -0.95 to 0.95, is the mean cosine of scattering in clouds. It is forwards if positive.
	Anisotropy float32
	// Ambient is the environment's share of the light, up to 1; default 0.2. The key light has the rest.
	Ambient float32
	// Sky and Ground are the environment's colours, towards the key light and away from it. They default to white and a warm grey.
	Sky, Ground mgl32.Vec3
	Exposure    float32 // scales the light before it is toned; default 1
}

var defaultLighting = Lighting{Samples: 256, Bounces: 8, Ambient: 0.2, Sky: mgl32.Vec3{1, 1, 1}, Ground: mgl32.Vec3{0.55, 0.52, 0.5}, Exposure: 1}

var lightingTable = property.NewTable(
	property.NewRow("mode", "Light", property.Choice[LightMode]("plain", "shadows", "traced"), func(l *Lighting) *LightMode { return &l.Mode }).WithCaptions(
		"Plain: lamps that nothing blocks", "Shadows: volumes shade each other", "Traced: light scatters many times, and the picture clears at rest"),
	property.NewRow("direction", "Key light", tripleType("direction", -math.MaxFloat32, math.MaxFloat32), func(l *Lighting) *mgl32.Vec3 { return &l.Direction }),
	tracedRow("samples", "Samples", property.Number(1, 1<<20), 0, func(l *Lighting) *int { return &l.Samples }).AsSize().WithSlider(1, 4096),
	tracedRow("bounces", "Bounces", property.Number(1, 1024), 0, func(l *Lighting) *int { return &l.Bounces }).WithSlider(1, 32).AsAdvanced(),
	tracedRow("anisotropy", "Forward scattering", property.Number[float32](-0.95, 0.95), 0, func(l *Lighting) *float32 { return &l.Anisotropy }).AsAdvanced(),
	tracedRow("ambient", "Ambient share", property.Number[float32](0, 1), 1e-6, func(l *Lighting) *float32 { return &l.Ambient }),
	tracedRow("sky", "Sky", tripleType("rgb", 0, 1), nearlyBlack, func(l *Lighting) *mgl32.Vec3 { return &l.Sky }).AsAdvanced(),
	tracedRow("ground", "Ground", tripleType("rgb", 0, 1), nearlyBlack, func(l *Lighting) *mgl32.Vec3 { return &l.Ground }).AsAdvanced(),
	tracedRow("exposure", "Exposure", property.Number[float32](1e-6, 1e6), 0, func(l *Lighting) *float32 { return &l.Exposure }).AsSize().WithSlider(0.125, 8),
)

var nearlyBlack = mgl32.Vec3{0, 0, 0.001}

func tracedRow[T comparable](name, label string, t property.Type[T], nearlyZero T, field func(*Lighting) *T) property.Row[Lighting] {
	if *field(&defaultLighting) != *new(T) {
		t = property.OrNull(t, nearlyZero)
	}
	return property.NewRow(name, label, t, field).WithDefault(*field(&defaultLighting)).OnlyIf("mode", "traced")
}

func tripleType(kind string, least, most float32) property.Type[mgl32.Vec3] {
	return property.Type[mgl32.Vec3]{
		Description: property.Description{Type: kind},
		Codec:       func(v *mgl32.Vec3, _ float64) property.Codec { return property.Numbers(v[:]) },
		Check: func(v mgl32.Vec3) error {
			return cmp.Or(property.Between(v[0], least, most), property.Between(v[1], least, most), property.Between(v[2], least, most))
		},
	}
}

func (l Lighting) filled() Lighting {
	d := &defaultLighting
	l.Samples, l.Bounces, l.Ambient = cmp.Or(l.Samples, d.Samples), cmp.Or(l.Bounces, d.Bounces), cmp.Or(l.Ambient, d.Ambient)
	l.Sky, l.Ground, l.Exposure = cmp.Or(l.Sky, d.Sky), cmp.Or(l.Ground, d.Ground), cmp.Or(l.Exposure, d.Exposure)
	return l
}

// Lighting is as it was set.
func (s *Scene) Lighting() Lighting { return zero.IfNil(s).lighting }

// SetLighting refuses a bad one with [ErrStyle], and then changes nothing.
func (s *Scene) SetLighting(l Lighting) error {
	err := cmp.Or(s.check(), checkStyle(lightingTable, l))
	if err != nil {
		return failed("set lighting", err)
	}
	if l.Mode != s.lighting.Mode {
		err = s.shadows.Close()
		for _, v := range s.views {
			err = errors.Join(err, v.targets.film.Close(), v.edges.film.Close())
		}
	}
	s.lighting = l
	return failed("set lighting", err)
}

// LightingProperties are the fields of [Lighting], as [Layer] has those of a style.
func (s *Scene) LightingProperties() []Property {
	return lightingTable.Bind(nil, property.Access[Lighting]{Get: s.Lighting, Set: s.SetLighting, Shown: func() Lighting { return s.Lighting().filled() }})
}

// SetProgressive has a Draw with [Traced] light take only the samples that keep it quick, and one with
// paged volumes wait for no brick. Draw again until [Scene.Converged]. It is off at first, and a Draw is complete.
func (s *Scene) SetProgressive(on bool) { zero.IfNil(s).progressive = on }

// Converged reports whether the last Draw's picture is final, as it always is unless the scene is progressive.
func (s *Scene) Converged() bool { return s.Progress() == 1 }

// Progress is the share of its samples and bricks that the last Draw's picture has, which is 1 once it has converged.
func (s *Scene) Progress() float64 { return 1 - zero.IfNil(s).lacking }

func (l *Lighting) key(f *space.Frustum) mgl32.Vec3 {
	if l.Direction == (mgl32.Vec3{}) {
		return mgl32.Vec3{-0.45, 0.60, 0.6614378}
	}
	return space.Narrow3(f.Rotation.Mul3x1(space.Widen3(l.Direction)).Normalize())
}

// allLight is the radiance of a white surface that faces the key light under a white environment.
const allLight = 1.25

func (s *Scene) tracing() (t raycast.Tracing) {
	l := s.lighting.filled()
	for i := range 3 {
		radiance := func(color mgl32.Vec3) float32 {
			return allLight * l.Ambient * float32(math.Pow(float64(color[i]), 2.2))
		}
		t.Sky[i], t.Ground[i] = radiance(l.Sky), radiance(l.Ground)
	}
	t.Key, t.Anisotropy, t.Bounces = allLight*math.Pi*(1-l.Ambient), l.Anisotropy, int32(l.Bounces)
	t.Exposure, t.Samples, t.Progressive = l.Exposure, l.Samples, s.progressive
	return t
}

// meetsLight reports whether the volume is matter, as a projection is not.
func (v *Volume) meetsLight() bool {
	return v.field.Filled() && v.style.Mode != Hidden && (v.field.Labels || v.style.Mode == Composite || v.style.Mode == Iso)
}

func (v *Volume) isTraced() bool { return v.scene.lighting.Mode == Traced && v.meetsLight() }

// media lists the volumes that light meets, also those outside the picture. The list lasts until the next.
func (v *View) media() ([]raycast.Member, error) {
	s := v.scene
	s.media = s.media[:0]
	for _, l := range s.layers {
		if volume, ok := l.(*Volume); ok && v.shows(l) && volume.meetsLight() {
			m, err := volume.medium(v.frame.Stream)
			if err != nil {
				return nil, err
			}
			s.media = append(s.media, m)
		}
	}
	return s.media, nil
}

// shade brings the scene's shadows up to date for this view.
func (v *View) shade() error {
	if v.scene.lighting.Mode != Shadows {
		return nil
	}
	media, err := v.media()
	if err != nil || len(media) == 0 {
		return err
	}
	return v.scene.shadows.Prepare(&v.frame.Frame, media)
}

func (v *View) trace(fragments raycast.Fragments, to raycast.Target) error {
	s, f, tracing := v.scene, &v.frame, v.scene.tracing()
	media, err := v.media()
	if err != nil {
		return err
	}
	samples, err := s.mixer.Trace(&f.Frame, media, s.projections, fragments, to, &f.into.film, &tracing)
	if err == nil {
		s.lacking = max(s.lacking, 1-float64(samples)/float64(tracing.Samples))
	}
	return err
}

// writeTracedDepths gives traced surfaces the depth that they have in other light.
func (v *View) writeTracedDepths() error {
	f := &v.frame
	for _, c := range f.castings {
		if c.isTraced() && c.volume.isSolid() {
			look := c.volume.look()
			if err := c.volume.caster.CastDepths(&f.Frame, &look, f.rayTarget(true)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c casting) isTraced() bool { return c.volume != nil && c.volume.isTraced() }
