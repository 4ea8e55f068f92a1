"""From the `study.json` of any released format to today's. Each step works on plain JSON."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from app.study.schema import VERSION
from core.errors import InputError
from core.graph import Graph, Mark
from core.graph.equivalence import cpdag

type Json = dict[str, Any]


def migrated(document: Json) -> Json:
    if (version := document["version"]) > VERSION:
        raise InputError(f"It was saved by a newer Whichway (format {version}). Update Whichway.")
    for step in range(version, VERSION):
        document = _STEPS[step](document) | {"version": step + 1}
    return document


def _from_format_1(old: Json) -> Json:
    settings, start, query = old["settings"], old["start"], old["query"]
    options = settings["effect"]
    # Format 1 wrote "all" whether or not anybody had asked for it.
    options = options | {"population": None} if options["population"] == "all" else options
    learned = start if start and start["origin"] == "learned" else None
    given = None if learned or not start else start | {"given": _given_arrows(start["graph"])}

    used = [column["name"] for column in old["columns"] if not column["left_out"]]
    variables = {*used, *(given["graph"]["nodes"] if given else ())}
    centre = sorted(query) if query and (settings["around"] or len(variables) > 64) else []
    graph_inputs = _digest(old, settings["method"], settings["seed"])
    return old | {
        "given": given,
        "log": [_entry(position, answer) for position, answer in enumerate(old["answers"])],
        "analyses": [{"query": query, "options": options}] if query else [],
        "learned": learned,
        "learned_is_current": bool(learned and learned["inputs"] == graph_inputs),
        "sampler_inputs": _digest(
            old, float(settings["temperature"]), settings["around"], settings["seed"], centre
        ),
    }


def _from_format_2(old: Json) -> Json:
    """Both orders of a pair, from one expert, meant that neither affects the other.

    The later would now correct the earlier, so it becomes the answer "neither".
    """
    gone = {entry["answer"] for entry in old["log"] if entry["entry"] == "withdrawal"}
    gone |= {each for x in old["log"] if x["id"] not in gone for each in x.get("resolves", ())}
    orders, log = set(), []
    for entry in old["log"]:
        if entry["entry"] == "answer" and entry["id"] not in gone:
            expert, a, b = entry.get("expert", ""), entry["a"], entry["b"]
            if entry["claim"] == "before":
                orders.add((expert, a, b))
                entry = entry | {"claim": "neither"} if (expert, b, a) in orders else entry
            elif entry["claim"] in ("->", "->+", "->?"):  # An arrow replaced the opposite order.
                orders.discard((expert, b, a))
        log.append(entry)
    return old | {"log": log}


def _entry(position: int, answer: Json) -> Json:
    """The id is a hash of the content, so that two copies of one old study agree on it."""
    content = json.dumps([position, answer], sort_keys=True).encode()
    return answer | {"entry": "answer", "id": hashlib.sha256(content).hexdigest()[:32]}


def _given_arrows(saved: Json) -> list[Any]:
    """Format 1 did not record who gave an arrow. All count as given, unless it is a CPDAG."""
    graph = Graph.of(saved["edges"], saved["nodes"])
    from_data = graph.marked(Mark.UNDIRECTED) and cpdag(graph) == graph
    return [] if from_data else [edge for edge in saved["edges"] if edge[1] == "->"]


def _digest(old: Json, *settings: object) -> str:
    """The hash by which format 1 told whether a result was up to date."""
    used = [(c["name"], c["kind"], c["transform"]) for c in old["columns"] if not c["left_out"]]
    knowledge = old["knowledge"]
    tiers = [(tier["names"], tier["closed"]) for tier in knowledge["tiers"]]
    known = [tiers, knowledge["required"], knowledge["forbidden"]]
    content = json.dumps([old["fingerprint"], used, known, settings])
    return hashlib.sha256(content.encode()).hexdigest()


_STEPS: dict[int, Callable[[Json], Json]] = {1: _from_format_1, 2: _from_format_2}
