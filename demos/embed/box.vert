#version 450 core
layout(location = 0) in vec4 box;
layout(location = 0) uniform mat4 camera;
layout(location = 1) uniform float tallness;
flat out vec3 normal;

const vec2 square[6] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));

void main() {
	int face = gl_VertexID / 6;
	vec3 outwards = vec3(equal(ivec3(face / 2), ivec3(0, 1, 2))) * (face % 2 == 0 ? 1.0 : -1.0);
	vec2 across = square[gl_VertexID % 6];
	vec3 corner = outwards + across.x * outwards.yzx + across.y * outwards.zxy;
	normal = outwards;
	gl_Position = camera * vec4(box.xyz + box.w * corner * vec3(1, 1, tallness), 1);
}
