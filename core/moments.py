"""Only the window's conversation still names this."""

from core.errors import InputError


class Collinear(InputError):
    """Some columns repeat others."""
