"""Results as the plain values that the command line prints in JSON."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from app.methods.analyses import Analysed
from app.methods.bayesian import RELATION_SIGNS, Posterior
from app.methods.changes import Changes
from app.methods.comparison import Comparison, Fate
from app.reporting.phrases import (
    analyses,
    belief,
    contradictions,
    designs,
    diagnostics,
    disputes,
    effect,
    reasons,
)
from app.reporting.phrases.assumptions import standing, statement
from app.reporting.phrases.learning import evidence_notes, graph_notes
from app.study import Study, Workspace
from core.effects.cautions import InstrumentStrength
from core.effects.effect import Effect, Estimate
from core.identification.estimand import BackDoor, Estimand, FrontDoor, Instrument
from core.identification.routes import Routes
from core.independence import GraphCheck, IndependenceTest
from core.interview.assumptions import Assumptions
from core.interview.checks import Check
from core.interview.finding import Finding
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    DesignQuestion,
    ExclusionQuestion,
    FormulaQuestion,
    LinkQuestion,
    OrderQuestion,
    Question,
    RepeatQuestion,
)
from core.knowledge.orientation import Source

Facts = dict[str, Any]

_NO_POLICY = {"balance_steps": 0, "accepted": 0.0, "error": None, "device": None}


def of_interview(finding: Finding) -> Facts:
    interview, adjust = finding.interview, None
    verdict, ranking = interview.verdict, interview.ranking
    if verdict and interview.query and finding.identified:
        first = next(iter(verdict.estimands), interview.estimand)
        names = first.adjust if isinstance(first, BackDoor) else verdict.parents
        if not isinstance(first, Instrument | FrontDoor):
            adjust = [name for name in names if name not in interview.query]
    guesses = (edge for edge, why in interview.state.reasons.items() if why.source is Source.GUESS)
    return {
        "identified": finding.identified,
        "settled": finding.settled,
        "assumptions": of_assumptions(finding.assumptions),
        "zero": bool(verdict and verdict.zero),
        "graph": interview.state.graph,
        "adjust": adjust,
        "worst_case": ranking.worst_case,
        "exact": ranking.exact,
        "summary": standing(finding),
        "guesses": list(guesses),
        "questions": [
            {
                "pair": link.pair,
                "worst_case": link.worst_case,
                "exact": link.exact,
                "at_least": link.at_least,
                "expected": link.expected,
            }
            for link in ranking.questions
        ],
    }


def of_checks(checks: list[Check]) -> list[Facts]:
    return [{"pair": check.pair, "rival": str(check.rival)} for check in checks]


def of_assumptions(assumptions: Assumptions) -> list[Facts]:
    return [{"text": statement(each), "state": each.state} for each in assumptions]


def of_questions(questions: Iterable[Question]) -> list[Facts]:
    return list(map(_of_question, questions))


def _of_question(question: Question) -> Facts:
    """A `link` is answered by a claim about the pair, and an `order` by which came first."""
    match question:
        case RepeatQuestion(first, rivals):
            return _of_question(first) | {"again": True, "rivals": list(map(str, rivals))}
        case LinkQuestion(ends):
            return {"kind": "link", "pair": ends}
        case OrderQuestion(pair=ends):
            return {"kind": "order", "pair": ends}
        case ConfoundingQuestion(pair=ends):
            return {"kind": "link", "pair": ends, "confounding": True}
        case ExclusionQuestion(instrument, pair=ends):
            return {"kind": "link", "pair": ends, "exclusion": asdict(instrument)}
        case CausesQuestion(effect, candidates):
            return {"kind": "causes", "effect": effect, "candidates": candidates}
        case DesignQuestion(sign):
            return {
                "kind": "design",
                "design": sign.pattern,
                "columns": sign.columns,
                "text": designs.asking(question, str),
                "seen": designs.seen(question, str),
                "replies": list(map(designs.reply_arguments, sign.replies)),
            }
        case FormulaQuestion(formula, results):
            said = (question.answers(result) for result in (None, *results))
            return {
                "kind": "formula",
                **asdict(formula),
                "results": results,
                "replies": [[word for x in each for word in ("--answer", str(x))] for each in said],
            }


def of_analysed(analysed: Analysed) -> Facts:
    finding, study = analysed.finding, analysed.study
    found = {"settled": False, "estimate": None, "interval": None}
    if finding:
        found |= of_finding(finding, study) if study.table else of_interview(finding)
    return analysed.query._asdict() | found | {"summary": analyses.state(analysed)}


def of_changes(changes: Changes) -> Facts:
    return {
        "rows": changes.rows,
        "columns": {
            "added": changes.added,
            "removed": changes.removed,
            "retyped": [column.name for column, _ in changes.retyped],
        },
        "links": {"added": changes.gained, "removed": changes.lost, "changed": changes.turned},
        "analyses": [
            {"before": of_analysed(old), "after": of_analysed(new)} for old, new in changes.analyses
        ],
    }


def of_finding(finding: Finding, study: Study) -> Facts:
    found, fits = finding.effect, finding.fits
    x, summary = study.require_table()[study.require_query().x], effect.headline(finding, study)
    return {
        "identified": finding.identified,
        "settled": finding.settled,
        "assumptions": of_assumptions(finding.assumptions),
        "questions": of_questions(finding.questions),
        "optional_questions": of_questions(finding.assumptions.revisable_design),
        "method": found and _method(found.estimand),
        "routes": list(map(_of_route, finding.routes)),
        "contradictions": list(map(_of_test, finding.contradictions)),
        "contrast": [x.text(end) if x.levels else end for end in effect.contrast_of(study)],
        "population": _population(found) if found else study.options.population or "all",
        "estimate": found and found.estimate,
        "interval": found and found.interval,
        "bounds": finding.summary.bounds,
        "range": finding.range,
        "if_one_wrong": finding.if_one_wrong,
        "adjust": found and found.estimand.covariates,
        "rows": found and found.rows.used,
        "robustness": found and found.robustness,
        "scale": study.options.outcome.scale,
        **(_backing(found, study) if found else {}),
        **(_of_split(found) if study.options.through else {}),
        "unadjusted": fits and fits.unadjusted and fits.unadjusted.estimate,
        "summary": summary,
        "disputes": disputes.account(finding, study),
        "views": {
            expert: {"estimate": seen.effect and seen.effect.estimate, "range": seen.range}
            for expert, seen in finding.views.items()
        },
        "warnings": [
            *filter(None, [contradictions.warning(finding, study.label)]),
            *(effect.cautions(finding, study) if finding.effects else [summary]),
            *reasons.table_notes(study),
            *graph_notes(study),
        ],
    }


def _backing(found: Effect, study: Study) -> Facts:
    """What an estimate comes with."""
    x, checks = study.require_table()[study.require_query().x], found.diagnostics
    facts: Facts = {
        "error": found.error,
        "repeats": found.repeats,
        "cluster": found.design.cluster,
        "row_counts": asdict(found.rows),
        "arms": [{"label": x.wording(level), **_of_estimate(arm)} for level, arm in found.arms],
    }
    if found.design.unit:
        facts |= {"unit": found.design.unit, "period": found.design.period}
    if curves := found.survival:
        facts["horizon"] = float(curves.times[-1])
        facts["risk_difference"] = _of_estimate(curves.difference)
        facts["risk_ratio"] = _of_estimate(curves.ratio)
        facts["restricted_mean"] = _of_estimate(curves.restricted_mean)
        parts = {"survival": curves.shares, "low": curves.low, "high": curves.high}
        facts["curves"] = {k: v.tolist() for k, v in {"times": curves.times, **parts}.items()}
    if subgroups := found.subgroups:
        named = zip(diagnostics.subgroup_names(subgroups, study), subgroups.groups, strict=True)
        facts["subgroups"] = [
            {"label": name, **_of_estimate(each.estimate), "rows": each.rows}
            for name, each in named
        ]
        facts["subgroups_p"] = subgroups.p_value
    if checks:
        facts["e_value"] = checks.e_value and asdict(checks.e_value)
        facts["benchmarks"] = list(map(asdict, checks.sensitivity.benchmarks))
        facts["balance"] = [
            {
                "label": diagnostics.trait_name(each, study),
                "before": each.before,
                "after": each.after,
            }
            for each in checks.balance.traits
            if not math.isnan(each.before)
        ]
    return facts


def _of_split(found: Effect | None) -> Facts:
    """Where there is no effect, both parts are zero."""
    parts: Iterable[Estimate | None] = None, None
    if found and found.mediation:
        parts = found.mediation.direct, found.mediation.indirect
    elif found and not found.curve:
        parts = [Estimate(found.estimate, 0, found.interval)] * 2
    return dict(zip(("direct", "indirect"), map(_of_estimate, parts), strict=True))


def _method(estimand: Estimand) -> str:
    return {Instrument: "instrument", FrontDoor: "front-door"}.get(type(estimand), "adjustment")


def _population(found: Effect) -> str:
    return "compliers" if isinstance(found.estimand, Instrument) else found.population


def _of_route(found: Effect) -> Facts:
    facts: Facts = {
        "method": _method(found.estimand),
        "adjust": found.estimand.covariates,
        "estimate": found.estimate,
        "interval": found.interval,
    }
    if isinstance(found.estimand, FrontDoor):
        facts["mediators"] = found.estimand.mediators
    for caution in found.cautions:
        if isinstance(caution, InstrumentStrength):
            facts |= {
                "instrument": caution.instrument,
                "f": caution.f,
                "compliers": caution.compliers,
                "ruled_out": found.ruled_out,
            }
    return facts


def of_routes(routes: Routes, finding: Finding) -> Facts:
    interview = finding.interview
    return {
        "identified": finding.identified,
        "zero": bool(interview.verdict and interview.verdict.zero),
        "summary": standing(finding),
        "minimal": routes.minimal,
        "complete": routes.complete,
        "optimal": routes.optimal,
        "instruments": list(map(asdict, routes.instruments)),
        "front_door": [door.mediators for door in routes.front_doors if not door.given],
        "conditional_front_door": [asdict(door) for door in routes.front_doors if door.given],
        "biasing_paths": list(map(str, interview.biasing)),
    }


def of_check(check: GraphCheck) -> Facts:
    tests = list(map(_of_test, check.tests))
    return {
        "tests": tests,
        "untested": check.untested,
        "complete": check.complete,
        "summary": contradictions.tally(check),
    }


def _of_test(test: IndependenceTest) -> Facts:
    return {
        "pair": test.pair,
        "given": test.claim.given,
        "p": test.p,
        "strength": test.strength,
        "violated": test.violated,
        "rows": test.rows,
    }


def _of_estimate(estimate: Estimate | None) -> Facts:
    return {"estimate": estimate and estimate.value, "interval": estimate and estimate.interval}


def of_posterior(posterior: Posterior, study: Study) -> Facts:
    facts = {
        "pairs": [
            {"pair": ends, **dict(zip(RELATION_SIGNS, chances, strict=True))}
            for ends, chances in posterior.pairs()
        ],
        "graph": posterior.summary,
        "questions": [
            {"confounding": False, **_of_question(q), "value": value, "worthwhile": worthwhile}
            for q, value, worthwhile in posterior.questions
        ],
        "trust": posterior.trust
        and asdict(posterior.trust) | {"summary": belief.trust(posterior, study)},
        "assumptions": of_assumptions(posterior.assumptions),
        "strategy": posterior.strategy,
        "ess": posterior.ess,
        "disagreement": posterior.disagreement,
        "converged": posterior.converged,
        "samples": len(study.require_draws().pooled),
        "policy": study.require_draws().policy or _NO_POLICY,
        "warnings": [
            *reasons.table_notes(study),
            *evidence_notes(study.require_draws().target.evidence, study.label),
            *(belief.objection(each, study) for each in posterior.objections),
        ],
    }
    if study.query:
        facts["effect"] = _of_mixture(posterior, study)
    return facts


def _of_mixture(posterior: Posterior, study: Study) -> Facts | None:
    if not ((found := posterior.effect) and posterior.by_graph):
        return None
    fitted = [each for each in found.fits.effects if each.curve] if found.fits else []
    return {
        "contrast": effect.contrast_of(study),
        "estimate": found.mean if found.known else None,
        "interval": found.interval if found.known else None,
        "if_one_wrong": posterior.if_one_wrong,
        "no_effect": posterior.by_graph.no_effect,
        "causes": posterior.by_graph.causes,
        "identified": posterior.by_graph.identified,
        "unidentified": found.unidentified,
        "method": _method(fitted[0].estimand) if found.known and fitted else None,
        "settled": posterior.assumptions.settled,
        "summary": belief.headline(posterior, study),
    }


def of_comparison(both: Comparison, finding: Finding, study: Study) -> Facts:
    asked = {workspace: list(map(str, answers)) for workspace, answers in both.asked.items()}
    question = both.survival and both.survival.assumption
    return {
        "deterministic": of_interview(finding)
        | {
            "effect": study.query and of_finding(finding, study),
            "asked": asked[Workspace.DETERMINISTIC],
        },
        "bayesian": of_posterior(both.posterior, study) | {"asked": asked[Workspace.BAYESIAN]},
        "disagreements": [
            {"pair": ends, "deterministic": ours, "bayesian": theirs}
            for ends, (ours, theirs) in both.disagreements.items()
        ],
        "survives": both.survival and both.survival.fate is Fate.SURVIVES,
        "verdict": both.survival and both.survival.fate,
        "assumption": question and _of_question(question),
    }
