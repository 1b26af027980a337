/* The commands of producer.c that the first release's header cannot follow. */

static cugl_live_array describe(const char *own, cugl_live_kind kind, const void *data, cugl_live_type type, int rank, int64_t a, int64_t b, int64_t c, int64_t d) {
    const cugl_live_array array = {own, data, type, rank, {a, b, c, d}, {0}, kind};
    return array;
}

#define FLOATS(own, kind, data, ...) describe(own, CUGL_LIVE_##kind, data, CUGL_LIVE_FLOAT32, __VA_ARGS__)
#define INTEGERS(own, kind, data, ...) describe(own, CUGL_LIVE_##kind, data, CUGL_LIVE_INT32, __VA_ARGS__)

static const char *layers(long mistake) {
    float host[72];
    int32_t faces[24];
    for (int i = 0; i < 72; i++) host[i] = i, faces[i % 24] = i % 24;
    const void *ramp = upload(host, sizeof host), *ids = upload(faces, sizeof faces);
    const double affine[] = {0, 2, 0, 1, 3, 0, 0, 2, 0, 0, mistake == 1 ? 0.0 : 4.0, 3, 0, 0, 0, 1};
    cugl_live_array a[] = {
        FLOATS("heat", VOLUME, ramp, 3, 2, 3, 4, 0),
        INTEGERS("ids", LABELS, ids, 3, 2, 3, 4, 0),
        FLOATS("stains", CHANNELS, ramp, 4, 2, 2, 3, 4),
        FLOATS("wall", MESH, ramp, 2, 4, 3, 0, 0),
        FLOATS(NULL, VALUES, ramp, 1, mistake == 4 ? 5 : 4, 0, 0, 0),
        mistake == 3 ? FLOATS(NULL, FACES, host, 2, 2, 3, 0, 0) : INTEGERS(NULL, FACES, faces, 2, 2, 3, 0, 0),
        FLOATS("dust", POINTS, ramp, 2, 4, 3, 0, 0),
        FLOATS(NULL, COLORS, ramp, 2, 4, 4, 0, 0),
        mistake == 5 ? FLOATS(NULL, VALUES, host, 1, 4, 0, 0, 0) : FLOATS(NULL, RADII, host, 1, 4, 0, 0, 0),
        FLOATS("rods", GLYPHS, ramp, 2, 4, 3, 0, 0),
        INTEGERS(NULL, FACES, faces, 2, 2, 3, 0, 0),
        FLOATS(NULL, QUATERNIONS, ramp, 2, 4, 4, 0, 0),
        FLOATS(NULL, SCALES, ramp, 2, 4, 3, 0, 0),
        FLOATS(NULL, VERTICES, ramp, 2, 4, 3, 0, 0),
        FLOATS("paths", LINES, ramp, 3, 2, 2, 3, 0),
        FLOATS(NULL, VALUES, ramp, 2, 2, 2, 0, 0),
        FLOATS("wind", ARROWS, ramp, 3, 5, 6, 2, 0),
        FLOATS("flow", STREAMLINES, ramp, 4, 4, 3, 2, 3),
        FLOATS(NULL, SEEDS, host, 2, 4, 3, 0, 0),
    };
    const cugl_live_array wrong[] = {FLOATS("vertices", BY_SHAPE, ramp, 2, 4, 3, 0, 0), INTEGERS("faces", BY_SHAPE, faces, 2, 2, 3, 0, 0)};
    const cugl_live_options options = {stream};
    const int64_t interleaved[] = {4, 96, 32, 8};
    for (int i = 0; i < 3; i++) a[0].spacing[i] = i < 2 ? 3 - i : 0.5, a[0].origin[i] = i - 3, a[3].origin[i] = 3 - i;
    a[0].title = "温度 <b>", a[0].units = "°C", a[0].style = mistake == 2 ? "{\"range\": [0, 1}" : "{\"range\": [0, 1]}";
    a[1].affine = affine, a[2].channels = "a\nb", memcpy(a[2].strides, interleaved, sizeof interleaved);
    a[16].seed_spacing = 2, a[16].scale = 0.5, a[17].step = -0.25, a[17].steps = 9;
    if (mistake == 6) return cugl_live_publish_frame(name, wrong, 2, &options);
    if (mistake == 7) return cugl_live_publish(name, ramp, CUGL_LIVE_FLOAT32, 5, 6, 2, stream);
    return cugl_live_publish_frame(name, a, sizeof a / sizeof *a, &options);
}

static const char *constant(long revision, long step) {
    static int32_t *faces;
    float vertices[12];
    if (!faces) faces = (int32_t *)upload(NULL, 6 * sizeof *faces);
    for (int i = 0; i < 12; i++) vertices[i] = step;
    FILL(faces, 6, step);
    cugl_live_array a[] = {FLOATS("wall", MESH, vertices, 2, 4, 3, 0, 0), INTEGERS(NULL, FACES, faces, 2, 2, 3, 0, 0)};
    const cugl_live_options options = {stream, step};
    a[1].revision = revision;
    return cugl_live_publish_frame(name, a, 2, &options);
}

static const char *steer(long step) {
    double viscosity = 0.5, rounds = 3, zeros[4] = {0};
    int heat = 1, pressed;
    const char *error;
    if ((error = cugl_live_slider(name, "viscosity ν", &viscosity, 0, 1, 0)) || (error = cugl_live_slider(name, "rounds", &rounds, 1, 8, 2)) ||
        (error = cugl_live_switch(name, "heat", &heat)) || (error = cugl_live_button(name, "reset", &pressed)))
        return error;
    const cugl_live_number numbers[] = {{"ν", viscosity}, {"n", rounds}, {"on", (double)heat}, {"pressed", (double)pressed}};
    const cugl_live_array array = {"a", zeros, CUGL_LIVE_FLOAT64, 2, {2, 2}};
    const cugl_live_options options = {NULL, step, 0, 0, numbers, 4};
    return cugl_live_publish_frame(name, &array, 1, &options);
}

static const char *block(long rank, long first, long frames, long microseconds, int wait) {
    const int64_t z[] = {0, 1, 3, 4, 5, 4, 1}, planes[] = {1, 2, 3, 1, 2, 2, 3};
    float *cells = (float *)upload(NULL, 150 * sizeof *cells);
    const cugl_live_array array = {"a", cells, CUGL_LIVE_FLOAT32, 3, {planes[rank] + 2, 6, 5}};
    const char *error = NULL;
    for (long step = first; !error && (!frames || step < first + frames); step++) {
        const cugl_live_options options = {stream, step, 0, wait, NULL, 0, 0, 0, {z[rank], 0, 0}, {6, 4, 3}, 1};
        FILL(cells, 150, step);
        error = cugl_live_publish_frame(name, &array, 1, &options);
        usleep(microseconds);
    }
    return error;
}

static const char *points(int rank, long step) {
    const float zeros[9] = {0};
    const cugl_live_array array = {"a", zeros, CUGL_LIVE_FLOAT32, 2, {rank, 3}};
    const cugl_live_options options = {NULL, step, 0, 0, NULL, 0, rank, 3};
    return cugl_live_publish_frame(name, &array, 1, &options);
}
