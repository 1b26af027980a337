#version 430 core

in vec3 light;
out vec4 colour;

void main() {
    vec2 offset = 2.0 * gl_PointCoord - 1.0;
    colour = vec4(light * exp(-2.5 * dot(offset, offset)), 0.0);
}
