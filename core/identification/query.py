"""The causal question."""

from typing import NamedTuple

from core.errors import InputError, require_names


class Query(NamedTuple):
    """The effect of `x` on `y`."""

    x: str
    y: str

    def check(self, variables: tuple[str, ...], place: str) -> None:
        require_names(self, variables, place)
        if self.x == self.y:
            raise InputError(
                f'The cause and the outcome are both "{self.x}". Choose two variables.'
            )
