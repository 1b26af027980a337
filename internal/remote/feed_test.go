package remote

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	. "github.com/go-cugl/cugl/internal/devicetest"
	"github.com/go-cugl/cugl/internal/interoptest"
	"github.com/go-cugl/cugl/internal/remote/remotetest"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
)

// stage plays the viewer. Like it, it takes a turn only when woken.
type stage struct {
	t           *testing.T
	server      *Server
	feed        *Feed
	framebuffer *render.Framebuffer
	work        signal
}

func newStage(t *testing.T, c *interop.Context, s *cudamem.Stream) *stage {
	st := &stage{t: t, server: serve(t), work: newSignal(), framebuffer: Must(render.NewFramebuffer(render.FramebufferOptions{Width: 1, Height: 1}))}
	st.server.OnWork(st.work.raise)
	st.feed = Must(NewFeed(st.server, c, s))
	t.Cleanup(func() { Check(t, st.feed.Close()) })
	return st
}

// show draws a picture with a wrong alpha, and feeds it.
func (st *stage) show(img *image.RGBA) {
	st.t.Helper()
	var pixels []byte
	for y := img.Rect.Dy() - 1; y >= 0; y-- {
		pixels = append(pixels, img.Pix[y*img.Stride:][:img.Stride]...)
	}
	for pixel := range slices.Chunk(pixels, 4) {
		pixel[3] = 99
	}
	width, height := img.Rect.Dx(), img.Rect.Dy()
	Check(st.t, st.framebuffer.Resize(width, height), st.framebuffer.Bind(), render.UploadTexture(st.framebuffer.Color(), pixels),
		st.feed.Capture(width, height), st.feed.Flush())
}

// picture serves until a client has the picture that is wanted.
func (st *stage) picture(c *remotetest.Client, wanted func(remotetest.Picture) bool) (p remotetest.Picture) {
	st.t.Helper()
	done := make(chan error)
	go func() {
		var err error
		p, err = c.Picture(wanted)
		done <- err
	}()
	for {
		select {
		case <-st.work:
			Check(st.t, st.feed.Flush())
		case err := <-done:
			Check(st.t, err)
			return p
		}
	}
}

func lossless(p remotetest.Picture) bool { return p.Lossless }

// record returns a channel of all a client's later pictures.
func record(c *remotetest.Client) <-chan remotetest.Picture {
	pictures := make(chan remotetest.Picture, 10000)
	c.OnPicture(func(p remotetest.Picture) { pictures <- p })
	return pictures
}

func TestAQuickFrameThenALosslessOne(t *testing.T) {
	for _, setup := range interoptest.All() {
		setup.Run(t, func(t *testing.T, c *interop.Context, s *cudamem.Stream) {
			st := newStage(t, c, s)
			client := dial(t, st.server)
			pictures := record(client)
			// The second has as many pixels as the first.
			for i, size := range []image.Point{{131, 77}, {77, 131}, {200, 150}} {
				want := waves(size, float64(i))
				st.show(want)
				st.picture(client, func(p remotetest.Picture) bool { return p.Lossless && p.Size == size })
				quick, exact := <-pictures, <-pictures
				if quick.Lossless || quick.Size != size || !exact.Lossless {
					t.Fatalf("got %v (lossless: %v), then lossless: %v", quick.Size, quick.Lossless, exact.Lossless)
				}
				checkPSNR(t, "quick", decode(t, quick.File), want, 36)
				Equal(t, decode(t, exact.File).Pix, want.Pix)
			}
		})
	}
}

func serve(t *testing.T) *Server {
	s := Must(Listen(":0"))
	t.Cleanup(func() { Check(t, s.Close()) })
	return s
}

// dial returns once the server counts the client.
func dial(t *testing.T, s *Server) *remotetest.Client { return dialAt(t, s, s.URL()) }

func dialAt(t *testing.T, s *Server, url string) *remotetest.Client {
	before := s.Clients()
	c := Must(remotetest.Dial(url))
	t.Cleanup(c.Close)
	eventually(t, "the client is counted", func() bool { return s.Clients() > before })
	return c
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > remotetest.Patience {
			t.Fatal("it never happened that", what)
		}
	}
}
