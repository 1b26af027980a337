#version 430 core

in vec2 pixel;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 colour;

void main() {
    colour = texelFetch(picture, ivec2(pixel), 0);
}
