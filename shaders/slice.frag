#version 430 core

layout(location = 4) uniform vec2 levels; // scale and bias that take the range to 0..1
layout(location = 5) uniform bool nearest;
layout(binding = 0) uniform sampler3D volume;
layout(binding = 1) uniform sampler2D colours;
in vec3 position;
layout(location = 0) out vec4 colour;

void main() {
    ivec3 size = textureSize(volume, 0);
    float value = nearest ? texelFetch(volume, clamp(ivec3(position), ivec3(0), size - 1), 0).r
                          : textureLod(volume, position / vec3(size), 0.0).r;
    if (isnan(value)) discard;
    float last = float(textureSize(colours, 0).x - 1);
    colour = texelFetch(colours, ivec2(clamp(value * levels.x + levels.y, 0.0, 1.0) * last + 0.5, 0), 0);
}
