"""The studies that open with one click."""

import tomllib
from collections import defaultdict
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
lazy from sklearn.datasets import load_diabetes

from app.study.model import Study
from app.study.opening import with_table
from app.study.parts import Origin, Start
from core.graph import Graph, Mark, Role
from core.identification import Query
from core.progress import Progress, silent
from core.simulation import LinearModel
from core.tables import Column, Kind, Table


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files("resources").joinpath("examples.toml").read_text("utf-8"))


def open_example(key: str, progress: Progress = silent) -> Study:
    example = catalogue()[key]
    values = _simulate(example) if "rows" in example else _diabetes()
    columns = tuple(
        Column(
            name,
            values[name],
            Kind.BINARY if len(np.unique(values[name])) == 2 else Kind.CONTINUOUS,
            label=facts["label"],
            description=facts.get("description", ""),
        )
        for name, facts in example["variables"].items()
    )
    study = Study(example["title"], source=f"Example: {key}")
    study = with_table(study, Table(columns))
    if "suspected" in example:
        study = replace(study, given=_drawn(example))
    return study.asking(Query(*example["query"]))


def model_of(study: Study) -> LinearModel | None:
    """What generated a simulated example, but for its units. Its hidden causes are nodes."""
    example = catalogue().get(study.source.removeprefix("Example: "), {})
    if "rows" not in example:
        return None
    graph = _true_graph(example)
    weights = np.zeros((len(graph.nodes),) * 2)
    for a, _, b in graph.edges:
        weights[graph.index[a], graph.index[b]] = example["variables"][b]["causes"][a]
    return LinearModel(graph, weights, weights[:0])


def _true_graph(example: dict[str, Any]) -> Graph:
    causes = {name: facts.get("causes", ()) for name, facts in example["variables"].items()}
    return Graph.of(((a, Mark.DIRECTED, b) for b in causes for a in causes[b]), causes)


def _drawn(example: dict[str, Any]) -> Start:
    """The true graph, with the further arrows that a cautious author would not rule out."""
    truth = _true_graph(example)
    suspected = ((a, Mark.DIRECTED, b) for a, b in example["suspected"])
    graph = Graph.of([*truth.edges, *suspected], truth.nodes)
    hidden = (name for name in graph.nodes if name not in example["variables"])
    return Start(graph, Origin.DRAWN, graph.edges, dict.fromkeys(hidden, Role.UNMEASURED))


def _simulate(example: dict[str, Any]) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(1)
    latent: dict[str, np.ndarray] = defaultdict(lambda: rng.normal(size=example["rows"]))
    shown = {}
    for name, facts in example["variables"].items():
        latent[name] += sum(
            weight * latent[cause] for cause, weight in facts.get("causes", {}).items()
        )
        shown[name] = np.round(
            facts["mean"] + facts["spread"] * latent[name] / latent[name].std(), 2
        )
    return shown


def _diabetes() -> dict[str, np.ndarray]:
    data = load_diabetes(scaled=False)
    return dict(zip(data.feature_names, data.data.T.copy(), strict=True)) | {
        "progression": data.target
    }
