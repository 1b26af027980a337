// Package parent is the command's end of its link to the Python package. Requests and replies
// are JSON, one to a packet of an inherited socket. What is large goes through shared memory.
package parent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/go-cugl/cugl/internal/interrupt"
)

const (
	maxRequest = 256 << 10
	// grace is how long outputs may take to be written once the parent has gone.
	grace = 3 * time.Second
)

// Request is something to do.
type Request struct {
	ID     int
	Do     string
	Folder string      // the parent's working one
	Name   string      // under which the arrays are published, if there are any
	Files  [][2]string // each layer's name, which may be empty, and its path
	Flags  [][2]string // names and values
	Layer  string      // the one that is styled, or empty for all
}

// Reply answers the request that has its ID.
type Reply struct {
	ID     int      `json:"id"`
	Error  string   `json:"error,omitempty"`
	Kind   string   `json:"kind,omitempty"` // of the error
	Device string   `json:"device,omitempty"`
	URL    string   `json:"url,omitempty"`
	Flags  []string `json:"flags,omitempty"` // that a style may have

	Bytes   int                `json:"bytes,omitempty"` // at the start of the shared memory
	Width   int                `json:"width,omitempty"`
	Height  int                `json:"height,omitempty"`
	Seconds map[string]float64 `json:"seconds,omitempty"` // that each step took
}

// Link is to the parent. Once that hangs up or dies, this process gets SIGTERM, and soon ends regardless.
type Link struct {
	socket   *os.File
	requests chan *Request
	memory   int
	mapped   []byte
}

// Open takes the numbers of the two descriptors.
func Open(socket, memory string) (*Link, error) {
	socketFD, err := strconv.Atoi(socket)
	memoryFD, other := strconv.Atoi(memory)
	if err = cmp.Or(err, other); err == nil {
		_, err = unix.GetsockoptInt(socketFD, unix.SOL_SOCKET, unix.SO_TYPE)
	}
	if err != nil {
		return nil, fmt.Errorf("this is for the Python package, which passes a socket: %w", err)
	}
	unix.CloseOnExec(socketFD)
	unix.CloseOnExec(memoryFD)
	interrupt.Context()
	l := &Link{socket: os.NewFile(uintptr(socketFD), "parent"), requests: make(chan *Request, 64), memory: memoryFD}
	go l.listen()
	go awaitOrphaning(os.Getppid())
	return l, nil
}

func (l *Link) listen() {
	for packet := make([]byte, maxRequest); ; {
		n, err := l.socket.Read(packet)
		request := new(Request)
		if err != nil || json.Unmarshal(packet[:n], request) != nil {
			end()
		}
		l.requests <- request
	}
}

// awaitOrphaning is for a parent whose socket a fork has kept open.
func awaitOrphaning(parent int) {
	for os.Getppid() == parent {
		time.Sleep(time.Second / 2)
	}
	end()
}

// end does not return.
func end() {
	if interrupt.Context().Err() == nil { // a second signal would allow no time
		_ = unix.Kill(os.Getpid(), unix.SIGTERM)
	}
	time.Sleep(grace)
	os.Exit(1)
}

// Next waits for a request, and is nil once ctx has ended.
func (l *Link) Next(ctx context.Context) *Request {
	select {
	case request := <-l.requests:
		return request
	case <-ctx.Done():
		return nil
	}
}

// Memory is at least so many bytes that the parent can read. A call may unmap what the last one gave.
func (l *Link) Memory(bytes int) (_ []byte, err error) {
	if bytes <= len(l.mapped) {
		return l.mapped, nil
	}
	if l.mapped != nil {
		err, l.mapped = unix.Munmap(l.mapped), nil
	}
	if err = cmp.Or(err, unix.Ftruncate(l.memory, int64(bytes))); err == nil {
		l.mapped, err = unix.Mmap(l.memory, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	return l.mapped, err
}

// Share puts content into the memory, unless it is there already.
func (l *Link) Share(content []byte) error {
	memory, err := l.Memory(len(content))
	if err == nil && len(content) > 0 && &memory[0] != &content[0] {
		copy(memory, content)
	}
	return err
}

// Send ignores a parent that has gone, which listening finds.
func (l *Link) Send(r Reply) {
	const longest = 4000
	r.Error = r.Error[:min(len(r.Error), longest)]
	_ = json.NewEncoder(l.socket).Encode(r)
}
