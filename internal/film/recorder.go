package film

import (
	"context"
	"image"
	"image/color"

	"golang.org/x/image/draw"
)

// Recorder is [Film.Write] for a caller whose loop is not its own.
type Recorder struct {
	size     image.Point
	pictures chan image.NRGBA
	taken    chan error
	done     chan struct{}
	cause    error // that End was given
	err      error // of Write, once done
}

// Record starts the film. Call End whatever happens.
func (f *Film) Record(frames Frames) *Recorder {
	r := &Recorder{
		size:     image.Pt(frames.Width, frames.Height),
		pictures: make(chan image.NRGBA), taken: make(chan error), done: make(chan struct{}),
	}
	go func() {
		defer close(r.done)
		r.err = f.Write(context.Background(), frames, func(_ context.Context, write Writer) error {
			for img := range r.pictures {
				r.taken <- write(img)
			}
			return r.cause
		})
	}()
	return r
}

// Add keeps the pixels. A picture of another size is fitted into the film's, on the
// background. After an error, give that to End, which says what it was and what is kept.
func (r *Recorder) Add(img *image.NRGBA, background color.Color) error {
	select {
	case r.pictures <- *fitted(img, r.size, background):
		return <-r.taken
	case <-r.done:
		return r.err
	}
}

// End finishes the film. With a cause it leaves the film as one that was cut short.
func (r *Recorder) End(cause error) error {
	r.cause = cause
	close(r.pictures)
	<-r.done
	return r.err
}

func fitted(img *image.NRGBA, size image.Point, background color.Color) *image.NRGBA {
	from := img.Rect.Size()
	if from == size {
		return img
	}
	out := image.NewRGBA(image.Rectangle{Max: size}) // which draw is fast with; a window's picture is opaque
	source := (*image.RGBA)(img)
	if over := from.Sub(size); over.In(image.Rect(0, 0, 2, 2)) { // an odd side, which is not worth blurring for
		draw.Copy(out, image.Point{}, source, out.Rect, draw.Src, nil)
		return (*image.NRGBA)(out)
	}
	part := image.Pt(min(size.X, from.X*size.Y/from.Y), min(size.Y, from.Y*size.X/from.X))
	draw.Draw(out, out.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(out, image.Rectangle{Max: part}.Add(size.Sub(part).Div(2)), source, img.Rect, draw.Src, nil)
	return (*image.NRGBA)(out)
}
