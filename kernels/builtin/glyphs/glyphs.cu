// Placing glyphs, and picking among glyphs and tubes.
#include "meet.cuh"
#include "pose.cuh"
