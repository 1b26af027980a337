package wire

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const suffix = ".sock"

// ErrAbsent says that no program publishes a name.
var ErrAbsent = errors.New("not published")

// ErrTaken says that another publisher has a name.
var ErrTaken = errors.New("already published")

// Folder holds one socket for each published name.
type Folder struct{ file *os.File }

// OpenFolder makes the folder if it is absent, and refuses one that others can enter.
func OpenFolder() (Folder, error) {
	path, flags := os.Getenv("CUGL_LIVE_DIR"), unix.O_DIRECTORY
	if path == "" {
		path, flags = fmt.Sprint("/tmp/cugl-live-", os.Geteuid()), flags|unix.O_NOFOLLOW
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return Folder{}, err
	}
	file, err := os.OpenFile(path, flags, 0)
	if err != nil {
		return Folder{}, err
	}
	var info unix.Stat_t
	if err = unix.Fstat(int(file.Fd()), &info); err == nil && (int(info.Uid) != os.Geteuid() || info.Mode&0o077 != 0) {
		err = fmt.Errorf("%w: the folder %s must be yours, with mode 700; CUGL_LIVE_DIR chooses another", os.ErrPermission, path)
	}
	if err != nil {
		return Folder{}, errors.Join(err, file.Close())
	}
	return Folder{file}, nil
}

func (f Folder) Close() error   { return f.file.Close() }
func (f Folder) String() string { return f.file.Name() }

// path leads into the very folder that was checked, and is short enough for a socket.
func (f Folder) path(file string) string {
	return fmt.Sprintf("/proc/self/fd/%d/%s", f.file.Fd(), file)
}

// Names is those that have a socket, in order. Some may be dead.
func (f Folder) Names() (names []string, err error) {
	entries, err := os.ReadDir(f.path("."))
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), suffix); found && entry.Type() == os.ModeSocket && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// lock keeps a socket that is about to listen from being taken for dead. It
// gives up after a second, in case the holder has been stopped.
func (f Folder) lock() (unlock func()) {
	for range 1000 {
		if !errors.Is(unix.Flock(int(f.file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return func() { _ = unix.Flock(int(f.file.Fd()), unix.LOCK_UN) } // closing unlocks too
}

func (f Folder) connect(name string) (Socket, error) {
	s, err := newSocket()
	if err != nil {
		return 0, err
	}
	if err = unix.Connect(int(s), &unix.SockaddrUnix{Name: f.path(name + suffix)}); err != nil {
		s.Close()
	}
	return s, err
}

// sweep removes a socket whose publisher has died. The folder must be locked.
func (f Folder) sweep(name string) error {
	s, err := f.connect(name)
	if err == nil {
		s.Close()
	}
	if !errors.Is(err, unix.ECONNREFUSED) {
		return nil
	}
	if info, err := os.Lstat(f.path(name + suffix)); err == nil && info.Mode().Type() != os.ModeSocket {
		return fmt.Errorf("%s in %s is not a socket", name+suffix, f)
	}
	return f.Remove(name)
}

// Remove takes a name's socket out of the folder.
func (f Folder) Remove(name string) error {
	if err := os.Remove(f.path(name + suffix)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Dial connects to a name's publisher, and removes the socket of a dead one.
// It returns [ErrNothing] if the publisher has too many connections waiting.
func (f Folder) Dial(name string) (s Socket, pid int, err error) {
	switch s, err = f.connect(name); {
	case errors.Is(err, unix.ENOENT):
		return 0, 0, ErrAbsent
	case errors.Is(err, unix.ECONNREFUSED):
		defer f.lock()()
		return 0, 0, cmp.Or(f.sweep(name), ErrAbsent)
	case err != nil:
		return 0, 0, err
	}
	if pid, err = s.Peer(); err != nil {
		s.Close()
	}
	return s, pid, err
}

// Listen claims a name.
func (f Folder) Listen(name string) (Socket, error) {
	defer f.lock()()
	if err := f.sweep(name); err != nil {
		return 0, err
	}
	s, err := newSocket()
	if err != nil {
		return 0, err
	}
	if err = unix.Bind(int(s), &unix.SockaddrUnix{Name: f.path(name + suffix)}); errors.Is(err, unix.EADDRINUSE) {
		err = ErrTaken
	} else if err == nil {
		err = unix.Listen(int(s), 64)
	}
	if err != nil {
		s.Close()
	}
	return s, err
}
