package scene

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/interop"
)

// pictureLayout is Picture of image.cuh.
type pictureLayout struct {
	stride               [2]int
	size                 [2]int32
	scalar, channelBytes int32
}

// Update replaces every pixel with a snapshot of src, in stream order: later
// work on the stream may overwrite src. It is any memory of the image's size,
// or one-dimensional and as long; pitched, a sub-box or a field will do.
//
// Its elements are any one number, or RGBA that is not premultiplied: four
// bytes, or four floats from 0 to 1.
func (im *Image) Update(stream *cudamem.Stream, src cudamem.Memory) error {
	source := core.RegionOf(src)
	err := cmp.Or(im.check(), source.Err())
	if err == nil {
		err = im.update(stream, source)
	}
	return failed("update image", err)
}

func (im *Image) update(stream *cudamem.Stream, source core.Region) (err error) {
	s, e := im.scene, source.Element()
	if source, err = shapedAs(source, [3]int{im.size.W, im.size.H, 1}); err != nil {
		return err
	}
	var array core.Region
	var name uint32
	store, kind := s.kernels.storeValues, valuePayload
	switch {
	case e.Channels == 1:
		array, err = openImage(im, stream, &im.values)
		name = im.values.GL()
	case e.Channels == 4 && (e.Scalar == driver.Uint8 || e.Scalar.IsFloat()):
		array, err = openImage(im, stream, &im.colors)
		name, store, kind = im.colors.GL(), s.kernels.storeColors, rgbaPayload
	default:
		err = fmt.Errorf("%w: an image takes one number, four bytes or four floats a pixel, not %s; cudamem.Field picks one from a struct",
			cudamem.ErrElement, e.Name)
	}
	if err == nil {
		source, _, err = s.stageBox(stream, source, core.Region{})
	}
	if err != nil {
		return err
	}
	strides := source.Strides()
	layout := pictureLayout{[2]int(strides[:2]), [2]int32{int32(im.size.W), int32(im.size.H)}, int32(e.Scalar), int32(e.Scalar.Size())}
	if err := store.Launch(inner(stream), core.Over(im.size.W, im.size.H), array, source, layout); err != nil {
		return err
	}
	im.shown, im.palette.payload, im.unseen = name, kind, true
	return nil
}

// shapedAs checks that source has a size, or gives it that if it is one-dimensional and as long.
func shapedAs(source core.Region, size [3]int) (core.Region, error) {
	if source.Size()[1] == 0 && !source.IsArray() && source.Len() == size[0]*size[1]*size[2] {
		source = source.Reshape(size)
	}
	if got := extentOf(source); got != size {
		return source, fmt.Errorf("%w: the source is %v and the layer %v", cudamem.ErrSize, got, size)
	}
	return source, nil
}

// openImage maps one of an image's textures, which it makes if there is none.
func openImage[T any](im *Image, stream *cudamem.Stream, texture **interop.Texture[T]) (core.Region, error) {
	s := im.scene
	if *texture == nil {
		if err := s.release(); err != nil {
			return core.Region{}, err
		}
		made, err := interop.NewTexture[T](s.context, interop.TextureOptions{Size: im.size, Access: interop.Retained})
		if err != nil {
			return core.Region{}, err
		}
		*texture = made
	}
	if err := s.hold(stream); err != nil {
		return core.Region{}, err
	}
	return core.Region((*texture).Array(s.mapping, 0, 0)), nil
}

// fitRange waits for the least and greatest finite value.
func (im *Image) fitRange(stream *cudamem.Stream) error {
	s := im.scene
	if err := cmp.Or(s.hold(stream), s.reserveStaging(8)); err != nil {
		return err
	}
	ranks := cudamem.View[uint32](s.staging.Slice(0, 8).Reinterpret(core.ElementFor[uint32]()))
	values := im.values.Sampler(s.mapping, 0, 0, cudamem.Sampling{})
	if err := errors.Join(ranks.Fill(stream, 0),
		s.kernels.findImageExtent.Launch(inner(stream), core.Over(im.size.W), core.Region(ranks), values, int32(im.size.W), int32(im.size.H)),
		inner(stream).Copy(core.Region(cudamem.Host(im.ranks[:])), core.Region(ranks))); err != nil {
		return err
	}
	if im.unseen = false; im.ranks[1] != 0 {
		im.palette.fit(float64(-unrank(im.ranks[0])), float64(unrank(im.ranks[1])))
	}
	return nil
}
