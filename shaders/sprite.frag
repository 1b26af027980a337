#version 430 core

in vec3 offset;
flat in vec4 tint;
flat in float share;
layout(location = 0) out vec4 colour;

void main() {
    float rim = max(1.0 - dot(offset, offset), 0.0);
    vec3 light = tint.rgb * (tint.a * share * rim * rim);
    colour = vec4(light, max(light.r, max(light.g, light.b)));
}
