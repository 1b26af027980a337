#version 430 core
#include "solid.glsl"

flat in vec4 start;
flat in mat3 frame;
flat in vec2 extent;
flat in mat2x4 paints;

vec3 enterCapsule(vec3 forward, out vec3 normal) {
    float slant = max(dot(forward.yz, forward.yz), 1e-12);
    vec3 closest = onHull - forward * (dot(onHull.yz, forward.yz) / slant);
    float inside = 1.0 - dot(closest.yz, closest.yz);
    if (inside < 0.0) discard;
    vec3 hit = closest - forward * sqrt(inside / slant), centre = vec3(clamp(hit.x, 0.0, extent.x), 0.0, 0.0);
    normal = hit.x == centre.x ? hit - centre : enterBall(onHull - centre, forward);
    return centre + normal;
}

vec3 enterCone(vec3 forward, out vec3 normal) {
    vec3 hit = onHull - forward * (onHull.x / max(forward.x, 1e-12));
    normal = vec3(-1.0, 0.0, 0.0);
    if (forward.x > 1e-12 && length(hit.yz) <= extent.y) return hit;
    float slope = extent.y / max(extent.x, 1e-6), width = slope * (extent.x - onHull.x), widening = -slope * forward.x;
    float a = dot(forward.yz, forward.yz) - widening * widening, b = dot(onHull.yz, forward.yz) - width * widening;
    float c = dot(onHull.yz, onHull.yz) - width * width, square = b * b - a * c;
    if (square < 0.0) discard;
    hit = onHull + forward * (b < 0.0 ? c / (sqrt(square) - b) : -(b + sqrt(square)) / a);
    if (!(hit.x >= 0.0 && hit.x <= extent.x)) discard;
    normal = vec3(slope * length(hit.yz) + 1e-12, hit.yz);
    return hit;
}

void main() {
    vec3 normal, forward = direction(sight), hit = extent.y > 0.0 ? enterCone(forward, normal) : enterCapsule(forward, normal);
    show(start.xyz + frame * hit * start.w, frame * normal, mix(paints[0], paints[1], clamp(hit.x / max(extent.x, 1e-6), 0.0, 1.0)));
}
