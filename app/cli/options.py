"""The options that commands share, and how they shape the study that a command works on."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from app.cli.output import progress_bar, remark, say
from app.cli.protection import is_among, must_keep_answers, protect_inputs, protect_table
from app.methods import deterministic
from app.methods.disputes import resolved_disputes
from app.questionnaire.importing import imported, signature, unsigned
from app.questionnaire.reading import read_returned
from app.reporting.exports import resolved
from app.study import Study, Workspace, file
from app.study.drawing import with_role, with_variable
from app.study.opening import as_class, is_study, with_graph
from app.study.sharing import save_merged
from core.errors import InputError, counted
from core.formats import Coding, Document, read_graph
from core.formats.knowledge_file import read_knowledge
from core.formats.timeline_file import read_timeline
from core.graph import Role
from core.identification import Query
from core.knowledge.answers import (
    DEFAULT_CONFIDENCE,
    LEAST_CONFIDENCE,
    ORDERS,
    Answer,
    Claim,
    parse_answers,
)
from core.knowledge.timeline import placement

TablePath = Annotated[Path, Argument(metavar="TABLE", help="A table or a study.")]
GraphPath = Annotated[Path, Argument(metavar="GRAPH", help="A graph file or a study.")]
_OUTPUTS = ("path", "plot", "probabilities", "samples", "errors", "edges", "save")
"""The parameters that name a file to write. Any other path is one that a command reads."""

GraphOutput = Annotated[
    Path | None, Option("-o", "--output", metavar="GRAPH", help="Write the graph.")
]
Near = Annotated[
    bool | None,
    Option(
        "--match-near/--keep-near", help="Whether a name that is almost a column is that column."
    ),
]
Seconds = Annotated[
    float | None, Option(min=0.1, help="The most time to train for. [default: 120]")
]


@dataclass(frozen=True)
class GraphOptions:
    as_cpdag: Annotated[
        bool, Option("--as-cpdag", help="Reduce a DAG to its equivalence class.")
    ] = False
    matrix: Annotated[Coding | None, Option(help="How an adjacency matrix is coded.")] = None
    rename: Annotated[
        list[str] | None, Option(metavar="NODE=COLUMN", help="Match a node to a column.")
    ] = None

    near: Near = None

    def read(self, path: Path, study: Study | None = None) -> Document:
        if is_study(path):
            document, _ = resolved(
                deterministic.with_graph(file.load(path)), Workspace.DETERMINISTIC
            )
        else:
            document = read_graph(path, self.matrix, study.names if study else ())
        return document.renamed(dict(entry.partition("=")[::2] for entry in self.rename or ()))

    def open(self, path: Path, study: Study | None = None) -> Study:
        """A study of the graph alone, or else `study` starting from it."""
        if study is None and is_study(path):
            study = file.load(path)
            if self.as_cpdag and study.given:
                return replace(study, given=as_class(study.given))
            return study
        return with_graph(
            study or Study(path.stem), self.read(path, study), self.near, as_cpdag=self.as_cpdag
        )


@dataclass(frozen=True)
class StudyOptions:
    x: Annotated[str | None, Option("-x", help="The cause.")] = None
    y: Annotated[str | None, Option("-y", help="The outcome.")] = None
    answer: Annotated[
        list[str] | None,
        Option(help='"A before B", "A -> B", "A <-> B", "A none B" or "A ? B". Repeats.'),
    ] = None
    answers: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A returned questionnaire. Repeats.")
    ] = None
    timeline: Annotated[
        Path | None,
        Option(metavar="FILE", help='Each "variable" and its "stage": a number, input or output.'),
    ] = None
    randomised: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="It was set by chance. Repeats.")
    ] = None
    unmeasured: Annotated[
        list[str] | None, Option(metavar="NODE", help="The table lacks it. Repeats.")
    ] = None
    selected: Annotated[
        list[str] | None, Option(metavar="NODE", help="The rows were chosen by it. Repeats.")
    ] = None
    trust_graph: Annotated[
        bool | None,
        Option("--trust-graph/--doubt-graph", help="Whether a learned graph is taken as right."),
    ] = None
    confidence: Annotated[
        float, Option(min=LEAST_CONFIDENCE, max=1, help="The chance that an answer is right.")
    ] = DEFAULT_CONFIDENCE
    expert: Annotated[str, Option(help="Who gave the answers.")] = ""
    agree_with: Annotated[
        str | None, Option(metavar="EXPERT", help="Resolve their disputes as they see them.")
    ] = None
    knowledge: Annotated[Path | None, Option(help="Tiers and arrows, in Tetrad's format.")] = None
    seed: Annotated[int | None, Option(min=0, help="Fix what is random.")] = None
    inputs: tuple[Path, ...] = ()
    """As in `Output`."""

    def apply(self, study: Study, workspace: Workspace = Workspace.DETERMINISTIC) -> Study:
        if self.seed is not None:
            study = study.configured(seed=self.seed)
        if self.trust_graph is not None:
            study = study.configured(trust_graph=self.trust_graph)
        if self.knowledge:
            study = study.knowing(read_knowledge(self.knowledge, study.names))
        if self.x or self.y:
            x, y = study.query or (None, None)
            if not ((x := self.x or x) and (y := self.y or y)):
                raise InputError("Give both the cause and the outcome: -x and -y.")
            # A saved study keeps its analyses. The pair marked in a graph file is only a default.
            keep = any(map(is_study, self.inputs)) or study.options.chooses_route
            study = study.asking(Query(x, y)) if keep else study.asking_instead(Query(x, y))
        study = self._marked(study)
        for path in self.answers or ():
            study = self._with_returned(study, path)
        said = [Answer(name, Claim.RANDOMISED) for name in self.randomised or ()]
        if self.timeline:
            stages = read_timeline(self.timeline, study.names).items()
            said += [placement(name, stage) for name, stage in stages if name in study.variables]
        for text in self.answer or ():
            outcome = study.query.y if study.query else None
            said += parse_answers(text, study.variables, outcome, study.answerable)
        study = study.answered(
            *(
                replace(x, confidence=self.confidence, expert=self.expert, workspace=workspace)
                for x in said
            )
        )
        if self.agree_with is None:
            return study
        if not any(self.agree_with in dispute.experts for dispute in study.disputes):
            raise InputError(f'Nobody disputes an answer by "{self.agree_with}".')
        return resolved_disputes(study, study.disputes, self.agree_with)

    def _with_returned(self, study: Study, path: Path) -> Study:
        """Import all of a workbook or none, since there is no preview of what would be skipped."""
        returned = read_returned(path)
        if returned.problems:
            raise InputError(
                "\n".join([f"Nothing was taken from {path.name}.", *returned.problems])
            )
        if not (expert := signature(study, returned, self.expert)):
            raise InputError(f"{unsigned(returned)} Use --expert, or type the name in the file.")
        taken = imported(study, returned, expert)
        remark([taken.summary, *taken.remarks])
        return taken.study

    def _marked(self, study: Study) -> Study:
        """A name that is new to the study becomes a node, provided that an answer links it."""
        roles = dict.fromkeys(self.unmeasured or (), Role.UNMEASURED)
        roles |= dict.fromkeys(self.selected or (), Role.SELECTED)
        if not roles:
            return study
        with progress_bar() as progress:
            study = deterministic.with_graph(study, progress)
        names = (*study.variables, *roles)
        said = (
            each
            for text in self.answer or ()
            for each in parse_answers(text, names, None, study.answerable)
        )
        linked = {end for each in said if each.claim not in ORDERS for end in each.pair}
        for name, role in roles.items():
            if name in linked and name not in study.variables:
                study = with_variable(study, name)
            study = with_role(study, name, role)
        return study


@dataclass(frozen=True)
class Output:
    json: Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")] = False
    save: Annotated[Path | None, Option(metavar="STUDY", help="Save the study.")] = None
    force: Annotated[
        bool, Option("--force", help="Overwrite even an input, a table or other answers.")
    ] = False
    inputs: tuple[Path, ...] = ()
    """The files that the command reads. It is no option, and `with_groups` fills it in."""

    def __post_init__(self) -> None:
        if self.save and not is_study(self.save):
            raise InputError(
                f"A study's name must end in {file.SUFFIX}, and {self.save.name} doesn't."
            )

    def finish(self, study: Study | None, facts: dict[str, Any], lines: list[str]) -> None:
        if self.save and study:
            self.write(study, self.save)
        say(facts if self.json else lines)

    def write(self, study: Study, path: Path) -> None:
        # A window may have saved answers in the command's own study since it began.
        if is_among(path, self.inputs) or (not self.force and must_keep_answers(study, path)):
            if kept := save_merged(study, path):
                more = counted(len(kept), "other change")
                print(f"{path.name} keeps its {more} to the answers too.", file=sys.stderr)
        else:
            file.save(study, path)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter that is a dataclass into options, which typer can't do."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def spread(**values: Any) -> None:
        values["inputs"] = _inputs(values)
        _check_outputs(values)
        built = {
            name: group(**{f: values[f] for f in fields[name]}) for name, group in groups.items()
        }
        command(**{name: values[name] for name in own if name not in groups}, **built)

    flat = [p for name, p in own.items() if name not in groups]
    flat += [p for group in fields.values() for p in group.values() if p.name != "inputs"]
    spread.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    spread.__annotations__ = {p.name: p.annotation for p in flat}
    return spread


def _inputs(values: dict[str, Any]) -> tuple[Path, ...]:
    given = (value for name, value in values.items() if name not in _OUTPUTS)
    lists = (value if isinstance(value, list) else [value] for value in given)
    return tuple(each for items in lists for each in items if isinstance(each, Path))


def _check_outputs(values: dict[str, Any]) -> None:
    """Check the output paths before any long work, and refuse to overwrite an input."""
    for name in filter(values.get, _OUTPUTS):
        output = values[name]
        if not output.resolve().parent.is_dir():
            raise InputError(f"Can't write {output}: there is no such folder.")
        if name == "save" or values["force"]:
            continue
        protect_inputs(output, values["inputs"])
        # The commands that start from no table or graph are those that write tables.
        if name == "path" and values.keys() & {"table", "graph"}:
            protect_table(output)
