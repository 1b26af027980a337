package cpu

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/internal/driver"
)

// Stray writes near an allocation are caught in two ways. A tripwire of known bytes follows
// it, and is checked after each launch that was given its address. Beyond its pages lie
// margins that cannot be written. Reads are let through, as they mostly are on a card.
const (
	marginBytes = 32 << 10
	// Margins take two of the system's 65,530 mappings, so only this many allocations have them.
	mostWithMargins = 4096
)

// As a float or a double, the tripwire is next to nothing.
var tripwire = slices.Repeat([]byte{0xa5}, 256)

// overrun describes a write past the end of memory that a launch's arguments point into.
func overrun(params []byte) string {
	heap.Lock()
	defer heap.Unlock()
	for ; len(params) >= 8; params = params[8:] {
		a, found := containing(driver.Ptr(binary.NativeEndian.Uint64(params)))
		if !found {
			continue
		}
		if wire := a.pages[len(a.pages):][:len(tripwire)]; !slices.Equal(wire, tripwire) {
			copy(wire, tripwire)
			return fmt.Sprintf("a write just past the end of an allocation of %d bytes", len(a.pages))
		}
	}
	return ""
}

// whereabouts relates an address in a margin to its allocation.
func whereabouts(p driver.Ptr) string {
	heap.Lock()
	defer heap.Unlock()
	i, _ := search(p)
	for _, a := range heap.sorted[max(i-1, 0):min(i+1, len(heap.sorted))] {
		offset, size := int(p-a.base), len(a.pages)
		if offset < 0 && offset >= -marginBytes {
			return fmt.Sprintf(", %d bytes before an allocation of %d", -offset, size)
		} else if offset >= size && offset < cap(a.pages) {
			return fmt.Sprintf(", %d bytes past the end of an allocation of %d", offset-size, size)
		}
	}
	return ""
}
