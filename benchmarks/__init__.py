"""zabar's speed and memory beside its peers': `python -m benchmarks --data DIR`.

A section is a module with a function `run(bench)` that yields rows. `__main__` lists the sections.
"""

import os

# Numerical libraries read these once, as they load; commands inherit them.
for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS":
    os.environ[variable] = "1"
