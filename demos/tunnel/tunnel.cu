// A wind tunnel by the lattice Boltzmann method: D3Q19, with regularised collisions and
// Smagorinsky's eddy viscosity. The box is periodic, and its ends hold the air to the wind.
#include "lattice.cuh"
#include "markers.cuh"
