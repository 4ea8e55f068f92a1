"""Choosing how the current analysis's effect is identified."""

from dataclasses import replace

from app.study.model import Study
from core.identification.estimand import BackDoor, FrontDoor, Instrument

type Route = BackDoor | Instrument | FrontDoor


def taking(study: Study, route: Route | None) -> Study:
    """With None, the choice is left to the interview."""
    options = study.options.without_route()
    match route:
        case BackDoor(adjust):
            options = replace(options, adjust=adjust)
        case Instrument(node, given):
            options = replace(options, instrument=node, adjust=given)
        case FrontDoor(mediators, given):
            options = replace(options, mediators=mediators, adjust=given)
        case None:
            pass
    return study.with_options(options)
