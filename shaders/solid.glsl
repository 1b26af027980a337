// The fragment shader's side of hull.glsl.
#include "lighting.glsl"
#include "vertices.glsl"

layout(location = 12) uniform mat4 toWindow; // from eye space
layout(location = 16) uniform bool lit;
layout(location = 17) uniform bool perspective;
in vec3 onHull;
in vec3 sight;
layout(location = 0) out vec4 colour;

// Where a line, with a unit direction, enters the unit ball. A miss discards the fragment.
vec3 enterBall(vec3 from, vec3 forward) {
    vec3 closest = from - forward * dot(from, forward);
    float inside = 1.0 - dot(closest, closest);
    if (inside < 0.0) discard;
    return closest - forward * sqrt(inside);
}

// The point and the normal are in eye space.
void show(vec3 point, vec3 normal, vec4 paint) {
    vec4 window = toWindow * vec4(point, 1.0);
    float depth = window.z / window.w;
    if (window.w <= 0.0 || (depth - gl_DepthRange.near) * (depth - gl_DepthRange.far) > 0.0) discard;
    gl_FragDepth = depth;
    vec3 base = colourOf(paint).rgb;
    colour = vec4(lit ? shade(base, direction(normal), perspective ? -direction(point) : vec3(0.0, 0.0, 1.0)) : base, 1.0);
}
