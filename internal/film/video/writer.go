package video

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/go-cugl/cugl/internal/atomicfile"
)

// Encode makes a video of all that frames writes, and replaces the file at path with it.
// If either fails, that file is left alone, and the error says how many frames are kept and where.
func (f *Format) Encode(path string, o Options, frames func(write func(rgba []byte) error) error) error {
	partial, err := atomicfile.NewDraft(path, filepath.Ext(path))
	if err != nil {
		return err
	}
	e := &encoding{Format: f, path: path, partial: partial, encoder: newFFmpeg(f.encodeArguments(o, partial.Name()))}
	if e.pipe, err = e.encoder.StdinPipe(); err == nil {
		err = e.encoder.start()
	}
	if err != nil {
		return errors.Join(e.failure(err), partial.Discard())
	}
	err = frames(e.write)
	_, _ = e.pipe.Close(), e.encoder.Wait() // the file says more than these do
	held, readErr := f.contentsOf(partial.Name())
	if readErr != nil {
		return errors.Join(err, e.failure(readErr), partial.Close())
	}
	if errors.Is(err, errEncoderGone) || err == nil && (held.frames != e.sent || !f.fragmented && !held.finished) {
		err = e.failure(e.encoder.reason())
	}
	if err == nil {
		err = e.finish()
	}
	if err != nil {
		return e.keep(held, err)
	}
	return nil
}

var errEncoderGone = errors.New("ffmpeg has ended")

// encoding is one call of Encode.
type encoding struct {
	*Format
	path    string
	partial *atomicfile.Draft
	encoder *ffmpeg
	pipe    io.WriteCloser
	sent    int
}

func (e *encoding) write(rgba []byte) error {
	if _, err := e.pipe.Write(rgba); err != nil {
		return errEncoderGone
	}
	e.sent++
	return nil
}

func (e *encoding) failure(cause error) error {
	return fmt.Errorf("cannot write %s: %w", e.path, cause)
}

// finish gives the frames the output's name.
func (e *encoding) finish() error {
	if !e.fragmented {
		return e.partial.Commit()
	}
	whole, err := atomicfile.NewDraft(e.path, ".tmp")
	if err != nil {
		return err
	}
	if err = e.copyTo(whole); err != nil {
		err = e.failure(err)
	} else {
		err = whole.Commit()
	}
	if err != nil {
		return errors.Join(err, whole.Discard())
	}
	_ = e.partial.Discard() // the video is safe either way
	return nil
}

func (e *encoding) copyTo(whole *atomicfile.Draft) error {
	copier := newFFmpeg(e.copyArguments(e.partial.Name(), whole.Name()))
	if err := copier.start(); err != nil {
		return err
	}
	err := copier.Wait()
	if held, readErr := e.contentsOf(whole.Name()); readErr != nil {
		return readErr
	} else if err != nil || held.frames != e.sent || !held.finished {
		return copier.reason()
	}
	return nil
}

// keep leaves the partial file, less a frame that was cut off, and adds it to the cause.
func (e *encoding) keep(held contents, cause error) error {
	if held.frames == 0 {
		return errors.Join(cause, e.partial.Discard())
	}
	if !held.finished {
		_ = e.partial.Truncate(held.end) // a player would only stumble at the very end
	}
	_ = e.partial.Close() // nothing was written through it
	return fmt.Errorf("%w; %s holds %s", cause, e.partial.Name(), Count(held.frames))
}

// Count words a number of frames.
func Count(frames int) string {
	if frames == 1 {
		return "1 frame"
	}
	return fmt.Sprint(frames, " frames")
}
