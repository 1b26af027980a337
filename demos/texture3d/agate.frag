#version 430 core
// A ball with one octant cut away, coloured by one sample of the field.
uniform sampler3D field;
uniform vec3 eye;
uniform mat4 toWorld;
in vec2 uv;
out vec4 color;

vec3 bands(float level) {
	vec3 tint = mix(vec3(1.0, 0.9, 0.5), vec3(0.95, 0.3, 0.08), smoothstep(0.1, 0.5, level));
	tint = mix(tint, vec3(0.4, 0.07, 0.35), smoothstep(0.45, 0.75, level));
	tint = mix(tint, vec3(0.03, 0.45, 0.7), smoothstep(0.7, 1.0, level));
	float stripe = sin(70.0 * level + 2.0 * sin(23.0 * level));
	return mix(tint * (0.85 + 0.15 * stripe), vec3(1.0, 0.95, 0.9), 0.55 * smoothstep(0.75, 1.0, stripe));
}

void main() {
	vec4 distant = toWorld * vec4(2.0 * uv - 1.0, 1.0, 1.0);
	vec3 ray = normalize(distant.xyz / distant.w - eye);
	float middle = -dot(eye, ray);
	float squared = 1.0 - dot(eye, eye) + middle * middle;
	if (squared < 0.0) discard;

	vec3 hit = eye + ray * (middle - sqrt(squared));
	vec3 normal = hit;
	if (all(greaterThan(hit, vec3(0.0)))) {
		vec3 toWall = hit / max(-ray, 1e-6);
		float nearest = min(toWall.x, min(toWall.y, toWall.z));
		hit += ray * nearest;
		normal = normalize(step(toWall, vec3(nearest)));
		if (dot(hit, hit) > 1.0) discard;
	}
	vec3 light = normalize(vec3(0.2, 0.6, 0.9));
	float shine = pow(max(dot(reflect(ray, normal), light), 0.0), 40.0);
	vec3 tint = bands(textureLod(field, 0.5 + 0.5 * hit, 0.0).r);
	color = vec4(tint * (0.4 + 0.75 * max(dot(normal, light), 0.0)) + 0.4 * shine, 1.0);
}
