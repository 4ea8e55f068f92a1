"""How the hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: F) -> F:
    """Compile once per machine, and run without the GIL.

    A kernel can't allocate, and is handed its scratch space. That lets numba drop its reference
    counting, which otherwise costs more than the work in these short functions.
    """
    return njit(**_OPTIONS)(function)
