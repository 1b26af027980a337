#version 430 core

layout(location = 5) uniform vec2 levels; // scale and bias that take the range to 0..1
layout(location = 6) uniform bool nearest;
layout(location = 7) uniform bool scalar;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform sampler2D colours;
in vec2 position;
layout(location = 0) out vec4 colour;

void main() {
    ivec2 size = textureSize(picture, 0);
    colour = texelFetch(picture, clamp(ivec2(position), ivec2(0), size - 1), 0);
    if (!nearest) {
        vec4 filtered = textureLod(picture, position / vec2(size), 0.0);
        // A hole keeps to its own pixel.
        if (!isnan(colour.r) && !isnan(filtered.r) && !isinf(filtered.r)) colour = filtered;
    }
    if (isnan(colour.r) || colour.a == 0.0) discard;
    if (scalar) {
        float last = float(textureSize(colours, 0).x - 1);
        colour = texelFetch(colours, ivec2(clamp(colour.r * levels.x + levels.y, 0.0, 1.0) * last + 0.5, 0), 0);
    }
}
