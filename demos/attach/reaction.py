"""Gray-Scott reaction-diffusion in PyTorch. While it runs: cugl attach reaction"""

import itertools
import sys

import torch

import cugl_live

SIDE, FEED, KILL = 128, 0.037, 0.064


def laplacian(field: torch.Tensor) -> torch.Tensor:
    return sum((field.roll(by, axis) for by in (1, -1) for axis in range(3)), -6 * field)


def main(steps: int) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    seeds = (torch.rand(1, 1, *[SIDE // 8] * 3, device=device) < 0.01).float()
    v = 0.4 * torch.nn.functional.interpolate(seeds, scale_factor=8)[0, 0]
    u = 1 - v

    for step in range(steps) if steps else itertools.count():
        reacted = u * v * v
        u = u + 0.15 * laplacian(u) - reacted + FEED * (1 - u)
        v = v + 0.075 * laplacian(v) + reacted - (FEED + KILL) * v
        cugl_live.publish("reaction", v, step=step)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
