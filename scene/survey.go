package scene

import (
	"errors"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
)

const (
	histogramBins = 4096
	maxSurveyed   = 1 << 24 // voxels; larger volumes are sampled
)

// survey is Survey of voxels.cu.
type survey struct {
	size   [3]int32
	stride int32
}

// survey fits the volume's defaults to a histogram that the device takes. It
// waits for the stream, and the scene must be mapped.
func (v *Volume) survey(stream *cudamem.Stream) (err error) {
	counts, err := cudamem.NewBuffer[uint32](v.scene.context.Device(), histogramBins)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, counts.Close()) }()
	stride := int(math.Ceil(math.Cbrt(float64(v.size[0]*v.size[1]*v.size[2]) / maxSurveyed)))
	grid := core.Over((v.size[0]+stride-1)/stride, (v.size[1]+stride-1)/stride)
	picked, k := survey{int3(v.size), int32(stride)}, &v.scene.kernels
	host := make([]uint32, histogramBins)
	read := func(launched error) error {
		if launched != nil {
			return launched
		}
		return errors.Join(cudamem.Copy(stream, cudamem.Host(host), counts), counts.Fill(stream, 0))
	}

	if err := read(k.findExtent.Launch(inner(stream), grid, counts, v.sampler(false), picked)); err != nil {
		return err
	}
	low, high := v.intercept, v.intercept
	if host[1] != 0 { // some value is finite
		a, b := v.value(-unrank(host[0])), v.value(unrank(host[1]))
		low, high = min(a, b), max(a, b)
	}
	v.fit, err = fitTo(low, high, func(low, high float64) ([]uint32, error) {
		first, perReading := (low-v.intercept)/v.slope, (histogramBins-1)/(high-low)*v.slope
		return host, read(k.countValues.Launch(inner(stream), grid, counts, int32(histogramBins), v.sampler(false), picked, first, perReading))
	})
	return err
}

// value is what a reading of the texture stands for.
func (v *Volume) value(reading float32) float64 {
	if full := v.encoding.full; full > 1 {
		return math.Round(float64(reading)*full)/full*v.slope + v.intercept
	}
	return float64(reading)*v.slope + v.intercept
}

// unrank undoes rank of voxels.cu.
func unrank(rank uint32) float32 {
	return math.Float32frombits(rank ^ (uint32(int32(^rank)>>31) | 1<<31))
}
