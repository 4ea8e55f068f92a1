"""What the writer and the reader of the workbook agree on.

All is on one sheet, and each row describes itself in hidden columns. So it may be sorted, cut
short or saved in any format, and still be read after the study's labels have changed.
"""

from enum import StrEnum
from typing import NamedTuple

import msgspec

from core.knowledge.answers import Answer, Claim
from core.knowledge.timeline import placement

NAME_PROMPT = "Your name"


class Heading(StrEnum):
    """Columns are found by these, so that the expert may add others."""

    NUMBER = "No."
    QUESTION = "Question"
    MEANING = "What the words mean"
    ANSWER = "Answer"
    CONFIDENCE = "Confidence"
    REASON = "Reason"
    KEY = "Whichway key"
    CHOICES = "Choices"
    """The first of the columns that feed the row's drop-down list. They are never read back."""


class Statement(NamedTuple):
    a: str
    claim: Claim
    b: str
    """The second variable, or the number of a stage."""

    @classmethod
    def of(cls, answer: Answer) -> Statement:
        staged = answer.claim is Claim.STAGE
        return cls(answer.a, answer.claim, f"{answer.stage:g}" if staged else answer.b)

    @property
    def answer(self) -> Answer:
        if self.claim is Claim.STAGE:
            return placement(self.a, float(self.b))
        return Answer(*self)


class ResponseOption(NamedTuple):
    words: str
    statements: tuple[Statement, ...]
    """The answers that choosing it adds to the log."""


type Key = tuple[ResponseOption, ...]
"""A row's choices, which its drop-down list numbers from 1."""


def encode_key(key: Key) -> str:
    return msgspec.json.encode(key).decode()


def decode_key(text: str) -> Key:
    """Empty if it is damaged."""
    try:
        key = tuple(map(_with_neither, msgspec.json.decode(text, type=Key)))
        return key if all(each.answer for option in key for each in option.statements) else ()
    except msgspec.DecodeError, ValueError:
        return ()


def _with_neither(option: ResponseOption) -> ResponseOption:
    """A workbook that 0.3 sent out spells "neither" as both orders."""
    match option.statements:
        case (a, Claim.BEFORE, b), (_, Claim.BEFORE, _):
            return option._replace(statements=(Statement(a, Claim.NEITHER, b),))
        case _:
            return option
