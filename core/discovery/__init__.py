"""Learning an equivalence class from a table."""

from core.discovery.learning import Algorithm, Discovery, Remarks, discover

__all__ = ["Algorithm", "Discovery", "Remarks", "discover"]
