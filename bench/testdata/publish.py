"""Times publishing for live_test.go. Usage: publish.py torch|cupy NAME"""

import sys
import time

import cugl_live

library, name = sys.argv[1:]
if library == "torch":
    import torch
    ramp = torch.arange(512**3, device="cuda").mul_(2654435761).bitwise_and_(0xFFFFFF).float()
    wait = torch.cuda.current_stream().synchronize
else:
    import cupy
    ramp = (cupy.arange(512**3) * 2654435761 & 0xFFFFFF).astype("f4")
    wait = cupy.cuda.get_current_stream().synchronize
field = ramp.reshape(512, 512, 512)

for line in sys.stdin:
    wait()
    start = time.perf_counter()
    for _ in range(int(line)):
        cugl_live.publish(name, field)
        wait()
    print(time.perf_counter() - start, flush=True)
