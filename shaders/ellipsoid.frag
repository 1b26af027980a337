#version 430 core
#include "solid.glsl"

flat in vec3 centre;
flat in mat3 axes;
flat in mat3 normals;
flat in vec4 paint;

void main() {
    vec3 hit = enterBall(onHull, direction(sight));
    show(centre + axes * hit, normals * hit, paint);
}
