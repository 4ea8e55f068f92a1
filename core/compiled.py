"""How the hot loops are compiled."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

from filelock import FileLock
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile once per machine, and run without the GIL.

    A kernel can't allocate, and is handed its scratch space. That lets numba drop its reference
    counting, which otherwise costs more than the work in these short functions.
    """
    return cast(F, _Entry(cast(FunctionType, function)))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """A kernel that is copied into its callers, since passing its many arrays would take longer."""
    return cast(F, _Entry(cast(FunctionType, function), forceinline=True))


class _Cached(CPUDispatcher):
    def __init__(self, function: FunctionType, **options: bool) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options)
        self.enable_caching()

    def compile(self, sig: Any) -> Any:
        """A process that finds another one compiling this kernel waits for its result."""
        name = f"{self.py_func.__module__}.{self.py_func.__name__}.lock"
        # In this order, since a kernel's callees are compiled under numba's lock.
        with global_compiler_lock, FileLock(f"{self.stats.cache_path}/{name}"):
            return super().compile(sig)


class _Callee(_Cached):
    """A kernel as other kernels call it, without the slow-to-compile wrapper for Python objects."""

    def __init__(self, function: FunctionType, **options: bool) -> None:
        twin = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
        twin.__defaults__ = function.__defaults__
        # The cache and the lock go by the name.
        twin.__name__ = twin.__qualname__ = f"{function.__name__}.callee"
        super().__init__(twin, no_cpython_wrapper=True, **options)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Drop literal types, or numba would compile a version for each constant argument."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _Entry(_Cached):
    """A kernel as Python calls it."""

    def __init__(self, function: FunctionType, **options: bool) -> None:
        super().__init__(function, nogil=True)
        self._callee = _Callee(function, **options)

    @property
    def _numba_type_(self) -> types.Dispatcher:
        return types.Dispatcher(self._callee)
