package embedded

import (
	"image"
	"image/color"
	"io"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/interoptest"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
)

func TestResetIsAsNew(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		var captured image.NRGBA
		plain := Options{Width: 40, Height: 30, Capture: &captured, Notices: io.Discard}
		v := devicetest.Must(Open(plain, nil))
		defer func() { check(t, v.Close()) }()
		draw := func(state string) []byte {
			_, _, err := addBrick(v)
			check(t, err, v.SetState([]byte(state)), v.Run(nil))
			return captured.Pix
		}
		first := draw(`{}`)
		devicetest.Equal(t, devicetest.Must(v.Snapshot()).Pix, first)

		check(t, v.Reset(Options{Width: 20, Height: 50, Supersample: 2, Background: color.White, Panes: "x,3d", Overlays: AllOverlays, Capture: &captured, Notices: io.Discard}))
		draw(`{"light": {"mode": "shadows"}, "camera": {"ortho": true}}`)
		devicetest.Equal(t, []image.Point{captured.Rect.Max}, []image.Point{{20, 50}})

		refused(t, v.Reset(Options{Serve: ":0"}), ErrOptions, "Serve")
		check(t, v.Reset(plain))
		devicetest.Equal(t, draw(`{}`), first)
	})
}

func TestReadbackAgreesWithOpenGL(t *testing.T) {
	const shader = "#version 430\n out vec4 color; void main() { color = vec4(gl_FragCoord.xy / 64, 0.25, 0.5); }"
	for _, setup := range interoptest.All() {
		setup.Run(t, func(t *testing.T, c *interop.Context, stream *cudamem.Stream) {
			var r readback
			target := devicetest.Must(render.NewFramebuffer(render.FramebufferOptions{Width: 1, Height: 1}))
			program, lent := devicetest.Must(render.NewProgram(render.Shaders{Fragment: shader})), make([]byte, 1000)
			for _, size := range []cudamem.Size{{W: 7, H: 5}, {W: 33, H: 60}, {W: 9, H: 1}} {
				check(t, target.Resize(size.W, size.H), target.Bind(), program.DrawFullScreen(render.Opaque))
				got := devicetest.Must(r.read(c, stream, size, lent))
				devicetest.Equal(t, got.Pix, devicetest.Must(target.ReadImage()).Pix)
				if inPlace := &got.Pix[0] == &lent[0]; inPlace != (len(got.Pix) <= len(lent)) {
					t.Errorf("%v: in the lent memory: %v", size, inPlace)
				}
			}
			check(t, r.close(), program.Close(), target.Close())
		})
	}
}
