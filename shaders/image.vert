#version 430 core

layout(location = 0) uniform mat4 toClip;
layout(location = 4) uniform vec2 size;
out vec2 position; // in pixels

void main() {
    position = vec2(gl_VertexID & 1, gl_VertexID >> 1) * size;
    gl_Position = toClip * vec4(position, 0.5, 1.0);
}
