#version 430 core
#include "vertices.glsl"

// Two triangles for each segment, since core OpenGL need not draw wide lines.
layout(location = 0) uniform mat4 toClip;
layout(location = 4) uniform vec2 halfViewport;
layout(location = 5) uniform float radius; // in pixels
layout(location = 6) uniform int strip;    // vertices in each
layout(location = 7) uniform bool arrows;  // each strip's last segment is a head

out vec4 paint;
// Pixels before the start, past the end and to the side, and 1. They are
// multiplied by w, so that they vary linearly on the screen.
out vec4 offsets;

// The part of a segment that can show. Its ends have no negative w.
vec2 visible(vec4 a, vec4 b) {
    vec2 margin = 1.0 + 4.0 * radius / halfViewport;
    vec4 from = vec4(margin * a.w + a.xy, margin * a.w - a.xy), to = vec4(margin * b.w + b.xy, margin * b.w - b.xy);
    vec2 part = vec2(0.0, 1.0);
    for (int i = 0; i < 4; i++) {
        if (from[i] < 0.0 && to[i] < 0.0) return vec2(1.0, 0.0);
        if (from[i] < 0.0) part.x = max(part.x, from[i] / (from[i] - to[i]));
        if (to[i] < 0.0) part.y = min(part.y, from[i] / (from[i] - to[i]));
    }
    return part;
}

void main() {
    int segment = gl_VertexID / 6, corner = gl_VertexID % 6;
    int first = segment + segment / (strip - 1);
    bool atEnd = ((0x32 >> corner) & 1) == 1;
    float side = ((0x2c >> corner) & 1) == 1 ? 1.0 : -1.0;

    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    paint = vec4(0.0);
    offsets = vec4(0.0);
    vec3 start = vertices[first].position, end = vertices[first + 1].position;
    if (isnan(start.x) || isnan(end.x)) return;
    vec4 wholeA = toClip * vec4(start, 1.0), wholeB = toClip * vec4(end, 1.0);
    vec2 part = visible(wholeA, wholeB);
    vec4 a = mix(wholeA, wholeB, part.x), b = mix(wholeA, wholeB, part.y);
    if (!(part.x < part.y && a.w > 0.0 && b.w > 0.0)) return;

    vec2 run = (b.xy / b.w - a.xy / a.w) * halfViewport;
    float pixels = length(run), share = atEnd ? part.y : part.x;
    vec2 forward = pixels > 1e-4 ? run / pixels : vec2(1.0, 0.0);
    vec2 shift = vec2(atEnd ? radius : -radius, side * radius);
    offsets = vec4(atEnd ? vec2(-pixels - radius, radius) : vec2(radius, -pixels - radius), shift.y, 1.0);
    if (arrows && segment % 2 == 1) {
        shift = vec2(0.0, side * (1.0 - share) * max(2.0 * radius, 0.4 * pixels));
        offsets.xyz = vec3(0.0);
    }
    gl_Position = atEnd ? b : a;
    gl_Position.xy += (forward * shift.x + vec2(-forward.y, forward.x) * shift.y) / halfViewport * gl_Position.w;
    offsets *= gl_Position.w;
    paint = mix(paintOf(vertices[first].payload), paintOf(vertices[first + 1].payload), share);
}
