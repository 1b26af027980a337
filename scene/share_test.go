package scene

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/rankstest"
	"github.com/go-cugl/cugl/volume"
	"github.com/go-gl/mathgl/mgl32"
)

func TestRanks(t *testing.T) {
	each(t, splitPicturesAreTheWholeOnes, splitFilesTypesAndLabels, splitChannelsMix, splitDotsAreTheWholeOnes, splitVolumesRefuse)
}

// job is ranks that are goroutines, and finds their data.
type job struct {
	*rig
	share   *Share
	size    int
	samples map[string]sample
	pieces  []Piece
	points  [][]Vertices // by rank
}

type finder struct {
	*job
	rank int
}

func (f finder) File(key string) (*volume.File, int, error) { return f.samples[key].open(f.T), 0, nil }
func (f finder) Points(string) []Vertices                   { return f.points[f.rank] }

func (f finder) Voxels(key string, piece int) cudamem.Memory {
	if f.pieces[piece].Rank != f.rank {
		panic("a rank asked for another's piece")
	}
	return f.samples[key].box(f.pieces[piece].Box)
}

func (r *rig) withRanks(size int, use func(*job)) {
	j, group := &job{rig: r, size: size, samples: map[string]sample{}}, rankstest.New(size)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer group[0].Abort()
	for rank := 1; rank < size; rank++ {
		stream, team := must(r.context.Device().NewStream()), ranks.NewTeam(group[rank])
		share := must(NewShare(team, stream, finder{j, rank}))
		workers.Go(func() {
			if err := errors.Join(team.Serve(), share.Close(), stream.Close()); err != nil {
				r.Errorf("rank %d: %v", rank, err)
				group[rank].Abort()
			}
		})
	}
	team := ranks.NewTeam(group[0])
	j.share = must(NewShare(team, r.stream, finder{j, 0}))
	use(j)
	for l := range r.scene.Layers() {
		ok(l.Close())
	}
	ok(team.Dismiss(), j.share.Close())
	workers.Wait()
}

// cutUp makes seeded unequal boxes, of which five interlock as a pinwheel, and deals them to the ranks.
func cutUp(seed, ranks int) (pieces []Piece) {
	boxes := []volume.Box{
		{Max: [3]int{33, 17, 38}}, {Min: [3]int{33, 0, 0}, Max: [3]int{53, 30, 38}}, {Min: [3]int{19, 30, 0}, Max: [3]int{53, 45, 38}},
		{Min: [3]int{0, 17, 0}, Max: [3]int{19, 45, 38}}, {Min: [3]int{19, 17, 0}, Max: [3]int{33, 30, 38}},
	}
	for i := 0; len(boxes) < ranks+4; i++ {
		b, axis := &boxes[int(noise(seed, i, 0)*float32(len(boxes)))], (i+2)%3
		if length := b.Max[axis] - b.Min[axis]; length > 1 {
			other := *b
			b.Max[axis] = b.Min[axis] + 1 + int(noise(seed, i, 1)*float32(length-1))
			other.Min[axis] = b.Max[axis]
			boxes = append(boxes, other)
		}
	}
	for i, box := range boxes {
		pieces = append(pieces, Piece{box, (i + 1) % ranks})
	}
	return pieces
}

// published comes in pieces.
func (j *job) published(labels bool, samples ...sample) twins {
	w := twins{rig: j.rig}
	j.pieces = cutUp(j.size, j.size)
	for i, s := range samples {
		whole := must(j.scene.PageVolume(j.stream, s.open(j.T), PageOptions{Labels: labels}))
		parted := must(j.scene.AddVolume(VolumeOptions{Size: cube(1), Model: whole.Model(), Labels: labels}))
		j.samples[fmt.Sprint(i)] = s
		ok(whole.SetModel(whole.Model()), parted.UpdatePieces(j.stream, j.share, fmt.Sprint(i), partsSize, s.t, j.pieces))
		w.whole, w.parted = append(w.whole, whole), append(w.parted, parted)
	}
	return w
}

func splitPicturesAreTheWholeOnes(r *rig) {
	for _, size := range []int{1, 2, 3, 5, 8} {
		r.withRanks(size, func(j *job) {
			w, what := j.published(false, wordSample(r.T, size)), fmt.Sprint(size, " ranks")
			w.agreeInEveryStyle(what, allShots[size%4], "inside")
			w.agreeOnSlices(what, Style{})
			w.setStyle(Style{})
			r.addWall(mgl32.Vec4{0, 1, 0, 1})
			w.agree(what+" and a wall", allShots...)
			if got, want := must(w.parted[0].Histogram(r.stream)), must(w.whole[0].Histogram(r.stream)); !slices.Equal(got.Counts, want.Counts) || got.Span != want.Span {
				r.Errorf("%s: the histograms differ", what)
			}
		})
	}
}

func splitFilesTypesAndLabels(r *rig) {
	r.withRanks(5, func(j *job) {
		for name, s := range otherSamples(r.T) {
			w := j.published(false, s)
			j.samples[name] = s
			read := twins{r, w.whole, []*Volume{must(r.scene.LoadSplit(r.stream, j.share, s.open(r.T), name, false))}}
			for _, mode := range []Mode{Composite, MIP, Average, Iso} {
				read.show(false)
				w.setStyle(Style{Mode: mode})
				w.agree(name+" in pieces, "+mode.String(), "outside")
				w.show(false)
				read.setStyle(Style{Mode: mode})
				read.agree(name+" from a file, "+mode.String(), "parallel")
			}
			w.close()
			read.close()
		}
		w := j.published(true, labelSample(r.T))
		w.agree("labels", allShots...)
		if got, want := w.parted[0].Labels(), w.whole[0].Labels(); !slices.Equal(got, want) || len(got) < 4 {
			r.Errorf("the split labels are %v, want %v", got, want)
		}
		w.agreeOnSlices("labels", Style{Outline: true})
	})
}

func splitChannelsMix(r *rig) {
	ok(r.scene.SetCaching(false))
	r.withRanks(3, func(j *job) {
		w := j.published(false, wordSample(r.T, 1), wordSample(r.T, 5))
		for _, mode := range []Mode{Composite, MIP} {
			w.setStyle(Style{Mode: mode, Unit: 0.1})
			green := Style{Mode: mode, Unit: 0.05, Colors: Colormap{{0, mgl32.Vec3{0, 1, 0}}}}
			ok(w.whole[1].SetStyle(green), w.parted[1].SetStyle(green))
			w.agree("two in the mode "+mode.String(), allShots...)
		}
	})
}

func splitDotsAreTheWholeOnes(r *rig) {
	cloud := tabulate(cudamem.Size{W: 3000, H: 1, D: 1}, func(i, _, _ int) [4]float64 {
		return [4]float64{53 * float64(noise(i, 1, 0)), 49 * float64(noise(i, 2, 0)), 49 * float64(noise(i, 3, 0)), 1e9 + float64(i)}
	})
	some := func(from, to int) Vertices {
		return Vertices{Positions: cudamem.Host(cloud[from:to]), Values: cudamem.Field[float64](cudamem.Host(cloud[from:to]), 24)}
	}
	r.withRanks(4, func(j *job) {
		j.points = [][]Vertices{{some(0, 100)}, {}, {some(100, 1500), some(1500, 1600)}, {some(1600, 3000)}}
		p, s := must(r.scene.AddPoints(PointsOptions{Style: PointStyle{Shape: Dots}})), partsShots()["outside"]
		ok(p.UpdatePieces(r.stream, j.share, ""))
		got := r.draw(s)
		hit, found, err := r.scene.Pick(r.stream, mgl32.Vec2{20, 16})
		if !found || hit.Value != 1e9+float64(hit.Index.X) || p.Range() != [2]float64{1e9, 1e9 + 2999} {
			r.Errorf("picked %v (%v, %v) in the range %v", hit, found, err, p.Range())
		}
		ok(p.SetStyle(PointStyle{}))
		devicetest.Refused(r, r.scene.Draw(r.stream, s.view, s.projection), errors.ErrUnsupported, "only be dots")
		ok(p.SetStyle(PointStyle{Shape: Dots}), p.Update(r.stream, some(0, 3000)))
		r.alike("dots", got, r.draw(s), 0)
	})
}

func splitVolumesRefuse(r *rig) {
	r.withRanks(3, func(j *job) {
		w, s := j.published(false, wordSample(r.T, 1)), partsShots()["outside"]
		v, good := w.parted[0], j.pieces
		refused := func(words string) {
			r.Helper()
			ok(r.target.Clear(mgl32.Vec4{}))
			devicetest.Refused(r, r.scene.Draw(r.stream, s.view, s.projection), errors.ErrUnsupported, "split among ranks", words)
		}
		refused("another grid or other pieces")
		w.show(true)
		ok(r.scene.SetLighting(Lighting{Mode: Shadows}))
		refused("shadows")
		ok(r.scene.SetLighting(Lighting{}))
		glass := r.addWall(mgl32.Vec4{1, 1, 1, 0.5})
		refused("translucent surfaces")
		ok(glass.Close(), v.SetStyle(Style{Nearest: true}))
		refused("lighting without interpolation")

		for words, pieces := range map[string][]Piece{"no piece has": good[1:], "several pieces have": append(good[:1:1], good...)} {
			devicetest.Refused(r, v.UpdatePieces(r.stream, j.share, "0", partsSize, volume.Uint16, pieces), cudamem.ErrInvalid, words)
		}
		devicetest.Refused(r, v.UpdatePieces(r.stream, j.share, "0", partsSize, volume.Uint8, good), cudamem.ErrElement, "a piece holds")
		ok(v.UpdatePieces(r.stream, j.share, "0", partsSize, volume.Uint16, good))
		w.setStyle(Style{})
		w.agree("after every refusal", "outside")
	})
}
