package main

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-cugl/cugl/internal/interrupt"
)

var bytesSyntax = regexp.MustCompile(`^([0-9.]+) *([KMGT])(I?B)?$`)

// parseBytes takes powers of 1024.
func parseBytes(text string) (int, error) {
	parts := bytesSyntax.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if parts != nil {
		count, err := strconv.ParseFloat(parts[1], 64)
		if bytes := math.Ldexp(count, 10+10*strings.Index("KMGT", parts[2])); err == nil && bytes >= 1 {
			return int(min(bytes, 1<<60)), nil
		}
	}
	return 0, errors.New("want a number above 0 and K, M, G or T, as in 512M")
}

// await says which files are loaded next, so that they can share the memory.
func (s *stage) await(sources ...*source) {
	s.waiting = nil
	for _, from := range sources {
		s.waiting = append(s.waiting, from.channels...)
	}
}

// voxelBytes is about what a frame takes on the device.
func (in input) voxelBytes() int {
	h := in.Header()
	return h.Dims[0] * h.Dims[1] * h.Dims[2] * min(h.Type.Size(), 4)
}

// roomFor is a volume's share of the memory: small ones get all that they need, and large ones equal parts of the rest.
func (s *stage) roomFor(in input) (int, error) {
	if s.memory > 0 {
		if err := s.viewer.Scene().SetCaching(false); err != nil { // its copies are voxels too
			return 0, err
		}
	}
	free, err := s.viewer.Device().FreeMemory()
	room := free / 5 * 4
	if s.memory > 0 {
		room = min(room, s.memory-s.spent)
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(other input) bool { return other.File == in.File })
	others := slices.SortedFunc(slices.Values(s.waiting), func(a, b input) int { return a.voxelBytes() - b.voxelBytes() })
	for i, other := range others {
		room -= min(other.voxelBytes(), room/(len(others)-i+1))
	}
	if s.memory == 0 && len(others) == 0 {
		return 0, err // the scene's default
	}
	s.spent += min(room, in.voxelBytes())
	return max(room, 1), err
}

func interrupted() error {
	if interrupt.Context().Err() != nil {
		return errInterrupted
	}
	return nil
}
