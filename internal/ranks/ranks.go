// Package ranks lets the first process of a job call functions on all of them.
package ranks

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// Group is the processes of one job, as MPI has them. All must make the same calls in the same order.
type Group interface {
	Rank() int
	Size() int
	// Broadcast gives every rank the first one's data, which has the same length everywhere.
	Broadcast(data []byte) error
	// Announce is Broadcast for a call that may be long in coming, so the wait takes little of a core.
	Announce(data []byte) error
	// Gather joins every rank's data on the first, which alone gives room and lengths.
	Gather(data, room []byte, lengths []int) error
	// Exchange sends each rank its part of data, and joins the parts for this one in room.
	Exchange(data []byte, sent []int, room []byte, received []int) error
}

// Team is a group whose first rank calls, while the others serve.
type Team struct {
	Group
	handlers map[string]func(Message) error
	broken   error

	packet     [1024]byte // most calls fit in one
	call, room []byte
	lengths    [2][]int
	eights     []int
	parts      []Message
}

// NewTeam has no functions yet.
func NewTeam(g Group) *Team {
	n := g.Size()
	return &Team{
		Group: g, handlers: map[string]func(Message) error{},
		lengths: [2][]int{make([]int, n), make([]int, n)}, eights: slices.Repeat([]int{8}, n), parts: make([]Message, n),
	}
}

// Handle names a function, which every rank must do before it is called. The function may use the
// group but not Call. Any error that did not come from [Team.Agree] breaks the team.
func (t *Team) Handle(name string, handler func(Message) error) { t.handlers[name] = handler }

// Call runs a function on every rank, this one too, with the parts joined as its message.
func (t *Team) Call(name string, parts ...[]byte) error {
	if t.broken != nil {
		return t.broken
	}
	t.call = append(append(t.call[:0], byte(len(name))), name...)
	for _, part := range parts {
		t.call = append(t.call, part...)
	}
	binary.LittleEndian.PutUint64(t.packet[:], uint64(len(t.call)))
	copy(t.packet[8:], t.call)
	_, err := t.answer()
	return err
}

// Serve answers calls until Dismiss. After an error the job must be aborted, since other ranks may be waiting.
func (t *Team) Serve() error {
	for {
		if dismissed, _ := t.answer(); dismissed || t.broken != nil {
			return t.broken
		}
	}
}

// Dismiss ends the others' Serve. After an error the job must be aborted.
func (t *Team) Dismiss() error { return t.Call("") }

func (t *Team) answer() (dismissed bool, err error) {
	defer func() {
		if _, all := err.(agreed); err != nil && !all { //nolint:errorlint // one that was joined to another is not agreed
			t.broken = err
		}
	}()
	if err := t.Announce(t.packet[:]); err != nil {
		return false, err
	}
	t.call = Resized(t.call, int(binary.LittleEndian.Uint64(t.packet[:])))
	if rest := t.call[copy(t.call, t.packet[8:]):]; len(rest) > 0 {
		if err := t.Broadcast(rest); err != nil {
			return false, err
		}
	}
	name, message := t.call[1:1+t.call[0]], t.call[1+t.call[0]:]
	if len(name) == 0 {
		return true, nil
	} else if handler := t.handlers[string(name)]; handler != nil {
		return false, handler(message)
	}
	return false, fmt.Errorf("rank %d has no function %q; all ranks must run the same cugl", t.Rank(), name)
}

// agreed is an error that all ranks have.
type agreed struct{ error }

func (a agreed) Unwrap() error { return a.error }

// Agree gives every rank an error if any has one. On the first rank it is that of the lowest.
func (t *Team) Agree(own error) error {
	var text []byte
	if own != nil {
		text = []byte(own.Error())
	}
	texts, err := t.Collect(text)
	if err != nil {
		return err
	}
	first := slices.IndexFunc(texts, func(m Message) bool { return len(m) > 0 })
	t.lengths[0][0] = first
	if err := t.Broadcast(Slice(t.lengths[0][:1])); err != nil || t.lengths[0][0] < 0 {
		return err
	} else if first > 0 {
		return agreed{fmt.Errorf("rank %d: %s", first, texts[first])}
	} else if own != nil {
		return agreed{own}
	}
	return agreed{errors.New("another rank failed")}
}

// Collect gives the first rank each one's data, which lasts until the team is next used, and the others nothing.
func (t *Team) Collect(own []byte) ([]Message, error) {
	lengths, err := t.Lengths(len(own))
	if err == nil {
		t.room = Resized(t.room, Sum(lengths))
		err = t.Gather(own, t.room, lengths)
	}
	if err != nil || t.Rank() > 0 {
		return nil, err
	}
	return t.split(lengths), nil
}

// Lengths gives the first rank each one's number, and the others nothing.
func (t *Team) Lengths(own int) ([]int, error) {
	if t.lengths[0][0] = own; t.Rank() > 0 {
		return nil, t.Gather(Slice(t.lengths[0][:1]), nil, nil)
	}
	return t.lengths[1], t.Gather(Slice(t.lengths[0][:1]), Slice(t.lengths[1]), t.eights)
}

// Swap is Exchange for ranks that do not know what is coming. Its result lasts as that of Collect does.
func (t *Team) Swap(data []byte, sent []int) ([]Message, error) {
	received := t.lengths[1]
	if err := t.Exchange(Slice(sent), t.eights, Slice(received), t.eights); err != nil {
		return nil, err
	}
	t.room = Resized(t.room, Sum(received))
	return t.split(received), t.Exchange(data, sent, t.room, received)
}

func (t *Team) split(lengths []int) []Message {
	rest := t.room
	for i, n := range lengths {
		t.parts[i], rest = rest[:n], rest[n:]
	}
	return t.parts
}

// Sum adds lengths up.
func Sum(lengths []int) (sum int) {
	for _, n := range lengths {
		sum += n
	}
	return sum
}

// Resized keeps what s holds, and its memory if that is enough.
func Resized[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }

// Message is values as they lie in memory, since all ranks run one program. None may hold a pointer.
type Message []byte

// Value is a value's own bytes.
func Value[T any](v *T) []byte { return Slice(unsafe.Slice(v, 1)) }

// Slice is a slice's own bytes.
func Slice[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(*new(T))))
}

// Read fills what [Value] or [Slice] gave from the front of the message.
func (m *Message) Read(into []byte) { *m = (*m)[copy(into, *m):] }

// Rest reads what is left of a message into a slice.
func Rest[T any](m Message, into []T) []T {
	into = Resized(into, len(m)/int(unsafe.Sizeof(*new(T))))
	m.Read(Slice(into))
	return into
}

// AppendList adds a slice to a message, with its length.
func AppendList[T any](message []byte, list []T) []byte {
	return append(binary.LittleEndian.AppendUint64(message, uint64(len(list))), Slice(list)...)
}

// ReadList appends what [AppendList] put at the front of a message.
func ReadList[T any](m *Message, to []T) []T {
	var count int
	m.Read(Value(&count))
	to = Resized(to, len(to)+count)
	m.Read(Slice(to[len(to)-count:]))
	return to
}
