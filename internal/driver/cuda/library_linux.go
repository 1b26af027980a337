package cuda

const libraryName = "libcuda.so.1"
