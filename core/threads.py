"""Running the parts of a computation side by side."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, partial

from threadpoolctl import ThreadpoolController

_MOST_THREADS = 4
"""Each holds a fold or a chunk of rows in memory."""

_libraries = cache(ThreadpoolController)


def single_threaded() -> AbstractContextManager[object]:
    """Switch off the libraries' own threads.

    They wait for each other at every step, which takes many times longer than working alone
    whenever a core is busy with something else, such as the sampler.
    """
    return _libraries().limit(limits=1)


def side_by_side[T, R](work: Callable[[T], R], parts: Iterable[T]) -> Iterator[R]:
    """Like `map`, for use within `single_threaded`."""
    parts = list(parts)
    if (threads := min(_MOST_THREADS, os.cpu_count() or 1, len(parts))) < 2:
        yield from map(work, parts)
        return
    # Unlike BLAS, OpenMP keeps a limit for each thread.
    alone = partial(_libraries().limit, limits=1, user_api="openmp")
    with ThreadPoolExecutor(threads, initializer=alone) as pool:
        yield from pool.map(work, parts)
