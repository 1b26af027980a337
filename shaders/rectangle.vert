#version 430 core

// Two opposite corners.
layout(location = 0) uniform vec4 clipCorners;
layout(location = 1) uniform vec4 pixelCorners;

// Within the viewport. Just after a resize, Mesa's gl_FragCoord is still the old window's.
out vec2 pixel;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    pixel = mix(pixelCorners.xy, pixelCorners.zw, corner);
    gl_Position = vec4(mix(clipCorners.xy, clipCorners.zw, corner), 0.5, 1.0);
}
