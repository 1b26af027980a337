#version 430 core

uniform mat4 camera;
uniform float brightness;
in vec4 body;
out vec3 light;

void main() {
    light = brightness * (gl_VertexID % 2 == 0 ? vec3(1.0, 0.55, 0.25) : vec3(0.3, 0.55, 1.0));
    gl_Position = camera * vec4(body.xyz, 1.0);
}
