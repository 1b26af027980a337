#version 430 core
// Each glyph is the unit ball of its own space.
#include "vertices.glsl"
#include "glyph.glsl"
#include "hull.glsl"

flat out vec3 centre;
flat out mat3 axes;
flat out mat3 normals;
flat out vec4 paint;

void main() {
    Vertex glyph = vertices[gl_InstanceID];
    centre = (toEye * vec4(glyph.position, 1.0)).xyz;
    axes = mat3(toEye) * axesOfGlyph() / 2.0;
    normals = normalMatrix(axes);
    paint = paintOf(glyph.payload);
    onHull = hullCorner(sightTo(centre, centre) * normals);
    vec3 corner = centre + axes * onHull;
    sight = sightTo(corner, centre) * normals;
    gl_Position = !isnan(glyph.position.x) && extentOf(axes) > 0.0 ? projection * vec4(corner, 1.0) : nowhere;
}
