#version 430 core
#include "vertices.glsl"

layout(location = 5) uniform float radius;
in vec4 paint;
in vec4 offsets;
layout(location = 0) out vec4 colour;

void main() {
    // Round ends also fill the joints of a strip.
    vec2 beyond = vec2(max(offsets.x, offsets.y), offsets.z) / offsets.w;
    if (beyond.x > 0.0 && length(beyond) > max(radius, 0.75)) discard;
    colour = vec4(colourOf(paint).rgb, 1.0);
}
