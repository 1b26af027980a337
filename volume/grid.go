package volume

import (
	"fmt"
	"math"
)

// Grid is one frame, or part of one, in host memory. Its Frames is 1.
type Grid struct {
	Header
	// Data holds the stored values, before Slope and Intercept: little-endian,
	// dense with x fastest, and 8-byte aligned.
	Data []byte
}

// At returns a voxel's value after Slope and Intercept.
func (g *Grid) At(x, y, z int) (float64, error) {
	if x < 0 || y < 0 || z < 0 || x >= g.Dims[0] || y >= g.Dims[1] || z >= g.Dims[2] {
		return 0, fmt.Errorf("volume: %w", outOfRange("voxel %d,%d,%d of a %dx%dx%d grid",
			x, y, z, g.Dims[0], g.Dims[1], g.Dims[2]))
	}
	size := g.Type.Size()
	index := (z*g.Dims[1]+y)*g.Dims[0] + x
	if size == 0 || index < 0 || index >= len(g.Data)/size {
		return 0, fmt.Errorf("volume: %w", truncated("%d bytes for a %v grid of %v", len(g.Data), g.Dims, g.Type))
	}
	var value [1]float64
	g.Type.decode(value[:], g.Data[index*size:])
	return value[0]*g.Slope + g.Intercept, nil
}

// Stats summarises a grid's finite values, after Slope and Intercept. All
// fields are zero if there are none.
type Stats struct {
	Min, Max, Mean float64
	// Finite counts the voxels that are neither NaN nor infinite.
	Finite int64
}

// Stats reads every voxel once.
func (g *Grid) Stats() Stats {
	const block = 4096 // values: small enough to stay in cache and to sum exactly
	size := g.Type.Size()
	if size == 0 {
		return Stats{}
	}
	s := summary{min: math.Inf(1), max: math.Inf(-1)}
	decoded := make([]float64, block)
	for data := g.Data; len(data) >= size; {
		n := min(block, len(data)/size)
		switch chunk := data[:n*size]; g.Type {
		case Uint8:
			addIntegers(&s, chunk)
		case Uint16:
			addIntegers(&s, view[uint16](chunk))
		case Int16:
			addIntegers(&s, view[int16](chunk))
		case Float32:
			addFloats(&s, view[float32](chunk))
		default:
			g.Type.decode(decoded[:n], chunk)
			addFloats(&s, decoded[:n])
		}
		data = data[n*size:]
	}
	if s.count == 0 {
		return Stats{}
	}
	mean := s.sum / float64(s.count)
	if !isFinite(mean) {
		mean = hugeMean(view[float64](g.Data), s.count)
	}
	a, b := s.min*g.Slope+g.Intercept, s.max*g.Slope+g.Intercept
	return Stats{Min: min(a, b), Max: max(a, b), Mean: mean*g.Slope + g.Intercept, Finite: s.count}
}

type summary struct {
	min, max, sum float64
	count         int64
}

func addIntegers[T uint8 | uint16 | int16](s *summary, values []T) {
	low, high, sum := int64(values[0]), int64(values[0]), int64(0)
	for _, value := range values {
		v := int64(value)
		low, high, sum = min(low, v), max(high, v), sum+v
	}
	*s = summary{min(s.min, float64(low)), max(s.max, float64(high)), s.sum + float64(sum), s.count + int64(len(values))}
}

func addFloats[T float32 | float64](s *summary, values []T) {
	low, high, sum, count := s.min, s.max, 0.0, s.count
	for _, value := range values {
		v := float64(value)
		if !isFinite(v) {
			continue
		}
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		sum += v
		count++
	}
	*s = summary{low, high, s.sum + sum, count}
}

// hugeMean averages values whose sum overflows, such as fill values of 1e308.
func hugeMean(values []float64, count int64) (mean float64) {
	for _, v := range values {
		if isFinite(v) {
			mean += v / float64(count)
		}
	}
	return mean
}
