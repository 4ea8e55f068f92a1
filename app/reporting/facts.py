"""Results as the plain values that the command line prints in JSON."""

from typing import Any

from app.methods.bayesian import RELATION_SIGNS, Posterior
from app.methods.comparison import Comparison, Fate
from app.reporting.phrases import belief, disputes, effect, reasons
from app.reporting.phrases.estimands import adjusted_for
from app.reporting.phrases.interview import standing
from app.study import Study, Workspace
from core.identification.estimand import BackDoor
from core.interview.checks import Check
from core.interview.finding import Finding
from core.interview.interview import Interview
from core.knowledge.orientation import Source

Facts = dict[str, Any]


def of_interview(interview: Interview) -> Facts:
    verdict, ranking, adjust = interview.verdict, interview.ranking, None
    if verdict and interview.query and interview.identified:
        first = (verdict.estimands or interview.estimands)[0]
        names = first.adjust if isinstance(first, BackDoor) else verdict.parents
        adjust = [name for name in names if name not in interview.query]
    guesses = (edge for edge, why in interview.state.reasons.items() if why.source is Source.GUESS)
    return {
        "identified": interview.identified,
        "settled": interview.settled,
        "zero": bool(verdict and verdict.zero),
        "graph": interview.state.graph,
        "adjust": adjust,
        "worst_case": ranking.worst_case,
        "exact": ranking.exact,
        "summary": standing(interview),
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


def of_finding(finding: Finding, study: Study) -> Facts:
    interview, found, fits = finding.interview, finding.effect, finding.fits
    x, summary = study.require_table()[study.require_query().x], effect.headline(finding, study)
    return {
        "identified": interview.identified,
        "settled": interview.settled,
        "questions": [{"kind": q.kind, "pair": q.pair} for q in interview.questions],
        "method": found and "adjustment",
        "contrast": [x.text(end) if x.levels else end for end in effect.contrast_of(study)],
        "population": found.population if found else study.options.population or "all",
        "estimate": found and found.estimate,
        "interval": found and found.interval,
        "bounds": finding.bounds,
        "range": finding.range,
        "adjust": found and adjusted_for(found.estimand),
        "rows": found and found.rows.used,
        "robustness": found and found.robustness,
        "unadjusted": fits and fits.unadjusted and fits.unadjusted.estimate,
        "summary": summary,
        "disputes": disputes.account(finding, study),
        "views": {
            expert: {"estimate": seen.effect and seen.effect.estimate, "range": seen.range}
            for expert, seen in finding.views.items()
        },
        "warnings": [
            *(effect.cautions(finding, study) if finding.effects else [summary]),
            *reasons.table_notes(study),
            *reasons.graph_notes(study),
        ],
    }


def of_posterior(posterior: Posterior, study: Study) -> Facts:
    facts = {
        "pairs": [
            {"pair": ends, **dict(zip(RELATION_SIGNS, chances, strict=True))}
            for ends, chances in posterior.pairs()
        ],
        "graph": posterior.summary,
        "questions": [question._asdict() for question in posterior.questions],
        "strategy": posterior.strategy,
        "ess": posterior.ess,
        "disagreement": posterior.disagreement,
        "converged": posterior.converged,
        "samples": len(study.require_draws().pooled),
        "warnings": [
            *reasons.table_notes(study),
            *posterior.notes,
            *(belief.overruled(answer, study) for answer in posterior.doubted),
        ],
    }
    if study.query:
        facts["effect"] = posterior.effect and {
            "contrast": effect.contrast_of(study),
            "estimate": posterior.effect.mean,
            "interval": posterior.effect.interval,
            "causes": posterior.effect.causes,
            "identified": posterior.effect.identified,
            "summary": belief.headline(posterior, study),
        }
    return facts


def of_comparison(
    both: Comparison, interview: Interview, finding: Finding | None, study: Study
) -> Facts:
    asked = {workspace: list(map(str, answers)) for workspace, answers in both.asked.items()}
    return {
        "deterministic": of_interview(interview)
        | {
            "effect": finding and of_finding(finding, study),
            "asked": asked[Workspace.DETERMINISTIC],
        },
        "bayesian": of_posterior(both.posterior, study) | {"asked": asked[Workspace.BAYESIAN]},
        "disagreements": [
            {"pair": ends, "deterministic": ours, "bayesian": theirs}
            for ends, (ours, theirs) in both.disagreements.items()
        ],
        "survives": both.survival and both.survival.fate is Fate.SURVIVES,
    }
