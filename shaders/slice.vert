#version 430 core

layout(location = 0) uniform mat4 toClip;
layout(location = 8) uniform vec3 polygon[10]; // in voxels
out vec3 position;

void main() {
    position = polygon[gl_VertexID];
    gl_Position = toClip * vec4(position, 1.0);
}
