"""Learning an equivalence class from a table."""

from core.discovery.learning import Discovery, Method, discover

__all__ = ["Discovery", "Method", "discover"]
