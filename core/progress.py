"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done and the share that is finished, from 0 to 1."""


def silent(stage: str, share: float) -> None:
    """The progress of a caller who isn't watching."""
