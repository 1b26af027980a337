package core

import (
	"fmt"
	"math"

	"github.com/go-cugl/cugl/internal/driver"
)

// Kernel is a function of a module.
type Kernel struct {
	module     *Module
	name       string
	info       driver.FunctionInfo
	params     []parameter
	offsets    []uint16
	paramBytes int
}

// Grid is the size of a launch.
type Grid struct {
	rank    int
	threads [3]int
	block   [3]int // zero: chosen by rank
	shared  int
	invalid bool
}

func triple(sizes []int) (full [3]int, ok bool) {
	full = [3]int{1, 1, 1}
	copy(full[:], sizes)
	return full, len(sizes) >= 1 && len(sizes) <= 3
}

// Over covers one to three sizes with threads.
func Over(sizes ...int) Grid {
	threads, ok := triple(sizes)
	return Grid{rank: len(sizes), threads: threads, invalid: !ok}
}

// Block sets the block size.
func (g Grid) Block(sizes ...int) Grid {
	block, ok := triple(sizes)
	g.block, g.invalid = block, g.invalid || !ok || min(block[0], block[1], block[2]) < 1
	return g
}

// Shared sets the bytes of dynamic shared memory.
func (g Grid) Shared(bytes int) Grid {
	g.shared = bytes
	return g
}

var (
	defaultBlocks = [...][3]int{{256, 1, 1}, {32, 8, 1}, {32, 4, 2}}
	maxBlock      = [3]int{1024, 1024, 64}
	maxGrid       = [3]int{math.MaxInt32, 65535, 65535}
)

// plan fills in the launch's sizes, and reports whether it has any threads.
func (k *Kernel) plan(g Grid, l *driver.Launch) (busy bool, err error) {
	if g.invalid || g.rank == 0 {
		return false, fmt.Errorf("%w: Over takes one to three sizes, and Block one to three positive ones", ErrLaunchSize)
	}
	block := g.block
	if block[0] == 0 {
		block = defaultBlocks[g.rank-1]
		for axis := 2; block[0]*block[1]*block[2] > max(k.info.MaxThreads, 1); {
			if block[axis] == 1 {
				axis--
			} else {
				block[axis] /= 2
			}
		}
	}
	if block[0] > maxBlock[0] || block[1] > maxBlock[1] || block[2] > maxBlock[2] || block[0]*block[1]*block[2] > k.info.MaxThreads {
		return false, fmt.Errorf("%w: a block of %s; this kernel takes at most %d threads a block, and %d along z",
			ErrLaunchSize, sizeText(block, 3), k.info.MaxThreads, maxBlock[2])
	}
	busy = true
	for i, n := range g.threads {
		if n < 0 || n > maxGrid[i]*block[i] {
			return false, fmt.Errorf("%w: %d threads along %c; with this block it must be from 0 to %d",
				ErrLaunchSize, n, "xyz"[i], maxGrid[i]*block[i])
		}
		l.Grid[i], l.Block[i] = uint32((n+block[i]-1)/block[i]), uint32(block[i])
		busy = busy && n > 0
	}
	if most := k.module.life.device.properties.MaxShared - k.info.StaticShared; g.shared < 0 || g.shared > most {
		return false, fmt.Errorf("%w: %d bytes of shared memory; this kernel can have from 0 to %d", ErrLaunchSize, g.shared, most)
	}
	l.Shared = g.shared
	return busy, nil
}

// blankLaunch has the stream's room for the arguments, and no sizes yet.
func (k *Kernel) blankLaunch(s *Stream) driver.Launch {
	return driver.Launch{Function: k.info.Function, Name: k.name, Params: s.params[:k.paramBytes], Offsets: k.offsets}
}

// Launch checks the arguments and queues the kernel. It does not make them escape.
func (k *Kernel) Launch(s *Stream, g Grid, args ...any) error {
	return k.explain(k.launch(s, g, len(args), func(i int, slot []byte) error { return s.pack(slot, &k.params[i], args[i]) }))
}

func (k *Kernel) explain(err error) error {
	if err != nil {
		return fmt.Errorf("launch %q: %w", k.name, k.module.life.device.Explain(err))
	}
	return nil
}

func (k *Kernel) launch(s *Stream, g Grid, count int, pack func(i int, slot []byte) error) error {
	if err := s.begin(); err != nil {
		return err
	}
	defer s.end()
	if err := s.hold(k.module.life); err != nil {
		return err
	}
	d := k.module.life.device
	if !d.Same(s.device) {
		return fmt.Errorf("the stream %w", ErrWrongDevice)
	}
	if count != len(k.params) {
		return fmt.Errorf("%w: got %d, and the kernel takes %d: (%s)", ErrArgument, count, len(k.params), declare(k.params))
	}
	l := k.blankLaunch(s)
	for i := range k.params {
		if err := pack(i, l.Params[k.offsets[i]:][:k.params[i].Size]); err != nil {
			return fmt.Errorf("argument %d (%s): %w", i+1, declare(k.params[i:i+1]), err)
		}
	}
	if busy, err := k.plan(g, &l); !busy {
		return err
	}
	// Each Device on a shared context keeps its own record.
	d.lastLaunch.Store(&k.name)
	s.device.lastLaunch.Store(&k.name)
	return d.context.Launch(s.handle, l)
}
