package volume

import (
	"runtime"
	"sync"

	"github.com/go-cugl/cugl/volume/internal/native"
)

// dicomSource makes a volume's planes from its images.
type dicomSource struct {
	stacks    []dicomStack // one a frame
	grid      *sliceGrid
	format    pixelFormat
	component int
	typ       Type // of the result

	rescaled bool // each image has its own slope and intercept
	sparse   bool // a segmentation: planes are never blended, and are 0 without an image
	painted  bool // images are masks, which become their segments' numbers
	parallel bool // decoding outweighs reading

	files   *dicomFiles
	workers []*dicomWorker
	slots   []sink    // planes that are decoded side by side
	idle    sync.Pool // of the workers that pyramids use
}

// dicomWorker is what one core keeps from plane to plane.
type dicomWorker struct {
	dicomReader
	stored [2]sink
	values [2][]float64
}

func (s *dicomSource) planeBytes(t Type) int64 {
	return int64(s.format.columns) * int64(s.format.rows) * int64(t.Size())
}

// hire returns as many workers as the cores and a bound on their buffers allow.
func (s *dicomSource) hire(planes int, readBytes int64) []*dicomWorker {
	const bytesPerSample = 12 // in a decoder's buffers and this package's
	count := 1
	if s.parallel {
		each := s.planeBytes(Uint8) * int64(s.format.samples) * bytesPerSample
		count = int(max(1, min(int64(native.Workers(planes)), (readBytes/8+48<<20)/each)))
	}
	for len(s.workers) < count {
		s.workers = append(s.workers, &dicomWorker{dicomReader: dicomReader{files: s.files, component: s.component}})
	}
	for _, w := range s.workers {
		w.decoder.Threads = runtime.GOMAXPROCS(0) / count
	}
	return s.workers[:count]
}

func (s *dicomSource) readPlanes(out *sink, frame, z0, z1 int) error {
	stack, size := s.stacks[frame], s.planeBytes(s.typ)
	workers := s.hire(z1-z0, int64(z1-z0)*size)
	if len(workers) == 1 {
		for z := z0; z < z1; z++ {
			if err := s.appendPlane(workers[0], out, stack, z); err != nil {
				return err
			}
		}
		return nil
	}
	// Planes reach out only once they are decoded, so memory follows the data.
	const batchBytes, mostRounds = 16 << 20, 64
	batch := len(workers) * int(min(max(1, batchBytes/size/int64(len(workers))), mostRounds))
	for len(s.slots) < min(batch, z1-z0) {
		s.slots = append(s.slots, sink{})
	}
	for ; z0 < z1; z0 += batch {
		slots := s.slots[:min(batch, z1-z0)]
		err := native.EachOn(len(workers), len(slots), func(worker, i int) error {
			return s.appendPlane(workers[worker], emptied(&slots[i], size), stack, z0+i)
		})
		if err != nil {
			return err
		}
		for i := range slots {
			copy(out.next(size), slots[i].data)
		}
	}
	return nil
}

// emptied readies a sink for total bytes, and keeps its memory.
func emptied(s *sink, total int64) *sink {
	s.data, s.total = s.data[:0], total
	return s
}

func (s *dicomSource) appendPlane(w *dicomWorker, out *sink, stack dicomStack, z int) error {
	var images []*dicomImage
	var weight float64
	if s.sparse {
		images = s.grid.nearest(stack, z)
	} else {
		images, weight = s.grid.blend(stack, z)
	}
	if s.painted || len(images) == 0 {
		return s.appendMasks(w, out, images)
	}
	if len(images) == 1 && !s.rescaled {
		return w.appendImage(out, images[0])
	}
	stored := s.format.storedType()
	for i, m := range images {
		if err := w.appendImage(emptied(&w.stored[i], s.planeBytes(stored)), m); err != nil {
			return err
		}
	}
	const block = 1 << 12
	if w.values[0] == nil {
		w.values = [2][]float64{make([]float64, block), make([]float64, block)}
	}
	for done, count := 0, s.format.columns*s.format.rows; done < count; done += block {
		n := min(block, count-done)
		for i, m := range images {
			values := w.values[i][:n]
			stored.decode(values, w.stored[i].data[done*stored.Size():])
			for j := 0; s.rescaled && j < n; j++ {
				values[j] = values[j]*m.slope + m.intercept
			}
		}
		values := w.values[0][:n]
		for j := 0; len(images) == 2 && j < n; j++ {
			values[j] = values[j]*(1-weight) + w.values[1][j]*weight
		}
		s.typ.encode(out.next(int64(n*s.typ.Size())), values)
	}
	return nil
}

func (s *dicomSource) appendMasks(w *dicomWorker, out *sink, masks []*dicomImage) error {
	plane := out.next(s.planeBytes(s.typ))
	clear(plane)
	for _, m := range masks {
		mask := emptied(&w.stored[0], s.planeBytes(Uint8))
		if err := w.appendImage(mask, m); err != nil {
			return err
		}
		if s.typ == Uint8 {
			paintSegment(plane, mask.data, m.segment())
		} else {
			paintSegment(view[uint16](plane), mask.data, m.segment())
		}
	}
	return nil
}

func (s *dicomSource) close() {
	for _, w := range s.workers {
		w.close()
	}
}
