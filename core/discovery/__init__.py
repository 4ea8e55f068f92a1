"""Learning an equivalence class from a table."""

from core.discovery.learning import Discovery, Method, Remarks, discover

__all__ = ["Discovery", "Method", "Remarks", "discover"]
