"""The study, its files and reports, and the two ways to work on it: window and command line."""

import os

# BLAS's threads spin while they wait for each other, so beside a busy worker a small product takes
# ten times as long. Work is shared out by folds, resamples and chains instead.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
