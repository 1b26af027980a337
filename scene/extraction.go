package scene

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/builtin/surfaces"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-gl/mathgl/mgl32"
)

// surfaceVertex is what place_vertices of cubes.cuh writes.
type surfaceVertex struct {
	position mgl32.Vec3 // in voxel indices
	normal   uint32
}

// extractionParams is Extraction of cubes.cuh.
type extractionParams struct {
	capacity    int
	size, cells [3]int32
	side        int32
	sign, level float32
	_           int32
}

// extractionCounts is Counts of cubes.cuh.
type extractionCounts struct{ _, triangles int }

const (
	leastTriangles = 1 << 10
	mostTriangles  = math.MaxInt32 / 3 // OpenGL counts vertices in an int32
)

// extraction runs marching cubes into buffers that OpenGL draws from. The host
// learns the number of triangles only from a report, which arrives later.
type extraction struct {
	listCells, listTriangles, placeVertices *core.Kernel
	stride                                  core.Grid // fills the device

	cases, triangles *cudamem.Buffer[uint64]
	cells            *cudamem.Buffer[uint32]
	counts           *cudamem.Buffer[extractionCounts]
	vertices         *interop.Buffer[surfaceVertex]
	command          *interop.Buffer[[4]uint32]

	report   *cudamem.Pinned[extractionCounts]
	reported *cudamem.Event
	awaited  bool // a report is on its way
	needed   int  // triangles, by the last report
}

func (e *extraction) open(v *Volume) error {
	c := v.scene.context
	d := c.Device()
	var errs [9]error
	errs[0] = loadKernels(v.scene.device, surfaces.Module, map[string]**core.Kernel{
		"list_cells": &e.listCells, "list_triangles": &e.listTriangles, "place_vertices": &e.placeVertices,
	})
	e.stride = core.Over(d.Properties().Processors * 4096).Block(256)
	e.cases, errs[1] = cudamem.NewBuffer[uint64](d, 256)
	e.triangles, errs[2] = cudamem.NewBuffer[uint64](d, leastTriangles)
	e.cells, errs[3] = cudamem.NewBuffer[uint32](d, v.skipping.ranges.Len())
	e.counts, errs[4] = cudamem.NewBuffer[extractionCounts](d, 1)
	e.vertices, errs[5] = interop.NewBuffer[surfaceVertex](c, 3*leastTriangles, interop.Retained)
	e.command, errs[6] = interop.NewBuffer[[4]uint32](c, 1, interop.Retained)
	e.report, errs[7] = cudamem.NewPinned[extractionCounts](d, 1, 0)
	e.reported, errs[8] = d.NewEvent()
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	return cudamem.CopyNow(e.cases, cudamem.Host(cubeCases()))
}

func (e *extraction) close() error {
	return errors.Join(e.cases.Close(), e.triangles.Close(), e.cells.Close(), e.counts.Close(),
		e.vertices.Close(), e.command.Close(), e.report.Close(), e.reported.Close())
}

func (e *extraction) capacity() int { return min(e.triangles.Len(), e.vertices.Len()/3) }

// run queues the kernels, and a report unless an earlier one is still awaited.
func (e *extraction) run(stream *cudamem.Stream, v *Volume, value float64) error {
	if err := v.scene.hold(stream); err != nil {
		return err
	}
	if err := cmp.Or(v.refreshRanges(stream), e.counts.SetBytes(stream, 0)); err != nil {
		return err
	}
	s, m, cells := inner(stream), v.scene.mapping, v.skipping.cells()
	p := extractionParams{
		capacity: e.capacity(), size: int3(v.size), cells: cells.count, side: cells.side,
		sign: float32(math.Copysign(1, v.slope)), level: float32((value - v.intercept) / math.Abs(v.slope)),
	}
	if err := e.listCells.Launch(s, core.Over(e.cells.Len()).Block(256), e.cells, e.counts, v.skipping.ranges, p); err != nil {
		return err
	}
	if err := e.listTriangles.Launch(s, e.stride, e.triangles, e.counts, e.cells, e.cases, v.sampler(false), p); err != nil {
		return err
	}
	err := e.placeVertices.Launch(s, e.stride, e.vertices.View(m), e.command.View(m), e.counts, e.triangles, v.sampler(false), v.sampler(true), p)
	if err != nil || e.awaited {
		return err
	}
	err = cmp.Or(cudamem.Copy(stream, e.report, e.counts), stream.Record(e.reported))
	e.awaited = err == nil
	return err
}

// collect takes the report if it has arrived, or after waiting for it.
func (e *extraction) collect(wait bool) (err error) {
	if !e.awaited {
		return nil
	}
	arrived := true
	if wait {
		err = e.reported.Sync()
	} else {
		arrived, err = e.reported.Done()
	}
	if arrived && err == nil {
		e.awaited, e.needed = false, e.report.Data()[0].triangles
	}
	return err
}

// crowded is true before the buffers are full, so that a surface that grows
// steadily is never drawn in part.
func (e *extraction) crowded() bool { return e.needed > e.capacity()/5*4 }

// grow discards the triangles, and makes room for half as many again as are needed.
func (e *extraction) grow(s *Scene) error {
	n := e.needed + e.needed/2
	e.needed = 0 // after a failure, a smaller surface may still fit
	if n > mostTriangles {
		return fmt.Errorf("%w: OpenGL cannot draw an isosurface of %d triangles", cudamem.ErrSize, n/3*2)
	}
	triangles, err := cudamem.NewBuffer[uint64](s.context.Device(), n)
	if err != nil {
		return err
	}
	e.triangles, triangles = triangles, e.triangles
	return errors.Join(triangles.Close(), s.release(), e.vertices.Resize(3*n))
}
