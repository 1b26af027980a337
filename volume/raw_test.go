package volume

import "testing"

func TestRaw(t *testing.T) {
	voxels := scanBytes("xyz")
	layout := Options{Dims: [3]int{nx, ny, nz}, Type: Uint16, Spacing: [3]float64{2, 3, 5}}
	runExamples(t, ".raw", []example{
		{name: "named", path: "a_1x1x1mm_5x4x3_uint16.raw", file: voxels},
		{name: "capitals", path: "A-5X4X3-DOUBLE.RAW", file: pack(little, as[float64](scan("xyz")))},
		{name: "big endian", path: "a_5x4x3_uint16_be.bin", file: pack(big, scan("xyz"))},
		{name: "frames, gzipped", path: "a_5x4x3x2_uint16.raw.gz", file: gz(scanBytes("xyzt")), frames: 2},
		{name: "options", file: voxels, opts: layout, affine: diagonal(2, 3, 5)},
		{name: "options over the name", path: "a_9x9x9_uint8.nii", file: voxels, opts: layout},
		{name: "type from options", path: "a_5x4x3.raw", file: voxels, opts: Options{Type: Uint16}},

		{name: "no layout", file: voxels, refusal: ErrLayoutNeeded, says: "120 raw bytes"},
		{name: "wrong type", path: "a_5x4x3_uint8.raw", file: voxels, refusal: ErrCorrupt, says: "takes 60"},
		{name: "wrong type, gzipped", path: "a_5x4x3_uint8.raw.gz", file: gz(voxels), refusal: ErrCorrupt, says: "60 bytes"},
		{name: "short", path: "a_5x4x3_float32.raw", file: voxels, refusal: ErrTruncated},
		{name: "absurd", path: "a_5x4x99999999999999999999_uint8.raw", file: voxels, refusal: ErrTooLarge},
		{name: "negative spacing", file: voxels, opts: Options{Spacing: [3]float64{-1}}, refusal: ErrOutOfRange},
		{name: "type for a header", path: "a.nii", file: nifti1(little) + voxels, opts: Options{Type: Int16}, refusal: ErrOutOfRange},
	})
}
