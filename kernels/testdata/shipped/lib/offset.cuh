#pragma once
#include "base.cuh"

__device__ int amount() { return Base + 2; }
