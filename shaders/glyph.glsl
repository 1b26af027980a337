// How each glyph's shape is turned and stretched. The glyph is the instance.

// As in pose.cuh.
struct Pose {
    float axes[9];
    float magnitude;
    uvec2 x;
};
layout(std430, binding = 5) readonly buffer Poses { Pose poses[]; };
layout(location = 35) uniform float size;
layout(location = 36) uniform bool byLength;
layout(location = 37) uniform bool aimed; // the shape means nothing without a direction

mat3 axesOfGlyph() {
    Pose p = poses[gl_InstanceID];
    return mat3(p.axes[0], p.axes[1], p.axes[2], p.axes[3], p.axes[4], p.axes[5], p.axes[6], p.axes[7], p.axes[8]) *
           (size * (byLength ? p.magnitude : float(!aimed || p.magnitude > 0.0)));
}

float extentOf(mat3 m) { return dot(abs(m[0]) + abs(m[1]) + abs(m[2]), vec3(1.0)); }

// The inverse's transpose, times some positive number. It takes normals where m takes points.
mat3 normalMatrix(mat3 m) {
    m /= extentOf(m);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return dot(cofactors[0], m[0]) < 0.0 ? -cofactors : cofactors;
}
