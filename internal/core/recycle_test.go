package core_test

import (
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/driver/cpu"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
)

// cramped has room for two arrays, and counts those that it has made.
type cramped struct {
	driver.Context
	made, held int
}

func (c *cramped) CreateArray(desc driver.ArrayDesc) (driver.Array, error) {
	if c.held == 2 {
		return 0, driver.ErrOutOfMemory
	}
	c.made, c.held = c.made+1, c.held+1
	return c.Context.CreateArray(desc)
}

func (c *cramped) DestroyArray(a driver.Array) error {
	c.held--
	return c.Context.DestroyArray(a)
}

func TestRecycling(t *testing.T) {
	context := &cramped{Context: cpu.Open(false)}
	d := core.NewDevice(context, "the test chose it")
	stream := dt.Must((*cudamem.Device)(d).NewStream())
	use := func(side, made, held int) {
		t.Helper()
		array, got := cudamem.View[uint8](dt.Must(d.AllocateArray(core.ElementFor[uint8](), [3]int{side, 2}, false))), make([]uint8, 2*side)
		dt.Check(t, cudamem.Copy(stream, cudamem.Host(got).Reshape(array.Size()), array), array.Fill(stream, 7), core.Region(array).Close())
		dt.Equal(t, got, make([]uint8, 2*side))
		dt.Equal(t, []int{context.made, context.held}, []int{made, held})
	}
	dt.Check(t, d.Recycle())
	use(4, 1, 1)
	use(5, 2, 2)
	use(4, 2, 2)
	use(6, 3, 1) // the idle ones give way
	dt.Check(t, d.Recycle())
	use(4, 4, 2)
	dt.Check(t, d.Recycle())
	use(4, 4, 1) // the other has lain idle
	dt.Check(t, d.Close())
	dt.Equal(t, []int{context.held}, []int{0})
}
