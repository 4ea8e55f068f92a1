"""How the hot loops are compiled."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

from filelock import FileLock
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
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


class _Source(JITCodeLibrary):
    """A callee's LLVM code. Each entry optimises and assembles it, so doing that here is wasted."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _SourceCompiler(Compiler):
    def compile_extra(self, func: FunctionType) -> CompileResult:
        self.state.library = _Source(self.state.targetctx.codegen(), func.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(func)
        # numba finds a callee by its entry point, for which any object will do.
        result = result._replace(entry_point=object())
        result.target_context.insert_user_function(
            result.entry_point, result.fndesc, [result.library]
        )
        return result


class _Callee(CPUDispatcher):
    """A kernel as other kernels call it. It is never run or cached on its own."""

    def __init__(self, function: FunctionType, **options: bool) -> None:
        settings = _OPTIONS | options | {"no_cpython_wrapper": True}
        super().__init__(function, targetoptions=settings, pipeline_class=_SourceCompiler)

    def add_overload(self, cres: Any) -> None:
        self.overloads[tuple(cres.signature.args)] = cres

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Drop literal types, or numba would compile a version for each constant argument."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _Entry(CPUDispatcher):
    """A kernel as Python calls it, which is cached with all that it calls."""

    def __init__(self, function: FunctionType, **options: bool) -> None:
        super().__init__(function, targetoptions=_OPTIONS | {"nogil": True})
        self.enable_caching()
        self._callee = _Callee(function, **options)

    def compile(self, sig: Any) -> Any:
        """A process that finds another one compiling this kernel waits for its result."""
        name = f"{self.py_func.__module__}.{self.py_func.__name__}.lock"
        # In this order, since a kernel's callees are compiled under numba's lock.
        with global_compiler_lock, FileLock(f"{self.stats.cache_path}/{name}"):
            return super().compile(sig)

    @property
    def _numba_type_(self) -> types.Dispatcher:
        return types.Dispatcher(self._callee)
