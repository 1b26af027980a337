#version 430 core
// Copies depth into a format that CUDA can read. Data-centre cards run compute
// shaders many times faster than fragment shaders.

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D depth;
layout(binding = 0, r32f) uniform writeonly image2D copy;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(copy)))) imageStore(copy, pixel, texelFetch(depth, pixel, 0).rrrr);
}
