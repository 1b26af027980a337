// The lamps that light volumes, for geometry: a key light above and left of the
// eye, and a fill light at the eye. The directions are unit vectors in eye space.
vec3 shade(vec3 colour, vec3 normal, vec3 toEye) {
    const vec3 key = vec3(-0.45, 0.60, 0.661);
    normal = dot(normal, toEye) < 0.0 ? -normal : normal;
    float diffuse = 0.20 + 0.30 * dot(normal, toEye) + 0.62 * max(dot(normal, key), 0.0);
    float shine = pow(max(dot(normal, normalize(toEye + key)), 1e-3), 32.0);
    return min(colour * diffuse + 0.25 * shine, 1.0);
}
