package volume

import (
	"fmt"
	"testing"
)

func TestNumPy(t *testing.T) { runExamples(t, ".npy", npyExamples()) }

func npy(descr, fortran, shape string) string {
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	return "\x93NUMPY\x01\x00" + pack(little, uint16(len(text))) + text
}

func npyExamples() []example {
	voxels := scanBytes("xyz")
	const reordered = `{"shape":(3L,4L,5L),"fortran_order":False,"descr":"<u2"}`
	var pairs []float32
	for _, v := range scan("zyx") {
		pairs = append(pairs, -1, float32(v))
	}
	return []example{
		{name: "C order", file: npy("'<u2'", "False", "3, 4, 5") + voxels},
		{name: "4D", file: npy("'>f8'", "False", "2, 3, 4, 5") + pack(big, as[float64](scan("xyzt"))), frames: 2},
		{name: "leading ones", file: npy("'<u2'", "False", "1, 1, 1, 3, 4, 5") + voxels},
		{name: "Fortran 4D", file: npy("'>i4'", "True", "2, 3, 4, 5") + pack(big, as[int32](scan("tzyx"))), frames: 2},
		{name: "Fortran complex", file: npy("'<c8'", "True", "3, 4, 5") + pack(little, pairs), opts: Options{Select: "imaginary"}},
		{name: "version 3", file: "\x93NUMPY\x03\x00" + pack(little, uint32(len(reordered))) + reordered + voxels},

		{name: "structured", file: npy("[('a', '<f4')]", "False", "3,"), refusal: ErrUnsupported, says: "structured"},
		{name: "objects", file: npy("'|O'", "False", "3,"), refusal: ErrUnsupported, says: "|O"},
		{name: "5D", file: npy("'<u2'", "False", "2, 2, 2, 2, 2"), refusal: ErrUnsupported, says: "shape"},
		{name: "scalar", file: npy("'<u2'", "False", ""), refusal: ErrUnsupported, says: "scalar"},
		{name: "empty", file: npy("'<u2'", "False", "0, 4, 5"), refusal: ErrCorrupt},
		{name: "short", file: npy("'<u2'", "True", "3, 4, 6") + voxels, refusal: ErrTruncated},
		{name: "npz", path: "a.npz", file: "PK\x03\x04", refusal: ErrUnsupported, says: ".npz"},
	}
}

func TestFortranOrderAcrossTiles(t *testing.T) {
	const sx, sy, sz = 35, 9, 4000 // more than one tile along x and along y
	stored := make([]uint32, sx*sy*sz)
	for i := range stored {
		stored[i] = uint32(i)
	}
	path := writeFile(t, "a.npy", npy("'<u4'", "True", "4000, 9, 35")+pack(little, stored))
	g, err := mustOpen(t, path, Options{}).ReadSlab(0, 7, sz)
	check(t, err)
	for i, got := range view[uint32](g.Data) {
		if x, y, z := i%sx, i/sx%sy, i/sx/sy+7; int(got) != (x*sy+y)*sz+z {
			t.Fatalf("voxel %d,%d,%d is stored value %d", x, y, z, got)
		}
	}
}
