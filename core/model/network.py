"""The graph as a discrete Bayesian network, which other tools can load."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from core.effects import Design
from core.errors import InputError
from core.formats.bif import Node
from core.graph import Graph
from core.model.mechanisms import CategoryMechanism
from core.model.sample import Sample
from core.model.structure import Family
from core.model.variables import Category
from core.progress import Progress, silent
from core.tables import Column, Kind, Table
from core.threads import single_threaded

BINS = 4
MOST_CASES = 100_000
"""Of one variable's parents' states together. Each is a line of the file."""


def network(
    table: Table, graph: Graph, design: Design, progress: Progress = silent
) -> Iterator[Node]:
    """The graph's nodes are columns that vary.

    The chances are fitted, and not counted. So a case that no row has gets a sensible one, and a
    case that one row has doesn't give that row away.
    """
    columns = {name: binned(table[name]) for name in graph.nodes}
    table = Table(tuple(columns.get(column.name, column) for column in table.columns))
    with single_threaded():
        sample = Sample.of(table, graph.nodes, design)
    categories = {n: each for n, each in sample.variables.items() if isinstance(each, Category)}
    for done, (name, own) in enumerate(categories.items()):
        progress("Fitting the probabilities", done / len(categories))
        parents = tuple(n for n in graph.names(graph.parents[graph.index[name]]) if n in categories)
        sizes = [len(categories[parent].values) for parent in parents]
        if (count := math.prod(sizes)) > MOST_CASES:
            raise InputError(
                f"The {len(parents)} causes of {name} make {count:,} cases, and a table of "
                f"probabilities can have {MOST_CASES:,}. Leave out some columns or arrows."
            )
        cases = np.indices(sizes).reshape(len(sizes), count)
        inputs = [categories[n].coding[codes] for n, codes in zip(parents, cases, strict=True)]
        with single_threaded():
            mechanism = CategoryMechanism.fit(sample, Family(name, parents), own)
            chances = mechanism.chances(np.hstack([np.empty((count, 0)), *inputs]))
        states = tuple(map(columns[name].text, own.values))
        yield Node(name, states, parents, chances.reshape(*sizes, -1))


def binned(column: Column) -> Column:
    """A number is cut near its quartiles, at round values. The outer bins have no ends."""
    if column.kind is not Kind.CONTINUOUS or len(column.distinct) <= BINS:
        return replace(column, kind=Kind.CATEGORICAL)
    seen = column.values[~np.isnan(column.values)]
    shares = np.arange(1, BINS) / BINS
    cuts = np.unique(np.quantile(seen, shares))
    if len(cuts) < 2:  # Most rows have one value, so it is the others that are cut.
        cuts = np.unique(np.quantile(column.distinct, shares))
    cuts = np.unique(cuts.round(1 - math.floor(math.log10(np.diff(cuts).min()))))
    cuts = cuts[cuts < seen.max()]
    ends = list(map(column.text, cuts))
    between = (f"over {low} up to {high}" for low, high in pairwise(ends))
    levels = (f"up to {ends[0]}", *between, f"over {ends[-1]}")
    codes = np.where(np.isnan(column.values), np.nan, np.searchsorted(cuts, column.values))
    return Column(column.name, codes, Kind.CATEGORICAL, levels, ordered=True)
