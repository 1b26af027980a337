#version 430 core
// Each segment is a capsule, so a strip has no gaps at its joints. Its own space is
// counted in radii from its start, with x along it.
#include "vertices.glsl"
#include "hull.glsl"

layout(location = 8) uniform vec2 sizes; // in eye space: the radius, and the least where w is 1
layout(location = 9) uniform int strip;  // vertices in each
layout(location = 10) uniform bool arrows; // each strip's last segment is a cone

flat out vec4 start; // and the radius
flat out mat3 frame;
flat out vec2 extent; // the length, and a cone's radius or else 0
flat out mat2x4 paints;

void main() {
    int first = gl_InstanceID + gl_InstanceID / (strip - 1);
    Vertex from = vertices[first], to = vertices[first + 1];
    vec4 a = toEye * vec4(from.position, 1.0), b = toEye * vec4(to.position, 1.0);
    start = vec4(a.xyz, max(sizes.x, sizes.y * min((projection * a).w, (projection * b).w)));
    vec3 run = (b - a).xyz / start.w;
    extent = vec2(length(run), arrows && gl_InstanceID % 2 == 1 ? max(2.0, 0.4 * length(run)) : 0.0);
    vec3 axis = extent.x > 1e-6 ? run / extent.x : vec3(1.0, 0.0, 0.0);
    // With one side square to the line of sight, the hull is no wider than the tube.
    vec3 around = abs(a.xyz) + abs(b.xyz), forward = sightTo((a + b).xyz, around), side = cross(axis, forward);
    side = dot(side, side) > 1e-4 ? side : cross(axis, abs(axis.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0));
    frame = mat3(axis, normalize(side), cross(axis, normalize(side)));
    paints = mat2x4(paintOf(from.payload), paintOf(to.payload));

    onHull = hullCorner(forward * frame);
    onHull = vec3(onHull.x + (onHull.x > 0.0 ? extent.x : 0.0), onHull.yz * max(extent.y, 1.0));
    vec3 corner = a.xyz + frame * onHull * start.w;
    sight = sightTo(corner, around) * frame;
    gl_Position = isnan(from.position.x) || isnan(to.position.x) ? nowhere : projection * vec4(corner, 1.0);
}
