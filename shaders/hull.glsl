// For shapes that the fragment shader finds along each line of sight. Only the
// near half of a box around each is drawn, as a fan of eight vertices.
layout(location = 0) uniform mat4 toEye;
layout(location = 4) uniform mat4 projection;

// Both are in the shape's own space.
out vec3 onHull;
out vec3 sight;

const vec4 nowhere = vec4(2.0, 2.0, 2.0, 1.0);

// Gives -1 or 1 along each axis, for a box that is seen along a direction.
vec3 hullCorner(vec3 seenAlong) {
    ivec3 near = (ivec3(0x8f, 0xe3, 0x39) >> gl_VertexID) & 1;
    return vec3(2 * near - 1) * (1.0 - 2.0 * step(0.0, seenAlong));
}

// The line of sight to a point in eye space. Its length is near 1 around another point, and it varies linearly.
vec3 sightTo(vec3 point, vec3 around) {
    return projection[2][3] == 0.0 ? vec3(0.0, 0.0, -1.0) : point / dot(abs(around), vec3(1.0));
}
