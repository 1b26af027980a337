#version 430 core

layout(location = 1) uniform ivec2 viewport;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 colour;

void main() {
    colour = texelFetch(picture, ivec2(gl_FragCoord.xy) - viewport, 0);
}
