"""What the table's design adds to an analysis, in both workspaces."""

from dataclasses import replace

from app.study import Study
from core.effects import EffectOptions
from core.effects.clusters import assigned_groups
from core.interview.assumptions import Assumption
from core.interview.design import design_assumptions
from core.interview.signs import signs
from core.interview.timing import vouched_timing


def assumptions(study: Study) -> list[Assumption]:
    if not (study.table and (query := study.query)):
        return []
    options, known = study.options, study.constraints
    found = signs(study.table, query, options)
    timing = vouched_timing(study.variables, query.x, known, study.agreed) if found else {}
    return list(design_assumptions(found, query, options.design, timing, known.randomised))


def options_for_interview(study: Study) -> EffectOptions:
    """With the groups that were given the cause or its instrument, which are no covariate."""
    table, query, options = study.table, study.query, study.options
    if not (table and query and query.x in table.names and options.design.cluster is None):
        return options
    instruments = tuple(name for name in [options.instrument] if name and name in table.names)
    groups = assigned_groups(table, query, instruments)
    return replace(options, design=replace(options.design, cluster=groups))
