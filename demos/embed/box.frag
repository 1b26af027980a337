#version 450 core
layout(location = 2) uniform vec3 tint;
flat in vec3 normal;
out vec4 color;

void main() { color = vec4(tint * (0.6 + 0.4 * dot(normal, normalize(vec3(-0.3, -0.5, 0.8)))), 1); }
