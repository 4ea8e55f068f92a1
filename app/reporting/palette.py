"""The colours of the window and of its plots. They stay apart under colour blindness."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Palette:
    window: str
    surface: str
    border: str
    text: str
    muted: str
    edge: str
    accent: str
    accent_soft: str
    on_accent: str
    outcome: str
    outcome_soft: str
    expert: str
    expert_soft: str
    hidden: str
    warning: str
    warning_soft: str


LIGHT = Palette(
    window="#f2f4f7", surface="#ffffff", border="#d5dae1", text="#1b2330", muted="#5b6676",
    edge="#66738a", accent="#1f62d6", accent_soft="#dde9fd", on_accent="#ffffff",
    outcome="#b45a00", outcome_soft="#ffe9cf", expert="#0b7d62", expert_soft="#d9f3ea",
    hidden="#8a3fc2", warning="#b3261e", warning_soft="#fdf0d5",
)  # fmt: skip
DARK = Palette(
    window="#15181e", surface="#1f242d", border="#394150", text="#e8ecf2", muted="#9ea9ba",
    edge="#8e9bb1", accent="#74a9ff", accent_soft="#233a60", on_accent="#0d1b33",
    outcome="#ffb163", outcome_soft="#4d3316", expert="#4fd4ae", expert_soft="#173d35",
    hidden="#cf9bf5", warning="#ff8f87", warning_soft="#463a1c",
)  # fmt: skip
