package wire

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc64"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const suffix = ".sock"

// ErrAbsent says that no program publishes a name.
var ErrAbsent = errors.New("not published")

// ErrTaken says that another publisher has a name.
var ErrTaken = errors.New("already published")

// ErrPieces says that a name is published in pieces, and so has no socket of its own.
var ErrPieces = fmt.Errorf("%w as a whole", ErrAbsent)

// Address is a name, or one of its pieces.
type Address struct {
	Name  string
	Piece string // as from [Piece.Key], or empty
}

func (a Address) file() string { return filepath.Join(a.Name+suffix, a.Piece) }

// Folder holds a socket for each published name, or a folder of sockets if the name is in pieces.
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

// Identity is the same for processes that can reach the same publishers: on one machine, through one folder.
func (f Folder) Identity() (uint64, error) {
	var info unix.Stat_t
	failure := unix.Fstat(int(f.file.Fd()), &info)
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		host, _ := os.Hostname()
		boot = []byte(host)
	}
	return crc64.Checksum(fmt.Append(boot, info.Dev, info.Ino), crc64.MakeTable(crc64.ECMA)), failure
}

// path leads into the very folder that was checked, and is short enough for a socket.
func (f Folder) path(file string) string {
	return fmt.Sprintf("/proc/self/fd/%d/%s", f.file.Fd(), file)
}

// Names is those that have a socket or pieces, in order. Some may be dead.
func (f Folder) Names() (names []string, err error) {
	entries, err := os.ReadDir(f.path("."))
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), suffix); found && (entry.Type() == os.ModeSocket || entry.IsDir()) && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// Pieces is the addresses of a name's pieces, if it is in pieces. Some may be dead.
func (f Folder) Pieces(name string) (all []Address, err error) {
	entries, err := os.ReadDir(f.path(name + suffix))
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.Type() == os.ModeSocket {
			all = append(all, Address{name, entry.Name()})
		}
	}
	return all, err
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

func (f Folder) connect(a Address) (Socket, error) {
	s, err := newSocket()
	if err != nil {
		return 0, err
	}
	if err = unix.Connect(int(s), &unix.SockaddrUnix{Name: f.path(a.file())}); err != nil {
		s.Close()
	}
	return s, err
}

func (f Folder) inPieces(name string) bool {
	info, err := os.Lstat(f.path(name + suffix))
	return err == nil && info.IsDir()
}

// sweep removes a socket whose publisher has died. The folder must be locked.
func (f Folder) sweep(a Address) error {
	s, err := f.connect(a)
	if err == nil {
		s.Close()
	}
	if !errors.Is(err, unix.ECONNREFUSED) {
		return nil
	}
	if info, err := os.Lstat(f.path(a.file())); err == nil && info.Mode().Type() != os.ModeSocket {
		return fmt.Errorf("%s in %s is not a socket", a.file(), f)
	}
	return f.Remove(a)
}

// Remove takes a socket out of the folder, and with the last piece the name's folder.
func (f Folder) Remove(a Address) error {
	err := os.Remove(f.path(a.file()))
	if a.Piece != "" {
		_ = unix.Rmdir(f.path(a.Name + suffix)) // other pieces may be left
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

// Dial connects to a publisher, and removes the socket of a dead one.
// It returns [ErrNothing] if the publisher has too many connections waiting.
func (f Folder) Dial(a Address) (s Socket, pid int, err error) {
	switch s, err = f.connect(a); {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR):
		return 0, 0, ErrAbsent
	case errors.Is(err, unix.ECONNREFUSED) && a.Piece == "" && f.inPieces(a.Name):
		return 0, 0, ErrPieces
	case errors.Is(err, unix.ECONNREFUSED):
		defer f.lock()()
		return 0, 0, cmp.Or(f.sweep(a), ErrAbsent)
	case err != nil:
		return 0, 0, err
	}
	if pid, err = s.Peer(); err != nil {
		s.Close()
	}
	return s, pid, err
}

// clear removes what dead publishers have left in the way of an address. The folder must be locked.
func (f Folder) clear(a Address) error {
	switch {
	case !f.inPieces(a.Name):
		return f.sweep(Address{Name: a.Name})
	case a.Piece != "":
		return f.sweep(a)
	}
	pieces, err := f.Pieces(a.Name)
	for _, piece := range pieces {
		err = errors.Join(err, f.sweep(piece))
	}
	_ = unix.Rmdir(f.path(a.Name + suffix)) // if pieces are left, bind says so
	return err
}

func (f Folder) bind(s Socket, a Address) (err error) {
	for range 100 { // the last piece to leave removes the name's folder, at any time
		if a.Piece != "" {
			_ = unix.Mkdir(f.path(a.Name+suffix), 0o700) // bind reports what matters
		}
		if err = unix.Bind(int(s), &unix.SockaddrUnix{Name: f.path(a.file())}); !errors.Is(err, unix.ENOENT) {
			break
		}
	}
	if errors.Is(err, unix.EADDRINUSE) || errors.Is(err, unix.ENOTDIR) {
		return ErrTaken
	}
	return err
}

// Listen claims an address.
func (f Folder) Listen(a Address) (Socket, error) {
	defer f.lock()()
	if err := f.clear(a); err != nil {
		return 0, err
	}
	s, err := newSocket()
	if err != nil {
		return 0, err
	}
	if err = f.bind(s, a); err == nil {
		err = unix.Listen(int(s), 64)
	}
	if err != nil {
		s.Close()
	}
	return s, err
}
