//go:build mpi

package bench

import (
	"image"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/benchrow"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/volume"
)

// oneFile is a finder that has nothing else.
type oneFile struct {
	scene.Finder
	file *volume.File
}

func (f oneFile) File(string) (*volume.File, int, error) { return f.file, 0, nil }

// BenchmarkSplitFrame times lit frames of bonsai that eight ranks draw. They share one card, which runs one
// process at a time, so the slowest rank waits for the kernels of all.
func BenchmarkSplitFrame(b *testing.B) {
	pixels, file := fullHD, openScan(b, "bonsai")
	if inSmall(b) {
		pixels = image.Pt(160, 90)
	}
	onRanks(b, func(j *job) func() []benchrow.Row {
		if j.Rank() > 0 {
			dt.Must(scene.NewShare(j.Team, dt.Must(dt.Must(cudamem.Open(cudamem.Options{})).NewStream()), oneFile{file: file}))
			return nil
		}
		gltest.Context(b)
		c := dt.Must(interop.NewContext(interop.Options{}))
		s := dt.Must(c.Device().NewStream())
		share := dt.Must(scene.NewShare(j.Team, s, oneFile{file: file}))
		return func() []benchrow.Row {
			st := newStudio(b, c, s, pixels)
			defer st.close()
			whole := dt.Must(st.scene.LoadVolume(s, file))
			alone, want := st.wholeFrames(3, nil), st.picture()
			dt.Check(b, whole.Close())
			dt.Must(st.scene.LoadSplit(s, share, file, "", false))

			frame := timeRow("bonsai at 1080p, 8 ranks on one card: whole lit frame", st.wholeFrames(3, nil), 0)
			frame.Baseline, frame.Against = alone, "one process"
			st.checkDrawn()
			difference := st.difference(want)
			j.takeLaps(b)
			finishing := perView(3, func(view int) time.Duration { st.frame(view); return time.Since(j.clock.last) })
			together := j.takeLaps(b)
			down, up := copyTimes(b, s)
			return []benchrow.Row{
				frame, {Work: "  mean difference in the pictures", Result: difference, Unit: "/255"},
				timeRow("  the slowest rank's kernel, copy and packing", together.most[preparing], 0),
				timeRow("  a rank merges its share", together.mean[merging], 0),
				timeRow("  the first rank uploads, unpacks and blends", finishing, 0),
				megabytesRow("  all ranks exchange", together.sent), megabytesRow("  the first gathers", together.brought),
				timeRow("  copying a tile of 600×600 pixels to the host", down, 0), timeRow("  and back", up, 0),
			}
		}
	})
}

// copyTimes is for about as many words as an eighth of the volume covers.
func copyTimes(b *testing.B, s *cudamem.Stream) (down, up float64) {
	const words = 600 * 600
	host, device := dt.Must(cudamem.NewPinned[uint64](s.Device(), words, 0)), dt.Must(cudamem.NewBuffer[uint64](s.Device(), words))
	defer func() { dt.Check(b, host.Close(), device.Close()) }()
	timed := func(to, from cudamem.View[uint64]) float64 {
		return perView(3, func(int) time.Duration {
			start := time.Now()
			dt.Check(b, cudamem.Copy(s, to, from), s.Sync())
			return time.Since(start)
		})
	}
	return timed(host.Slice(0, words), device.Slice(0, words)), timed(device.Slice(0, words), host.Slice(0, words))
}
