package wire

import (
	"errors"
	"fmt"
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Socket is one end of a connection, or a listener. No call on it waits, and
// one that would returns [ErrNothing].
type Socket int

// ErrNothing says that nothing has arrived yet.
var ErrNothing error = unix.EAGAIN

const socketFlags = unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC

func newSocket() (Socket, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|socketFlags, 0)
	return Socket(fd), err
}

// Close has no failure that a caller could act on.
func (s Socket) Close() { _ = unix.Close(int(s)) }

// Accept takes a connection, and turns away those of other users.
func (s Socket) Accept() (Socket, error) {
	fd, _, err := unix.Accept4(int(s), socketFlags)
	if err != nil {
		return 0, err
	}
	if _, err = Socket(fd).Peer(); err != nil {
		Socket(fd).Close()
	}
	return Socket(fd), err
}

// Peer is the process at the other end. It is an error if that is another user's.
func (s Socket) Peer() (pid int, err error) {
	peer, err := unix.GetsockoptUcred(int(s), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	if int(peer.Uid) != os.Geteuid() {
		return 0, fmt.Errorf("%w: the process at the other end belongs to user %d", os.ErrPermission, peer.Uid)
	}
	return int(peer.Pid), nil
}

// rights is a control message for a frame's descriptors.
type rights struct {
	unix.Cmsghdr
	fds [1 + MaxArrays]int32
}

// transfer is sendmsg or recvmsg, whose wrappers allocate. The control message is optional.
func (s Socket) transfer(call uintptr, data []byte, control *rights) (n int, flags int32, err error) {
	vector := unix.Iovec{Base: unsafe.SliceData(data), Len: uint64(len(data))}
	header := unix.Msghdr{Iov: &vector, Iovlen: 1}
	if control != nil {
		header.Control, header.Controllen = (*byte)(unsafe.Pointer(control)), control.Len
	}
	options := unix.MSG_NOSIGNAL
	if call == unix.SYS_RECVMSG {
		options = unix.MSG_CMSG_CLOEXEC
	}
	done, _, errno := unix.Syscall(call, uintptr(s), uintptr(unsafe.Pointer(&header)), uintptr(options))
	if errno != 0 {
		return 0, 0, errno
	}
	if control != nil && header.Controllen == 0 {
		control.Len = unix.SizeofCmsghdr
	}
	return int(done), header.Flags, nil
}

// Send sends an encoded frame with its slots' descriptors, or a notice with none.
func (s Socket) Send(message []byte, fds ...int) error {
	var control *rights
	if len(fds) > 0 {
		control = &rights{Cmsghdr: unix.Cmsghdr{Len: uint64(unix.CmsgLen(4 * len(fds))), Level: unix.SOL_SOCKET, Type: unix.SCM_RIGHTS}}
		for i, fd := range fds {
			control.fds[i] = int32(fd)
		}
	}
	_, _, err := s.transfer(unix.SYS_SENDMSG, message, control)
	return err
}

// Inbox is where messages arrive. Once it is warm, that allocates nothing.
type Inbox struct {
	Message
	Controls []Control
	// Descriptors are none for a notice. For a frame they are its slot's, and then each constant array's.
	Descriptors []int

	raw []byte
}

// CloseDescriptors must follow each message that is received.
func (in *Inbox) CloseDescriptors() (err error) {
	for _, fd := range in.Descriptors {
		err = errors.Join(err, unix.Close(fd))
	}
	in.Descriptors = in.Descriptors[:0]
	return err
}

// Receive reads and checks a message. After the publisher's last it returns io.EOF.
func (s Socket) Receive(in *Inbox) error {
	if in.raw == nil {
		in.raw = make([]byte, maxMessage)
	}
	var control rights
	control.Len = uint64(unix.CmsgLen(4 * len(control.fds)))
	n, flags, err := s.transfer(unix.SYS_RECVMSG, in.raw, &control)
	if errors.Is(err, unix.ECONNRESET) { // it left a request unread, but its messages are still here
		return s.Receive(in)
	} else if err != nil {
		return err
	}
	for _, fd := range control.fds[:(control.Len-unix.SizeofCmsghdr)/4] {
		in.Descriptors = append(in.Descriptors, int(fd))
	}
	switch {
	case n == 0:
		err = io.EOF
	case flags&unix.MSG_CTRUNC != 0:
		err = fmt.Errorf("cannot take a frame's descriptors: %w", unix.EMFILE)
	default:
		if err = in.decode(in.raw[:n], flags&unix.MSG_TRUNC != 0); err != nil {
			err = fmt.Errorf("%w: %w", ErrProtocol, err)
		}
	}
	if err != nil {
		return errors.Join(err, in.CloseDescriptors())
	}
	return nil
}

// Request sends a viewer's request.
func (s Socket) Request(r Request) error {
	data := bytesOf(&r)
	if r.Verb == Plain {
		data = bytesOf(&r.Number)
	}
	_, _, err := s.transfer(unix.SYS_SENDMSG, data, nil)
	return err
}

// Requested reads a viewer's request.
func (s Socket) Requested() (r Request, err error) {
	n, flags, err := s.transfer(unix.SYS_RECVMSG, bytesOf(&r), nil)
	switch {
	case err != nil:
	case n == 8:
		r = Request{Number: uint64(r.Verb)}
	case n != len(bytesOf(&r)) || flags&unix.MSG_TRUNC != 0 || r.Verb == Plain:
		err = io.EOF
	}
	return r, err
}
