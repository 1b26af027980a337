#version 430 core

layout(location = 0) uniform vec4 corners; // two opposite ones, in clip coordinates

void main() {
    gl_Position = vec4(mix(corners.xy, corners.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1)), 0.5, 1.0);
}
