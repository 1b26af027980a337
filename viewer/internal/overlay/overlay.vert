#version 430 core

// One instance for each shape of shapes.go, in pixels from the top left.
layout(location = 0) in vec4 ends;
layout(location = 1) in vec4 form;
layout(location = 2) in vec4 top;
layout(location = 3) in vec4 bottom;
layout(location = 0) uniform vec2 size;
layout(location = 1) uniform ivec4 clip; // instances from x up to y show only between the heights z and w

out vec2 pixel;
out vec4 tint;
flat out vec4 shapeEnds;
flat out vec4 shapeForm;

const float stroke = 3.0;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 low = min(ends.xy, ends.zw), high = max(ends.xy, ends.zw);
    if (form.x == stroke) {
        low = floor(low - form.y - 1.0);
        high = ceil(high + form.y + 1.0);
    }
    pixel = mix(low, high, corner);
    if (gl_InstanceID >= clip.x && gl_InstanceID < clip.y) {
        pixel.y = clamp(pixel.y, float(clip.z), float(clip.w));
    }
    tint = mix(top, bottom, corner.y);
    shapeEnds = ends;
    shapeForm = form;
    gl_Position = vec4((pixel / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.5, 1.0);
}
