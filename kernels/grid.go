package kernels

import (
	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
)

// Grid is the size of a launch.
type Grid core.Grid

// Over gives at least one thread to each position in one to three dimensions.
// Blocks are whole, so the kernel must check its bounds. A size of 0 launches
// nothing.
func Over(sizes ...int) Grid { return Grid(core.Over(sizes...)) }

// OverSize is [Over] for the size of some memory.
func OverSize(size cudamem.Size) Grid {
	switch {
	case size.D != 0:
		return Over(size.W, size.H, size.D)
	case size.H != 0:
		return Over(size.W, size.H)
	}
	return Over(size.W)
}

// Block sets the threads in a block. The default is 256, 32×8 or 32×4×2, or
// fewer if the kernel cannot have that many.
func (g Grid) Block(sizes ...int) Grid { return Grid(core.Grid(g).Block(sizes...)) }

// Shared sets the bytes behind the kernel's extern __shared__ array.
func (g Grid) Shared(bytes int) Grid { return Grid(core.Grid(g).Shared(bytes)) }
