package render

import (
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// valueType describes a GLSL scalar, vector or matrix.
type valueType struct {
	name          string
	scalar        uint32
	rows, columns int
}

var valueTypes = map[uint32]valueType{
	gl.FLOAT:             {"float", gl.FLOAT, 1, 1},
	gl.FLOAT_VEC2:        {"vec2", gl.FLOAT, 2, 1},
	gl.FLOAT_VEC3:        {"vec3", gl.FLOAT, 3, 1},
	gl.FLOAT_VEC4:        {"vec4", gl.FLOAT, 4, 1},
	gl.INT:               {"int", gl.INT, 1, 1},
	gl.INT_VEC2:          {"ivec2", gl.INT, 2, 1},
	gl.INT_VEC3:          {"ivec3", gl.INT, 3, 1},
	gl.INT_VEC4:          {"ivec4", gl.INT, 4, 1},
	gl.UNSIGNED_INT:      {"uint", gl.UNSIGNED_INT, 1, 1},
	gl.UNSIGNED_INT_VEC2: {"uvec2", gl.UNSIGNED_INT, 2, 1},
	gl.UNSIGNED_INT_VEC3: {"uvec3", gl.UNSIGNED_INT, 3, 1},
	gl.UNSIGNED_INT_VEC4: {"uvec4", gl.UNSIGNED_INT, 4, 1},
	gl.BOOL:              {"bool", gl.BOOL, 1, 1},
	gl.BOOL_VEC2:         {"bvec2", gl.BOOL, 2, 1},
	gl.BOOL_VEC3:         {"bvec3", gl.BOOL, 3, 1},
	gl.BOOL_VEC4:         {"bvec4", gl.BOOL, 4, 1},
	gl.FLOAT_MAT2:        {"mat2", gl.FLOAT, 2, 2},
	gl.FLOAT_MAT3:        {"mat3", gl.FLOAT, 3, 3},
	gl.FLOAT_MAT4:        {"mat4", gl.FLOAT, 4, 4},
}

// textureType describes a GLSL sampler or image.
type textureType struct {
	name   string
	target uint32
	image  bool
	prefix string // "", "i" or "u", for what a fetch returns
}

var textureTypes = func() map[uint32]textureType {
	types := map[uint32]textureType{}
	for _, shape := range []struct {
		target           uint32
		suffix           string
		samplers, images [3]uint32
	}{
		{gl.TEXTURE_1D, "1D",
			[3]uint32{gl.SAMPLER_1D, gl.INT_SAMPLER_1D, gl.UNSIGNED_INT_SAMPLER_1D},
			[3]uint32{gl.IMAGE_1D, gl.INT_IMAGE_1D, gl.UNSIGNED_INT_IMAGE_1D}},
		{gl.TEXTURE_2D, "2D",
			[3]uint32{gl.SAMPLER_2D, gl.INT_SAMPLER_2D, gl.UNSIGNED_INT_SAMPLER_2D},
			[3]uint32{gl.IMAGE_2D, gl.INT_IMAGE_2D, gl.UNSIGNED_INT_IMAGE_2D}},
		{gl.TEXTURE_3D, "3D",
			[3]uint32{gl.SAMPLER_3D, gl.INT_SAMPLER_3D, gl.UNSIGNED_INT_SAMPLER_3D},
			[3]uint32{gl.IMAGE_3D, gl.INT_IMAGE_3D, gl.UNSIGNED_INT_IMAGE_3D}},
		{gl.TEXTURE_RECTANGLE, "2DRect",
			[3]uint32{gl.SAMPLER_2D_RECT, gl.INT_SAMPLER_2D_RECT, gl.UNSIGNED_INT_SAMPLER_2D_RECT},
			[3]uint32{gl.IMAGE_2D_RECT, gl.INT_IMAGE_2D_RECT, gl.UNSIGNED_INT_IMAGE_2D_RECT}},
		{gl.TEXTURE_2D_ARRAY, "2DArray",
			[3]uint32{gl.SAMPLER_2D_ARRAY, gl.INT_SAMPLER_2D_ARRAY, gl.UNSIGNED_INT_SAMPLER_2D_ARRAY},
			[3]uint32{gl.IMAGE_2D_ARRAY, gl.INT_IMAGE_2D_ARRAY, gl.UNSIGNED_INT_IMAGE_2D_ARRAY}},
		{gl.TEXTURE_CUBE_MAP, "Cube",
			[3]uint32{gl.SAMPLER_CUBE, gl.INT_SAMPLER_CUBE, gl.UNSIGNED_INT_SAMPLER_CUBE},
			[3]uint32{gl.IMAGE_CUBE, gl.INT_IMAGE_CUBE, gl.UNSIGNED_INT_IMAGE_CUBE}},
		{gl.TEXTURE_2D_MULTISAMPLE, "2DMS",
			[3]uint32{gl.SAMPLER_2D_MULTISAMPLE, gl.INT_SAMPLER_2D_MULTISAMPLE, gl.UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE},
			[3]uint32{gl.IMAGE_2D_MULTISAMPLE, gl.INT_IMAGE_2D_MULTISAMPLE, gl.UNSIGNED_INT_IMAGE_2D_MULTISAMPLE}},
	} {
		for i, prefix := range []string{"", "i", "u"} {
			types[shape.samplers[i]] = textureType{prefix + "sampler" + shape.suffix, shape.target, false, prefix}
			types[shape.images[i]] = textureType{prefix + "image" + shape.suffix, shape.target, true, prefix}
		}
	}
	return types
}()

// variable is an active uniform, vertex input or storage block.
type variable struct {
	name     string // without an array's "[0]"
	glType   uint32
	array    bool
	length   int   // 1 unless an array
	location int32 // or a block's index
}

// variables lists one of a program's interfaces, leaving out built-in inputs
// and the members of uniform blocks.
func variables(program, programInterface uint32) []variable {
	var count, longest int32
	gl.GetProgramInterfaceiv(program, programInterface, gl.ACTIVE_RESOURCES, &count)
	gl.GetProgramInterfaceiv(program, programInterface, gl.MAX_NAME_LENGTH, &longest)
	name := make([]byte, longest+1)
	properties := [...]uint32{gl.TYPE, gl.ARRAY_SIZE, gl.LOCATION}
	var list []variable
	for i := range count {
		gl.GetProgramResourceName(program, programInterface, uint32(i), int32(len(name)), nil, &name[0])
		v := variable{name: gl.GoStr(&name[0]), location: i}
		if programInterface != gl.SHADER_STORAGE_BLOCK {
			var values [len(properties)]int32
			gl.GetProgramResourceiv(program, programInterface, uint32(i), int32(len(properties)), &properties[0], int32(len(values)), nil, &values[0])
			v.name, v.array = strings.CutSuffix(v.name, "[0]")
			v.glType, v.length, v.location = uint32(values[0]), max(int(values[1]), 1), values[2]
		}
		if v.location >= 0 && !strings.HasPrefix(v.name, "gl_") {
			list = append(list, v)
		}
	}
	return list
}
