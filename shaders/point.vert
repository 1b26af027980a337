#version 430 core
// Makes two triangles of each point, which face the eye and cover its sphere.
#include "vertices.glsl"

layout(location = 0) uniform mat4 toEye;
layout(location = 4) uniform mat4 projection;
layout(location = 8) uniform vec2 sizes; // in eye space: the radius, and a pixel where w is 1
layout(location = 9) uniform bool hasRadii; // which scale the radius
layout(std430, binding = 1) readonly buffer Radii { float radii[]; }; // NaN for a point that is to be skipped

out vec3 offset; // from the centre, in radii
out vec3 sight;  // the direction of the line of sight
flat out vec4 sphere;
flat out vec4 tint;
flat out float share; // of the drawn area that the point would have at its true size

void main() {
    Vertex v = vertices[gl_VertexID / 6];
    vec3 centre = (toEye * vec4(v.position, 1.0)).xyz;
    float own = hasRadii ? radii[gl_VertexID / 6] * sizes.x : sizes.x;
    float radius = max(own, 0.75 * sizes.y * (projection * vec4(centre, 1.0)).w);
    bool parallel = projection[2][3] == 0.0;
    vec3 forward = parallel ? vec3(0.0, 0.0, -1.0) : direction(centre);
    float sine = parallel ? 0.0 : radius / dot(centre, forward);

    int index = gl_VertexID % 6;
    vec2 corner = vec2((0x32 >> index) & 1, (0x2c >> index) & 1) * 2.0 - 1.0;
    vec3 right = normalize(vec3(-forward.z, 0.0, forward.x));
    offset = (right * corner.x + cross(right, forward) * corner.y) * inversesqrt(1.0 - sine * sine);
    sight = forward + offset * sine;
    sphere = vec4(centre, radius);
    tint = colourOf(paintOf(v.payload));
    share = own > 0.0 ? (own / radius) * (own / radius) : 1.0;

    bool drawn = !isnan(v.position.x) && !isnan(own) && sine < 1.0;
    gl_Position = drawn ? projection * vec4(centre + offset * radius, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
