#version 430 core
#include "lighting.glsl"

layout(location = 12) uniform mat4 toWindow; // from eye space
layout(location = 16) uniform bool lighting;
in vec3 offset;
in vec3 sight;
flat in vec4 sphere;
flat in vec4 tint;
layout(location = 0) out vec4 colour;

void main() {
    vec3 forward = normalize(sight);
    vec3 closest = offset - forward * dot(offset, forward);
    float inside = 1.0 - dot(closest, closest);
    if (inside < 0.0) discard;
    vec3 normal = closest - forward * sqrt(inside);
    vec4 window = toWindow * vec4(sphere.xyz + normal * sphere.w, 1.0);
    gl_FragDepth = window.z / window.w;
    colour = vec4(lighting ? shade(tint.rgb, normal, -forward) : tint.rgb, 1.0);
}
