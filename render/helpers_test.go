package render_test

import (
	"errors"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render"
)

// must is for set-up, which gltest.Context's cleanup undoes.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func refused(t testing.TB, err, want error, words ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
	if strings.Contains(err.Error(), "\n") {
		t.Errorf("%q is not one line", err)
	}
}

// canvas binds a black framebuffer.
func canvas(t testing.TB, opts render.FramebufferOptions) *render.Framebuffer {
	t.Helper()
	f := must(render.NewFramebuffer(opts))
	ok(t, f.Bind(), f.Clear(mgl32.Vec4{0, 0, 0, 1}))
	return f
}

var (
	letters = map[color.RGBA]byte{{0, 0, 0, 255}: '.', {255, 0, 0, 255}: 'R', {0, 255, 0, 255}: 'G', {0, 0, 255, 255}: 'B'}

	red, green, blue = mgl32.Vec4{1, 0, 0, 1}, mgl32.Vec4{0, 1, 0, 1}, mgl32.Vec4{0, 0, 1, 1}
)

// wantPicture compares with rows of letters, top first, separated by spaces.
func wantPicture(t testing.TB, f *render.Framebuffer, want string) {
	t.Helper()
	if got := spell(must(f.ReadImage())); got != want {
		t.Errorf("picture is %q, want %q", got, want)
	}
}

func spell(img *image.RGBA) string {
	var text []byte
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			letter, known := letters[img.RGBAAt(x, y)]
			if !known {
				letter = '?'
			}
			text = append(text, letter)
		}
		text = append(text, ' ')
	}
	return strings.TrimSpace(string(text))
}

const version = "#version 430 core\n"

const tintShader = version + `uniform vec4 tint;
out vec4 color;
void main() { color = tint; }`

// flatProgram draws red, with positions in the pixels of a 4x2 picture.
func flatProgram(t testing.TB) *render.Program {
	t.Helper()
	p := must(render.NewProgram(render.Shaders{
		Vertex: version + `in vec2 position;
			uniform float depth;
			void main() { gl_Position = vec4(position / vec2(2.0, 1.0) - 1.0, depth, 1.0); }`,
		Fragment: tintShader,
	}))
	ok(t, p.Set("tint", red))
	return p
}

// centres returns the centres of a 4x2 picture's pixels, bottom row first.
func centres() render.Attribute {
	var points []mgl32.Vec2
	for i := range 8 {
		points = append(points, mgl32.Vec2{float32(i%4) + 0.5, float32(i/4) + 0.5})
	}
	return positions(must(render.NewBufferFrom(points)))
}

func positions(b render.BufferSource) render.Attribute {
	return render.Attribute{Name: "position", Buffer: b}
}

var small = render.FramebufferOptions{Width: 4, Height: 2}
