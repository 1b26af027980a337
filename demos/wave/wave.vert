#version 430 core
uniform mat4 camera;
in vec4 position;
out vec3 tint;

void main() {
	gl_Position = camera * position;
	float level = position.z * 6.0;
	tint = mix(vec3(0.03, 0.08, 0.45), vec3(0.05, 0.65, 0.9), smoothstep(-0.8, 0.15, level));
	tint = mix(tint, vec3(1.0, 0.85, 0.55), smoothstep(0.1, 0.9, level));
}
