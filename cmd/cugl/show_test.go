package main

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
)

// The test volume's size in the world, where each voxel is one unit.
const nx, ny, nz = 6, 5, 4

// pixelsPerVoxel is odd, so that a pixel's centre meets each voxel's.
const pixelsPerVoxel = 5

var noise = func() (voxels [nx * ny * nz]byte) {
	_, _ = rand.NewChaCha8([32]byte{}).Read(voxels[:])
	return voxels
}()

func at(x, y, z int) byte { return noise[(z*ny+y)*nx+x] }

// along lists the values of f from 0 up to n.
func along(n int, f func(int) byte) (values []byte) {
	for i := range n {
		values = append(values, f(i))
	}
	return values
}

func plainFile(t *testing.T) string { return writeNRRD(t, "dimension: 3\nsizes: 6 5 4", noise[:]) }

// turnedFile holds the same world in LPS, with index axes along -y, +z and +x of RAS.
func turnedFile(t *testing.T) string {
	return writeNRRD(t, "dimension: 3\nsizes: 5 4 6\nspace: left-posterior-superior\nspace directions: (0,1,0) (0,0,1) (-1,0,0)",
		along(len(noise), func(i int) byte { return at(i/(ny*nz), ny-1-i%ny, i/ny%nz) }))
}

// seriesFile has the noise as its frame 1, between two empty ones.
func seriesFile(t *testing.T) string {
	empty := make([]byte, len(noise))
	return writeNRRD(t, "dimension: 4\nsizes: 6 5 4 3\nkinds: domain domain domain time", slices.Concat(empty, noise[:], empty))
}

// answer is a picture with one grey square a voxel. want counts them from the bottom left.
type answer struct {
	file          func(*testing.T) string
	flags         string
	across, above int
	want          func(right, up int) byte
}

const background = 77

func (a answer) check(t *testing.T, env maintest.Env, command ...string) {
	t.Helper()
	size := strconv.Itoa(a.across*pixelsPerVoxel) + "x" + strconv.Itoa(a.above*pixelsPerVoxel)
	img := env.Picture(t, slices.Concat(command, []string{
		a.file(t), "--size", size, "--ortho", "--nearest", "--colormap", " Gray", "--range", "0 : 255", "--background", "#4D4d4d",
	}, strings.Fields(a.flags))...)
	for up := range a.above {
		for right := range a.across {
			got := img.RGBAAt(right*pixelsPerVoxel+pixelsPerVoxel/2, (a.above-1-up)*pixelsPerVoxel+pixelsPerVoxel/2)
			if want := a.want(right, up); math.Abs(float64(got.G)-float64(want)) > 2 {
				t.Fatalf("%s: square %d from the left and %d from the bottom is %v, want %d", a.flags, right, up, got, want)
			}
		}
	}
}

func maxAlongX(y, z int) byte { return slices.Max(along(nx, func(x int) byte { return at(x, y, z) })) }
func maxAlongY(x, z int) byte { return slices.Max(along(ny, func(y int) byte { return at(x, y, z) })) }
func maxAlongZ(x, y int) byte { return slices.Max(along(nz, func(z int) byte { return at(x, y, z) })) }

var answersByName = map[string]answer{
	"from +x": {plainFile, "--mode mip --view +x", ny, nz, maxAlongX},
	"from -x": {turnedFile, "--mode mip --view -x", ny, nz, func(r, u int) byte { return maxAlongX(ny-1-r, u) }},
	"from +y": {turnedFile, "--mode MIP --view Y", nx, nz, func(r, u int) byte { return maxAlongY(nx-1-r, u) }},
	"from -y": {plainFile, "--mode mip --view -y", nx, nz, maxAlongY},
	"from +z": {seriesFile, "--mode mip --view +z --frame 1", nx, ny, maxAlongZ},
	"from -z": {plainFile, "--mode mip --view -z", nx, ny, func(r, u int) byte { return maxAlongZ(nx-1-r, u) }},
	// Index 1 of the axis along -y.
	"slice": {turnedFile, "--slice y=1 --view -y", nx, nz, func(r, u int) byte { return at(r, ny-2, u) }},
	// The plane x + z = 5, which the centre lies one voxel below.
	"oblique slice": {plainFile, "--slice 1,0,1=60% --view +z", nx, ny, func(r, u int) byte {
		if z := 5 - r; z < nz {
			return at(r, u, z)
		}
		return background
	}},
	"crop and clips": {turnedFile, "--mode minip --view +z --crop 1:,:,0.3:70% --clip x=0.5 --clip -y=80%", nx, ny, func(r, u int) byte {
		if r < 1 || r >= 3 || u < 1 {
			return background
		}
		return min(at(r, u, 1), at(r, u, 2))
	}},
}

func TestPicturesMatchTheArray(t *testing.T) {
	t.Parallel()
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		t.Parallel()
		for name, a := range answersByName {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				a.check(t, env.With("DISPLAY="), "render")
			})
		}
	})
}

func TestIsoIsWhereAsked(t *testing.T) {
	t.Parallel()
	const side, radius = 32, 10
	ball := writeNRRD(t, "dimension: 3\nsizes: 32 32 32", along(side*side*side, func(i int) byte {
		return byte(255.5 - 8*math.Hypot(math.Hypot(float64(i%side)-15.5, float64(i/side%side)-15.5), float64(i/side/side)-15.5))
	}))
	img := noDisplay.Picture(t, "render", ball, "--iso", strconv.Itoa(255-8*radius), "--size", "96x96", "--view", "+x", "--ortho", "--background", "Lime")
	covered := maintest.Share(img, func(r, g, b int) bool { return r != 0 || g != 255 || b != 0 })
	if want := math.Pi * radius * radius / (side * side); math.Abs(covered/want-1) > 0.04 {
		t.Errorf("the ball covers %.4f of the picture, want %.4f", covered, want)
	}
}

func drawnShare(img *image.RGBA) float64 {
	return maintest.Share(img, func(r, g, b int) bool { return max(r, g, b) > 24 })
}

func TestSimulationNeedsNoFile(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out.PNG")
	r := noDisplay.Run(t, "render", "-o", out, "--size", "96x64", "--background", "black")
	if r.Exit != 0 || r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, " route") {
		t.Fatalf("got %+v, want only the notice of the route", r)
	}
	img := maintest.ReadPNG(t, out)
	if share := drawnShare(img); img.Rect.Size() != image.Pt(96, 64) || share < 0.02 || img.RGBAAt(0, 0) != (color.RGBA{A: 255}) {
		t.Errorf("%.3f of a picture of %v is drawn, and its corner is %v", share, img.Rect.Size(), img.RGBAAt(0, 0))
	}
}

func TestVolumeLongerThanATextureIsNotReduced(t *testing.T) {
	t.Parallel()
	long := writeFile(t, "long_40000x6x6_uint8.raw", strings.Repeat("\x01\x02", 40000*6*6/2))
	r := noDisplay.Run(t, "render", long, "-o", filepath.Join(t.TempDir(), "out.png"), "--size", "32x32", "--slice", "x=39999")
	if r.Exit != 0 || strings.Count(r.Stderr, "\n") != 1 {
		t.Errorf("got %+v, want only the notice of the route", r)
	}
}

func TestViewPlaysASeries(t *testing.T) {
	t.Parallel()
	gltest.OwnDisplay(t)
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		// Nine sixtieths of a second reach into the second tenth.
		answer{seriesFile, "--mode mip --view +z --frames 9", nx, ny, maxAlongZ}.check(t, env, "view")
	})
}

func TestViewSavesWhatTheUserLeft(t *testing.T) {
	t.Parallel()
	gltest.OwnDisplay(t)
	name := "white" + strconv.Itoa(os.Getpid()) + "_2x2x2_uint8.raw"
	out := filepath.Join(t.TempDir(), "out.png")
	wait := maintest.Env{}.Start(t, "view", writeFile(t, name, strings.Repeat("\xff", 8)), "-o", out,
		"--size", "100x100", "--mode", "mip", "--range", "0:255", "--colormap", "gray", "--view", "+z", "--ortho", "--no-overlay")
	// A drag with the right button takes the picture 30 pixels to the right.
	gltest.Xdotool(t, strings.Fields("search --sync --onlyvisible --name "+name+" windowraise windowfocus mousemove --window %1 20 50 "+
		"mousedown --window 0 3 mousemove --window %1 50 50 mouseup --window 0 3 key --window 0 q")...)
	if r := wait(); r.Exit != 0 {
		t.Fatalf("%+v", r)
	}
	img := maintest.ReadPNG(t, out)
	if share := drawnShare(img); math.Abs(share-0.7) > 0.02 || img.RGBAAt(95, 50).R != 255 {
		t.Errorf("the cube covers %.2f of the picture, want the right 0.7", share)
	}
	devicetest.Equal(t, devicetest.Must(filepath.Glob(filepath.Join(filepath.Dir(out), "*"))), []string{out})
}
