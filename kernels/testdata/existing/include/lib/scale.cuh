#pragma once
#include "factor.h"

__device__ inline int scale(int x) { return Factor * x; }
