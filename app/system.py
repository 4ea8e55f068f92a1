"""What the entry points set and check before they load numpy and Qt."""

import ctypes
import os
import sys

from core.errors import InputError

_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_UNDER_X = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    **{
        f"libxcb-{name}.so.{number}": f"libxcb-{name}{number}"
        for name, number in {
            "cursor": 0,
            "icccm": 4,
            "keysyms": 1,
            "image": 0,
            "randr": 0,
            "render-util": 0,
            "shape": 0,
            "xkb": 1,
        }.items()
    },
}


def limit_blas_threads() -> None:
    """Give BLAS one thread, here and in the workers, which inherit the environment.

    Its threads busy-wait, so beside a busy worker a small product takes ten times as long. Folds,
    resamples and chains run in parallel instead. Call this before numpy is loaded.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def require_qt(*, on_screen: bool) -> None:
    """Name any missing library or display, since Qt itself would abort without a hint."""
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    under_x = on_screen and platform == "xcb"
    libraries = _ALWAYS | _UNDER_X if under_x else _ALWAYS
    if missing := [package for library, package in libraries.items() if not _loads(library)]:
        raise InputError(
            "Qt needs system libraries that are not installed. On Debian or Ubuntu, run:\n"
            f"  sudo apt install {' '.join(missing)}"
        )
    if under_x and not os.environ.get("DISPLAY"):
        raise InputError(
            "There is no display for the window. The other commands need none: see --help."
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
