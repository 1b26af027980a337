// Package atomicfile replaces files whole, so that a failure leaves the old one.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives write a temporary file beside path, and renames it on success.
func Write(path string, write func(io.Writer) error) error {
	return replace(path, func(file *os.File) error { return write(file) })
}

// WriteNamed is Write for another program, which opens the temporary file by name.
func WriteNamed(path string, write func(temporary string) error) error {
	return replace(path, func(file *os.File) error { return write(file.Name()) })
}

func replace(path string, write func(*os.File) error) error {
	file, err := createBeside(path)
	if err != nil {
		return failure(path, err)
	}
	temporary := file.Name()
	err = write(file)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return errors.Join(failure(path, err), os.Remove(temporary))
	}
	return nil
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Check finds out before long work whether Write could succeed. It leaves nothing behind.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return failure(path, errors.New("it is not a regular file"))
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failure(path, err)
	}
	file, err := createBeside(path)
	if err != nil {
		return failure(path, err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func createBeside(path string) (*os.File, error) {
	return os.OpenFile(filepath.Join(filepath.Dir(path), ".cugl-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// failure keeps the temporary name out of the message.
func failure(path string, err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	} else if onLink, ok := errors.AsType[*os.LinkError](err); ok {
		err = onLink.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
