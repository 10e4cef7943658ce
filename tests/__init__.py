import os

# Before numpy loads. Two workers share the cores, and BLAS and torch would spin on both.
os.environ.setdefault("OMP_NUM_THREADS", "1")
