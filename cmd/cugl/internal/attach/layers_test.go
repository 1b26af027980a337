package attach

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/live"
	"github.com/go-cugl/cugl/scene"
)

// publish gives a real publisher's frame, as a viewer gets it.
type publish func(arrays ...live.Array) *subscribe.Frame

func (r *rig) publisher() publish {
	livetest.PrivateFolder(r.t)
	p, s := must(live.New("sim", live.Options{})), must(subscribe.New("sim", (*core.Stream)(r.stream)))
	r.closers = append(r.closers, s.Close, p.Close)
	step := 0
	return func(arrays ...live.Array) (frame *subscribe.Frame) {
		step++
		devicetest.Check(r.t, p.PublishFrame(r.stream, live.Frame{Step: step, Arrays: arrays}))
		livetest.Eventually(r.t, "the frame", func() bool {
			frame = must(s.Next())
			return frame != nil && frame.Step == int64(step)
		})
		return frame
	}
}

// pieces gives the frames of real publishers of one name.
func (r *rig) pieces(count int, piece func(i int) (live.Options, []live.Array)) (frames []*subscribe.Frame) {
	livetest.PrivateFolder(r.t)
	all := must(subscribe.NewPieces("sim", (*core.Stream)(r.stream)))
	r.closers = append(r.closers, all.Close)
	for i := range count {
		options, arrays := piece(i)
		p := must(live.New("sim", options))
		r.closers = append(r.closers, p.Close)
		devicetest.Check(r.t, p.PublishFrame(r.stream, live.Frame{Arrays: arrays}))
	}
	livetest.Eventually(r.t, "the frames", func() bool {
		frames = must(all.Next())
		return frames != nil
	})
	return frames
}

// shot fits the camera and draws.
func (r *rig) shot() *image.RGBA {
	r.viewer.Camera().Distance = 0
	devicetest.Check(r.t, r.viewer.Run(nil))
	return (*image.RGBA)(new(*r.picture)) // which is opaque
}

// expectPicture compares what the display shows with what make adds to the scene by itself.
func (r *rig) expectPicture(what string, make func() (scene.Layer, error), frames ...*subscribe.Frame) {
	r.t.Helper()
	devicetest.Check(r.t, must(r.Show(frames...)).Skipped)
	got := r.shot()
	devicetest.NoAllocations(r.t, func() error { return devicetest.Err(r.Show(frames...)) })

	must(r.Show())
	empty := r.shot()
	for _, a := range r.arrays {
		if _, hasBounds := a.layer.Bounds(); hasBounds {
			r.t.Errorf("%s has bounds while it is missing", what)
		}
	}
	must(r.Show(frames...))
	back := r.shot()
	for _, a := range r.arrays {
		devicetest.Check(r.t, a.layer.Close())
	}
	r.arrays = nil

	own := must(make())
	want := r.shot()
	if drawn, wrong, after := maintest.Changed(want, empty), maintest.Changed(want, got), maintest.Changed(want, back); drawn < 0.01 || wrong > drawn/50 || after > drawn/50 {
		r.t.Errorf("%s takes %.3f of the picture; %.3f is wrong, and %.3f after it was missing", what, drawn, wrong, after)
	}
	devicetest.Check(r.t, own.Close())
}

func tabulate[T any](n int, at func(i int) T) (all []T) {
	for i := range n {
		all = append(all, at(i))
	}
	return all
}

// cloud is 24 positions with all that can go with them.
type cloud struct {
	at, ways      [][3]float32
	values, radii []float32
	colors        [][3]uint8
	faces         [][3]int64 // each within one half of the positions
}

func newCloud() (c cloud) {
	random := rand.New(rand.NewPCG(1, 2))
	triple := func(int) [3]float32 { return [3]float32{random.Float32(), random.Float32(), random.Float32()} }
	c.at, c.ways = tabulate(24, triple), tabulate(24, triple)
	c.values, c.radii = tabulate(24, func(i int) float32 { return float32(i * i) }), tabulate(24, func(i int) float32 { return float32(4+i%7) / 100 })
	c.colors = tabulate(24, func(i int) [3]uint8 { return [3]uint8{uint8(10 * i), 255, uint8(255 - 10*i)} })
	c.faces = tabulate(8, func(i int) [3]int64 { return [3]int64{int64(i / 4 * 12), int64(3*i + 1), int64(3*i + 2)} })
	return c
}

func (c cloud) rgba() cudamem.Memory {
	return cudamem.Host(tabulate(24, func(i int) [4]uint8 { return [4]uint8{c.colors[i][0], c.colors[i][1], c.colors[i][2], 255} }))
}

func (c cloud) indices() cudamem.Memory {
	return cudamem.Host(tabulate(24, func(i int) uint32 { return uint32(c.faces[i/3][i%3]) }))
}

var whole = cudamem.Size{W: 9, H: 8, D: 7}

func cell(i int) (x, y, z float32) {
	return float32(i % whole.W), float32(i / whole.W % whole.H), float32(i / whole.W / whole.H)
}

func swirl(i int) [3]float32 {
	x, y, z := cell(i)
	return [3]float32{3.5 - y, x - 4, z / 4}
}

func ripple(i int) float32 {
	x, y, z := cell(i)
	return float32(math.Sin(float64(x+y*z/5))) + x/3 + 2
}

func TestEveryKindIsWhatTheSceneWouldDraw(t *testing.T) {
	c, field := newCloud(), cudamem.Host(tabulate(whole.Len(), swirl)).Reshape(whole)
	at, values, ways := cudamem.Host(c.at), cudamem.Host(c.values), cudamem.Host(c.ways)
	shear := mgl64.Mat4FromRows(mgl64.Vec4{0, 2, 1, 5}, mgl64.Vec4{-1, 0, 0, 3}, mgl64.Vec4{0, 0, 0.5, -9}, mgl64.Vec4{3: 1})
	model := mgl32.Mat4(tabulate(16, func(i int) float32 { return float32(shear[i]) }))
	eachRig(t, func(r *rig) {
		publish, sc, s := r.publisher(), r.scene, r.stream
		expect := func(a live.Array, make func() (scene.Layer, error)) {
			r.t.Helper()
			a.Name = "a"
			r.expectPicture(wire.Kind(a.Kind).String(), make, publish(a))
		}
		ids := cudamem.Host(tabulate(whole.Len(), func(i int) int64 { return int64(ripple(i)) / 2 * 70000 })).Reshape(whole)
		expect(live.Array{Kind: live.Labels, Data: ids, Affine: shear}, func() (scene.Layer, error) {
			l := must(sc.AddVolume(scene.VolumeOptions{Size: whole, Labels: true, Model: model}))
			return l, l.Update(s, ids)
		})
		expect(live.Array{Kind: live.Points, Data: at, Colors: cudamem.Host(c.colors), Radii: cudamem.Host(c.radii)}, func() (scene.Layer, error) {
			l := must(sc.AddPoints(scene.PointsOptions{}))
			return l, l.Update(s, scene.Vertices{Positions: at, Colors: c.rgba(), Radii: cudamem.Host(c.radii)})
		})
		expect(live.Array{Kind: live.Mesh, Data: at, Values: values, Faces: live.Constant{Memory: cudamem.Host(c.faces)}, Affine: shear}, func() (scene.Layer, error) {
			l := must(sc.AddMesh(scene.MeshOptions{Model: model}))
			return l, l.Update(s, scene.Vertices{Positions: at, Values: values}, c.indices())
		})
		expect(live.Array{Kind: live.Glyphs, Data: at, Directions: ways, Scales: ways, Vertices: at, Faces: cudamem.Host(c.faces)}, func() (scene.Layer, error) {
			l := must(sc.AddGlyphs(scene.GlyphsOptions{}))
			devicetest.Check(r.t, l.SetMesh(s, at, c.indices()))
			return l, l.Update(s, scene.Vertices{Positions: at}, scene.Poses{Directions: ways, Scales: ways})
		})
		strips := cudamem.Size{W: 6, H: 4}
		expect(live.Array{Kind: live.Lines, Data: at.Reshape(strips), Values: values.Reshape(strips), Style: `{"shape": "tubes", "radius": 0.05}`}, func() (scene.Layer, error) {
			l := must(sc.AddLines(scene.LinesOptions{Style: scene.LineStyle{Shape: scene.Tubes, Radius: 0.05}}))
			return l, l.UpdateStrips(s, scene.Vertices{Positions: at, Values: values}, 6)
		})
		grid := scene.Grid{Origin: mgl64.Vec3{-1, -1, 0}, Spacing: mgl64.Vec3{0.25, 0.5, 0.125}}
		expect(live.Array{Kind: live.Streamlines, Data: field, Origin: grid.Origin, Spacing: grid.Spacing, Seeds: at, Flow: live.Flow{Steps: 9}}, func() (scene.Layer, error) {
			l := must(sc.AddLines(scene.LinesOptions{}))
			return l, l.UpdateStreamlines(s, field, scene.Streamlines{Grid: grid, Seeds: scene.Seeds{Points: at}, Steps: 9})
		})
		plane := cudamem.Size{W: whole.W, H: whole.H}
		pairs := cudamem.Host(tabulate(plane.Len(), func(i int) [2]int16 { return [2]int16{int16(swirl(i)[0]), int16(swirl(i)[1])} })).Reshape(plane)
		expect(live.Array{Kind: live.Arrows, Data: pairs, Flow: live.Flow{SeedSpacing: 2, Scale: 0.4}}, func() (scene.Layer, error) {
			l := must(sc.AddLines(scene.LinesOptions{}))
			floats := tabulate(plane.Len(), func(i int) [2]float32 { return [2]float32{float32(int(swirl(i)[0])), swirl(i)[1]} })
			return l, l.UpdateArrows(s, cudamem.Host(floats).Reshape(plane), scene.Arrows{Seeds: scene.Seeds{Spacing: 2}, Scale: 0.4})
		})
	})
}

// block cuts a box out of a grid, with ghost cells that would spoil the picture and the range.
func block[T any](b live.Block, size cudamem.Size, at func(i int) T, ghost T) cudamem.Memory {
	deep := b.Ghost * min(b.Whole.D/2, 1)
	with := cudamem.Size{W: size.W + 2*b.Ghost, H: size.H + 2*b.Ghost, D: max(size.D, 1) + 2*deep}
	cells := tabulate(with.Len(), func(i int) T {
		x, y, z := i%with.W-b.Ghost, i/with.W%with.H-b.Ghost, i/with.W/with.H-deep
		if min(x, y, z) < 0 || x >= size.W || y >= size.H || z >= max(size.D, 1) {
			return ghost
		}
		return at(((z+b.Offset.Z)*whole.H+y+b.Offset.Y)*whole.W + x + b.Offset.X)
	})
	with.D *= min(size.D, 1)
	return cudamem.Host(cells).Reshape(with)
}

func TestBlocksGiveThePictureOfTheWhole(t *testing.T) {
	offsets, sizes := []cudamem.Point{{X: 1, Y: 3}, {}, {X: 1}}, []cudamem.Size{{W: 8, H: 5, D: 7}, {W: 1, H: 8, D: 7}, {W: 8, H: 3, D: 7}}
	eachRig(t, func(r *rig) {
		sc, s, spacing := r.scene, r.stream, [3]float64{1, 2, 1}
		cut := func(kind live.Kind, depth int, data func(live.Block, cudamem.Size) cudamem.Memory) []*subscribe.Frame {
			return r.pieces(3, func(i int) (live.Options, []live.Array) {
				b, size := live.Block{Offset: offsets[i], Whole: whole, Ghost: i}, sizes[i]
				b.Whole.D, size.D = depth, depth
				return live.Options{Block: b}, []live.Array{{Name: "a", Kind: kind, Data: data(b, size), Spacing: spacing}}
			})
		}
		far := func(i int) float64 { return 1e9 + float64(ripple(i)) }
		r.expectPicture("a volume", func() (scene.Layer, error) {
			l := must(sc.AddVolume(scene.VolumeOptions{Size: whole, Model: mgl32.Scale3D(1, 2, 1)}))
			return l, l.Update(s, cudamem.Host(tabulate(whole.Len(), far)))
		}, cut(live.Volume, whole.D, func(b live.Block, size cudamem.Size) cudamem.Memory { return block(b, size, far, 0) })...)

		r.expectPicture("streamlines", func() (scene.Layer, error) {
			l := must(sc.AddLines(scene.LinesOptions{}))
			return l, l.UpdateStreamlines(s, cudamem.Host(tabulate(whole.Len(), swirl)).Reshape(whole), scene.Streamlines{Grid: scene.Grid{Spacing: spacing}})
		}, cut(live.Streamlines, whole.D, func(b live.Block, size cudamem.Size) cudamem.Memory { return block(b, size, swirl, [3]float32{99}) })...)

		shade := func(i int) [4]uint8 { return [4]uint8{uint8(3 * i), uint8(i % whole.W * 25), 90, 255} }
		r.expectPicture("a colour image", func() (scene.Layer, error) {
			l := must(sc.AddImage(scene.ImageOptions{Size: cudamem.Size{W: whole.W, H: whole.H}, Model: mgl32.Translate3D(0, 14, 0).Mul4(mgl32.Scale3D(1, -2, 1))}))
			return l, l.Update(s, cudamem.Host(tabulate(whole.W*whole.H, shade)))
		}, cut(live.Image, 0, func(b live.Block, size cudamem.Size) cudamem.Memory { return block(b, size, shade, [4]uint8{}) })...)
	})
}

func TestPiecesOfGeometryAreOneLayer(t *testing.T) {
	c := newCloud()
	all := scene.Vertices{Positions: cudamem.Host(c.at), Values: cudamem.Host(c.values)}
	eachRig(t, func(r *rig) {
		// The second piece is empty, and the third is wide.
		cut := func(kind live.Kind, change func(a *live.Array, from, to int)) []*subscribe.Frame {
			return r.pieces(3, func(i int) (live.Options, []live.Array) {
				from, to := []int{0, 12, 12}[i], []int{12, 12, 24}[i]
				a := live.Array{Name: "a", Kind: kind, Data: cudamem.Host(c.at[from:to]), Values: cudamem.Host(c.values[from:to])}
				if i == 2 {
					a.Values = cudamem.Host(tabulate(12, func(i int) int64 { return int64(c.values[from+i]) }))
				}
				change(&a, from, to)
				return live.Options{Piece: i, Pieces: 3}, []live.Array{a}
			})
		}
		r.expectPicture("points", func() (scene.Layer, error) {
			l := must(r.scene.AddPoints(scene.PointsOptions{Style: scene.PointStyle{Radius: 0.1}}))
			return l, l.Update(r.stream, all)
		}, cut(live.Points, func(a *live.Array, _, _ int) { a.Style = `{"radius": 0.1}` })...)

		r.expectPicture("a mesh", func() (scene.Layer, error) {
			l := must(r.scene.AddMesh(scene.MeshOptions{}))
			return l, l.Update(r.stream, all, c.indices())
		}, cut(live.Mesh, func(a *live.Array, _, _ int) {
			a.Faces = cudamem.Host(append(slices.Clone(c.faces[:4]), [3]int64{0, 5, 20}, [3]int64{-3, 5, 9})) // which must not reach another piece
		})...)

		r.expectPicture("lines", func() (scene.Layer, error) {
			l, gap := must(r.scene.AddLines(scene.LinesOptions{})), [3]float32{float32(math.NaN())}
			return l, l.UpdateStrips(r.stream, scene.Vertices{
				Positions: cudamem.Host(slices.Insert(slices.Insert(slices.Clone(c.at), 18, gap), 12, gap)),
				Values:    cudamem.Host(slices.Insert(slices.Insert(slices.Clone(c.values), 18, 1), 12, 1)),
			}, 0)
		}, cut(live.Lines, func(a *live.Array, from, to int) {
			if to == 24 {
				a.Data, a.Values = cudamem.Host(c.at[from:]).Reshape(cudamem.Size{W: 6, H: 2}), cudamem.Host(c.values[from:]).Reshape(cudamem.Size{W: 6, H: 2})
			}
		})...)
	})
}

func TestPlansNameWhatTheyLeaveOut(t *testing.T) {
	named := func(name string, a wire.Array) wire.Array {
		copy(a.Name[:], name)
		return a
	}
	message := func(piece wire.Piece, arrays ...wire.Array) *wire.Message {
		m := &wire.Message{Piece: piece, Count: uint32(len(arrays) + 1)}
		copy(m.All[:], append(arrays, named("ok", packed(float32s, wire.Points, 5, 2))))
		return m
	}
	numbered := func(i int) wire.Piece { return wire.Piece{Index: i, Count: 2} }
	half := func(x int) wire.Piece {
		return wire.Piece{Offset: [3]int{x}, Size: [3]int{5, 5, 5}, Whole: [3]int{10, 5, 5}}
	}
	cube, points := packed(float32s, wire.Volume, 5, 5, 5), packed(float32s, wire.Points, 9, 3)
	moved := cube
	moved.Spacing[0] = 2
	for want, pieces := range map[string][]*wire.Message{
		"f: (4, 3) integers could be the faces of a": {message(wire.Piece{}, packed(float32s, wire.ByShape, 9, 3), named("f", packed(wire.Type(driver.Int64), wire.ByShape, 4, 3)))},
		"a: its values must be one number":           {message(wire.Piece{}, points, packed(float32s, wire.Values, 8))},
		"a: it has no faces, and its 8 vertices":     {message(wire.Piece{}, packed(float32s, wire.Mesh, 8, 3))},
		"a: it has 40 channels":                      {message(wire.Piece{}, packed(float32s, wire.Channels, 40, 5, 5))},
		"it has no offset and whole":                 {message(numbered(0), cube), message(numbered(1), cube)},
		"of piece 0 of 2 in its radii":               {message(numbered(0), points), message(numbered(1), points, packed(float32s, wire.Radii, 9))},
		"of piece 0 of 2 in its kind":                {message(numbered(0), points), message(numbered(1), packed(float32s, wire.Lines, 9, 3))},
		"a: the block at (0, 0, 5) lacks it":         {message(half(0), cube), message(half(5))},
		"in its spacing":                             {message(half(0), cube), message(half(5), moved)},
		"its cells (5, 5, 6) are not the block's":    {message(half(0), cube), message(half(5), packed(float32s, wire.Volume, 5, 5, 6))},
	} {
		var p Plan
		devicetest.Check(t, p.Read(pieces))
		if last := p.Layers[len(p.Layers)-1]; !strings.Contains(fmt.Sprint(p.Skipped), want) || last.count(wire.Points) != 5*len(pieces) {
			t.Errorf("got %v and %d good points, want %q", p.Skipped, last.count(wire.Points), want)
		}
	}
}

func TestConstantsAreCopiedOnce(t *testing.T) {
	eachRig(t, func(r *rig) {
		publish, voxels := r.publisher(), cudamem.Host([]float32{1, 2, 3, 4}).Reshape(cudamem.Size{W: 2, H: 1, D: 2})
		var volume *scene.Volume
		show := func(revision int) float64 {
			c := must(r.Show(publish(live.Array{Name: "a", Data: live.Constant{Memory: voxels, Revision: revision}})))
			if volume == nil {
				volume = c.Added[0].(*scene.Volume)
			}
			hit, _, err := volume.At(r.stream, mgl64.Vec3{})
			devicetest.Check(r.t, err, volume.Update(r.stream, cudamem.Host(make([]float32, 4)))) // which only a copy undoes
			return hit.Value
		}
		devicetest.Equal(r.t, []float64{show(0), show(0), show(1), show(1)}, []float64{1, 0, 1, 0})
	})
}

func TestLooksStartAsPublishedAndYieldToEdits(t *testing.T) {
	eachRig(t, func(r *rig) {
		publish := r.publisher()
		data := cudamem.Host(tabulate(whole.Len(), ripple)).Reshape(whole)
		a := live.Array{Name: "a", Data: data, Title: "<b>auto\n", Units: "K", Style: `{"colormap": "magma", "mode": "mip", "step": 1}`, Origin: [3]float64{1e9 + 1}}
		cells := cudamem.Host(tabulate(whole.Len(), func(i int) [3]uint8 { return [3]uint8{uint8(i), 7, uint8(i % 9)} })).Reshape(whole)
		show := func() Change {
			return must(r.Show(publish(a, live.Array{Name: "b", Data: data}, live.Array{Name: "c", Data: data}, live.Array{Name: "d", Kind: live.Channels, Data: cells, Channels: "DAPI\nb\n488"})))
		}
		var looks []string
		added := show().Added
		for _, l := range added {
			hit, _, _ := l.(*scene.Volume).At(r.stream, mgl64.Vec3{2})
			looks = append(looks, fmt.Sprintf("%s %s %.0f", l.Name(), l.(*scene.Volume).Style().Colors.Name(), hit.Value))
		}
		devicetest.Equal(r.t, looks, []string{"a magma 0", "b hot 4", "c cyan 4", "DAPI green 2", "d b magenta 7", "d 488 cyan 2"})

		volume := added[0].(*scene.Volume)
		expect := func(c Change, skipped string, want ...any) {
			r.t.Helper()
			style := volume.Style()
			devicetest.Equal(r.t, []any{volume.Title(), volume.Units(), style.Colors.Name(), style.Mode, style.Step, volume.ExactModel().At(0, 3)}, append(want, 1e9+1))
			if !strings.HasPrefix(fmt.Sprint(c.Skipped), skipped) {
				r.t.Errorf("skipped %v, want %s", c.Skipped, skipped)
			}
		}
		expect(show(), "<nil>", "<b>auto", "K", "magma", scene.MIP, float32(1))
		devicetest.Check(r.t, r.viewer.Set(volume, map[string]any{"colors": "turbo", "units": "C"}))
		expect(show(), "<nil>", "<b>auto", "C", "turbo", scene.MIP, float32(1))
		a.Title, a.Units, a.Style = "later", "F", `{"colors": "gray", "mode": "average", "step": -1}`
		for range 2 {
			expect(show(), "a: its style: step", "later", "C", "turbo", scene.Average, float32(1))
		}
	})
}

func TestOneFarPointLeavesTheCameraAlone(t *testing.T) {
	eachRig(t, func(r *rig) {
		publish, points := r.publisher(), tabulate(whole.Len(), func(i int) [3]float32 { x, y, z := cell(i); return [3]float32{x, y, z} })
		for _, kind := range []live.Kind{live.Points, live.Glyphs} {
			for step, far := range []float32{1e6, 1e12, -1e30} {
				points[40] = [3]float32{far, 2, -far}
				c := must(r.Show(publish(live.Array{Name: "a", Kind: kind, Data: cudamem.Host(points)})))
				if b := r.scene.Bounds(); c.Moved != (step == 0) || b.Min.Len() > 2 || b.Max.Sub(mgl32.Vec3{8, 7, 6}).Len() > 2 {
					r.t.Errorf("with a point at %v the bounds are %v, and moved: %v", far, b, c.Moved)
				}
			}
		}
		if must(r.Show(publish(live.Array{Name: "a", Data: cudamem.Host([][3]float32{{}, {400}, {401, 1}})}))); r.scene.Bounds().Min[0] > 0 {
			r.t.Errorf("three bodies have the bounds %v", r.scene.Bounds())
		}
	})
}

func TestPlanesHideNothingThatLiesInThem(t *testing.T) {
	eachRig(t, func(r *rig) {
		publish, plane := r.publisher(), cudamem.Size{W: whole.W, H: whole.H}
		ids := live.Array{Name: "ids", Kind: live.Labels, Data: cudamem.Host(tabulate(plane.Len(), func(i int) uint8 { return uint8(i / 60) })).Reshape(plane)}
		picture := live.Array{Name: "picture", Data: cudamem.Host(slices.Repeat([][3]uint8{{255}}, plane.Len())).Reshape(plane)}
		line := live.Array{Name: "line", Kind: live.Lines, Data: cudamem.Host([][2]float32{{0, 3}, {8, 3}}), Style: `{"color": "red", "width": 4}`}
		r.viewer.Camera().LookAlong(2, 1)
		for _, red := range []live.Array{picture, line} {
			ids.Name += "2"
			c := must(r.Show(publish(ids, red)))
			if share := maintest.Share(r.shot(), func(r, g, b int) bool { return r > 200 && g+b < 20 }); c.Deep || c.Skipped != nil || share < 0.03 {
				r.t.Errorf("the %s takes %.3f of the picture, with %+v", red.Name, share, c)
			}
		}
	})
}

func TestAStateOverridesTheStyleOfALayerThatComesLater(t *testing.T) {
	eachRig(t, func(r *rig) {
		devicetest.Check(r.t, r.viewer.SetState([]byte(`{"layers": [{"name": "a", "kind": "volume", "mode": "composite"}]}`)))
		data := cudamem.Host(tabulate(whole.Len(), ripple)).Reshape(whole)
		c := must(r.Show(r.publisher()(live.Array{Name: "a", Data: data, Style: `{"mode": "mip", "step": 2}`})))
		r.shot()
		style := c.Added[0].(*scene.Volume).Style()
		devicetest.Equal(r.t, []any{style.Mode, style.Step}, []any{scene.Composite, float32(2)})
	})
}

func TestAStyleMayNameALaterLayer(t *testing.T) {
	eachRig(t, func(r *rig) {
		mesh := live.Array{Name: "wall", Kind: live.Mesh, Data: cudamem.Host(newCloud().at), Style: `{"colorBy": "heat"}`}
		c := must(r.Show(r.publisher()(mesh, live.Array{Name: "heat", Data: cudamem.Host(tabulate(whole.Len(), ripple)).Reshape(whole)})))
		r.shot()
		if _, got := c.Added[0].Legend(nil); c.Skipped != nil || got[1] < 3 {
			r.t.Errorf("the mesh has the range %v, with %+v", got, c)
		}
	})
}
