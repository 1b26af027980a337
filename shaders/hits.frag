#version 430 core

layout(location = 1) uniform ivec2 viewport;
layout(binding = 0) uniform sampler2D depths; // negated where an isosurface was hit

void main() {
    float depth = texelFetch(depths, ivec2(gl_FragCoord.xy) - viewport, 0).r;
    if (depth >= 0.0) discard;
    gl_FragDepth = -depth;
}
