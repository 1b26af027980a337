#version 430 core

in vec2 pixel;
layout(binding = 0) uniform sampler2D depths; // negated where an isosurface was hit

void main() {
    float depth = texelFetch(depths, ivec2(pixel), 0).r;
    if (depth >= 0.0) discard;
    gl_FragDepth = -depth;
}
