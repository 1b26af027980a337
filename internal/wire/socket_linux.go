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

// NoSlot stands for no descriptor.
const NoSlot = -1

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

// rights is a control message for one descriptor.
type rights struct {
	unix.Cmsghdr
	fd int32
}

// transfer is sendmsg or recvmsg, whose wrappers allocate. The control message is optional.
func (s Socket) transfer(call uintptr, data unsafe.Pointer, length int, control *rights) (n int, flags int32, err error) {
	vector := unix.Iovec{Base: (*byte)(data), Len: uint64(length)}
	header := unix.Msghdr{Iov: &vector, Iovlen: 1}
	if control != nil {
		header.Control, header.Controllen = (*byte)(unsafe.Pointer(control)), uint64(unix.CmsgLen(4))
	}
	options := unix.MSG_NOSIGNAL
	if call == unix.SYS_RECVMSG {
		options = unix.MSG_CMSG_CLOEXEC
	}
	done, _, errno := unix.Syscall(call, uintptr(s), uintptr(unsafe.Pointer(&header)), uintptr(options))
	if errno != 0 {
		return 0, 0, errno
	}
	return int(done), header.Flags, nil
}

// Send sends a frame with its slot's descriptor, or a greeting with NoSlot.
func (s Socket) Send(m *Message, slot int) error {
	control := &rights{unix.Cmsghdr{Len: uint64(unix.CmsgLen(4)), Level: unix.SOL_SOCKET, Type: unix.SCM_RIGHTS}, int32(slot)}
	if slot == NoSlot {
		control = nil
	}
	_, _, err := s.transfer(unix.SYS_SENDMSG, unsafe.Pointer(m), m.length(), control)
	return err
}

// Receive reads and checks a message. The caller owns the descriptor, if there
// is one. After the publisher's last message it returns io.EOF.
func (s Socket) Receive(m *Message) (slot int, err error) {
	control := rights{fd: NoSlot}
	n, flags, err := s.transfer(unix.SYS_RECVMSG, unsafe.Pointer(m), int(unsafe.Sizeof(*m)), &control)
	switch {
	case errors.Is(err, unix.ECONNRESET): // it left a request unread, but its messages are still here
		return s.Receive(m)
	case err != nil:
		return NoSlot, err
	case n == 0:
		err = io.EOF
	case flags&unix.MSG_TRUNC != 0:
		err = m.check(n + 1)
	default:
		err = m.check(n)
	}
	if err != nil && control.fd != NoSlot {
		return NoSlot, errors.Join(err, unix.Close(int(control.fd)))
	}
	return int(control.fd), err
}

// Request asks for the [Next] frame, or releases a slot.
func (s Socket) Request(request uint64) error {
	_, _, err := s.transfer(unix.SYS_SENDMSG, unsafe.Pointer(&request), 8, nil)
	return err
}

// Requested reads a viewer's request.
func (s Socket) Requested() (request uint64, err error) {
	n, flags, err := s.transfer(unix.SYS_RECVMSG, unsafe.Pointer(&request), 8, nil)
	if err == nil && (n != 8 || flags&unix.MSG_TRUNC != 0) {
		err = io.EOF
	}
	return request, err
}
