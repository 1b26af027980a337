#version 430 core

#include "vertices.glsl"
layout(location = 12) uniform bool lit;
layout(location = 13) uniform bool perspective;
in vec3 eyePosition;
in vec3 eyeNormal;
in vec4 paint;
layout(location = 0) out vec4 colour;

// Lamps of lighting.cuh: a key light above and left of the eye, and a fill light at it.
vec3 shade(vec3 base, vec3 normal, vec3 toViewer) {
    const vec3 key = vec3(-0.45, 0.60, 0.661);
    if (dot(normal, toViewer) < 0.0) normal = -normal;
    float diffuse = 0.20 + 0.30 * dot(normal, toViewer) + 0.62 * max(dot(normal, key), 0.0);
    float shine = pow(max(dot(normal, normalize(toViewer + key)), 1e-3), 32.0);
    return min(base * diffuse + 0.25 * shine, 1.0);
}

void main() {
    vec3 base = colourOf(paint).rgb;
    vec3 toViewer = perspective ? -normalize(eyePosition) : vec3(0.0, 0.0, 1.0);
    vec3 facet = cross(normalize(dFdx(eyePosition)), normalize(dFdy(eyePosition)));
    vec3 normal = dot(eyeNormal, eyeNormal) > 1e-6 ? eyeNormal : dot(facet, facet) > 1e-12 ? facet : toViewer;
    colour = vec4(lit ? shade(base, normalize(normal), toViewer) : base, 1.0) * plainColour.a;
}
