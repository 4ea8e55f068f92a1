"""Whether a variable is measured, and whether the design fixes it."""

from enum import StrEnum


class Role(StrEnum):
    MEASURED = "measured"
    UNMEASURED = "unmeasured"
    """It is in the graph, and can't be adjusted for: latent, absent from the table, or left out."""
    SELECTED = "selected"
    """The rows were chosen by its value, so every analysis conditions on it."""
    RANDOMISED = "randomised"
    """Measured, and set by chance or by design, so that nothing about the subject causes it."""
