// A whole program, as nvcc would build it.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <thrust/device_vector.h>

#include <chrono>
#include <iostream>
#include <random>
#include <vector>

using namespace std;
using std::vector;

#define CHECK(call)                                                      \
    do {                                                                 \
        cudaError_t status = call;                                       \
        if (status != cudaSuccess) throw runtime_error("CUDA failed");   \
    } while (0)
#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

typedef std::vector<float> Floats;
static Floats values(16);
static cudaStream_t stream;
int verbose = 0;

constexpr int twice(int x) { return 2 * x; }
BOTH inline int add(int a, int b) { return a + b; }

struct Line {
    int slope, *storage;
    __device__ int at(int x) const { return add(slope * x, twice(1)); }
    void allocate() { CHECK(cudaMalloc(&storage, 4)); }
    void release();
    void describe(std::ostream &out) const;
};
void Line::release() { cudaFree(storage); }

class Timer {
public:
    Timer() : count{0}, total(0) { gettimeofday(&start, nullptr); }
    ~Timer() { cout << total << "}" << endl; }

private:
    std::chrono::seconds total;
    timeval start;
    int count;
};
static Timer timer;

std::ostream &operator<<(std::ostream &out, const Line &line) { return out << line.slope; }

namespace app {
__global__ void offset(int *out, int value) {
    const Line line{4, nullptr};
    const int values = line.at(10), fill = value;
    *out = values + fill;
}

void fill(float *to, int n) {
    while (n--) to[n] = rand();
}

template <class T> void offset(T *out, cudaStream_t on = 0) { offset<<<1, 1, 0, on>>>(out, 100); }
} // namespace app

extern "C" {
__host__ void report(int n) {
#ifdef LOUD
    cout << n;
#endif
}
}

double seconds() { return time(nullptr); }

int main(int argc, char **argv) {
    thrust::device_vector<int> out(1);
    app::offset(out.data().get());
    auto unused = [] __device__(int x) { return x; };
    CHECK(cudaDeviceSynchronize());
    report(out[0] + seconds());
}
