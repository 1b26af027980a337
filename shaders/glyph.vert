#version 430 core
// A copy of a mesh for each glyph.
#include "vertices.glsl"
#include "surface.glsl"
#include "glyph.glsl"
layout(std430, binding = 1) readonly buffer Normals { float normals[]; };
layout(std430, binding = 6) readonly buffer Corners { vec4 corners[]; };
layout(location = 38) uniform vec3 origin; // that the corners are counted from

void main() {
    Vertex glyph = vertices[gl_InstanceID];
    mat3 axes = axesOfGlyph();
    int n = 3 * gl_VertexID;
    place(glyph.position + axes * (corners[gl_VertexID].xyz + origin),
          normalMatrix(axes) * vec3(normals[n], normals[n + 1], normals[n + 2]), paintOf(glyph.payload));
}
