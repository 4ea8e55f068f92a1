"""The part of a saved belief that holds the table's sufficient statistics."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from agfn.score.evidence import MOST_VARIABLES, Evidence
from app.study import schema
from core.features import FeatureIndex, Preparation, Redundancy


class EvidenceFacts(msgspec.Struct, kw_only=True):
    """Format 1 has only the first three, and one feature for each variable."""

    nodes: tuple[str, ...]
    rows: int
    notes: tuple[str, ...]
    widths: tuple[int, ...] = ()
    extras: tuple[tuple[int, int], ...] = ()
    randomised: tuple[str, ...] = ()
    preparation: schema.Preparation = msgspec.field(default_factory=schema.Preparation)
    redundant: tuple[schema.Redundancy, ...] = ()


def facts_of(evidence: Evidence) -> dict[str, Any]:
    layout = evidence.layout
    return {
        "nodes": evidence.nodes,
        "rows": evidence.rows,
        "notes": evidence.notes,
        "widths": layout.widths.tolist(),
        "extras": layout.made_of[layout.responses :].tolist(),
        "randomised": evidence.randomised,
        "preparation": evidence.preparation,
        "redundant": evidence.redundant,
    }


def arrays_of(evidence: Evidence) -> dict[str, np.ndarray]:
    return {
        "covariance": evidence.covariance,
        "terms": evidence.terms,
        "observed": evidence.observed,
    }


def to_evidence(facts: EvidenceFacts, arrays: Mapping[str, np.ndarray]) -> Evidence:
    """Compiled code checks no bounds, so the parts must fit each other exactly."""
    size, covariance = len(facts.nodes), arrays["covariance"]
    widths = facts.widths or (1,) * size
    responses = sum(widths)
    width = responses + len(facts.extras)
    fits = (
        0 < len(widths) == size <= MOST_VARIABLES
        and min(widths) > 0
        and covariance.shape == (width, width)
        and all(0 <= variable < size for pair in facts.extras for variable in pair)
        and set(facts.randomised) <= set(facts.nodes)
    )
    if fits:
        terms = arrays.get("terms", np.zeros((size, width), bool)).astype(bool)
        observed = arrays.get("observed", np.ones((size, size)))
        shapes_fit = terms.shape == (size, width) and observed.shape == (size, size)
        fits = shapes_fit and not terms[:, :responses].any()
    if not fits:
        raise ValueError("the sampler's evidence does not fit its variables")
    return Evidence(
        facts.nodes,
        facts.rows,
        covariance,
        FeatureIndex.of(widths, facts.extras),
        terms,
        observed,
        facts.randomised,
        facts.notes,
        schema.recast(facts.preparation, Preparation),
        tuple(schema.recast(each, Redundancy) for each in facts.redundant),
    )
