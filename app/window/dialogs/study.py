"""The parts of a study that are edited in a dialog."""

from dataclasses import replace

from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from agfn.score.evidence import MOST_VARIABLES
from app.study import Settings, Study
from app.study.drawing import renamed, with_listed, with_variable
from app.window.dialogs.general import form
from app.window.lines import Lines
from app.window.widgets import button, choice, column, panel, row
from core.discovery import Algorithm
from core.errors import InputError
from core.graph import Pair
from core.knowledge.answers import LEAST_CONFIDENCE
from core.knowledge.constraints import Knowledge


def name_variable(parent: QWidget, study: Study, old: str = "") -> Study | None:
    """The study with a new variable, or with `old` renamed."""
    name = QLineEdit(old)
    name.selectAll()

    def read() -> Study:
        return renamed(study, old, name.text()) if old else with_variable(study, name.text())

    return form(parent, "Rename a variable" if old else "Add a variable", {"Name": name}, read)


def list_variables(parent: QWidget, study: Study) -> Study | None:
    names = QPlainTextEdit(placeholderText="Rainfall\nSoil moisture\nYield", tabChangesFocus=True)
    intro = "Type or paste the things that matter, one to a line. You can add more later."
    fields = {"Variables": names}
    return form(
        parent, "List the variables", fields, lambda: with_listed(study, names.toPlainText()), intro
    )


def choose_pair(parent: QWidget, study: Study) -> Pair | None:
    first, second = (choice("", [(study.label(n), n) for n in study.variables]) for _ in "ab")
    second.setCurrentIndex(1)

    def read() -> Pair:
        if len(study.variables) < 2 or first.value == second.value:
            raise InputError("Choose two different variables.")
        return first.value, second.value

    return form(parent, "Ask about a pair", {"One variable": first, "The other": second}, read)


def edit_settings(parent: QWidget, settings: Settings, device: str) -> tuple[Settings, str] | None:
    method = choice("", [("Automatic" if m is Algorithm.AUTO else m.upper(), m) for m in Algorithm])
    method.select(settings.method)
    trust = choice("", [("Is a guess, to be checked", False), ("Is taken as right", True)])
    trust.select(settings.trust_graph)
    seed = QSpinBox(maximum=2**31 - 1, value=min(settings.seed, 2**31 - 1))
    temperature = QDoubleSpinBox(
        maximum=1000,
        value=settings.temperature or 0,
        specialValueText="Set by how well the model fits",
    )
    sureness = QSpinBox(
        minimum=round(100 * LEAST_CONFIDENCE),
        maximum=100,
        value=round(100 * settings.graph_confidence),
        suffix="%",
    )
    around = QSpinBox(
        maximum=MOST_VARIABLES,
        value=min(settings.around, MOST_VARIABLES),
        specialValueText=f"All, if there are at most {MOST_VARIABLES}",
    )
    devices = choice(
        "", [("The best there is", "auto"), ("CPU", "cpu"), ("CUDA", "cuda"), ("Apple GPU", "mps")]
    )
    devices.select(device)

    def read() -> tuple[Settings, str]:
        changed = replace(
            settings,
            method=method.value,
            trust_graph=trust.value,
            seed=seed.value(),
            temperature=temperature.value() or None,
            graph_confidence=sureness.value() / 100,
            around=around.value(),
        )
        return changed, devices.value

    fields = {
        "How the graph is learned": method,
        "A learned graph": trust,
        "Seed": seed,
        "Bayesian temperature": temperature,
        "Bayesian confidence in your own graph": sureness,
        "Bayesian variables near the effect": around,
        "Device": devices,
    }
    return form(parent, "Settings", fields, read)


def edit_knowledge(parent: QWidget, study: Study) -> Knowledge | None:
    rules = [
        (kind, *arrow)
        for kind in ("required", "forbidden")
        for arrow in getattr(study.knowledge, kind)
    ]
    first, second = (
        choice(name, [(study.label(n), n) for n in study.variables])
        for name in ("First variable", "Second variable")
    )
    second.setCurrentIndex(1)
    kind = choice(
        "Rule",
        [
            ("must cause", "required"),
            ("cannot cause", "forbidden"),
            ("has no direct link with", "both"),
        ],
    )
    for field in first, kind, second:
        field.setMinimumContentsLength(18)
    lines = Lines("Rules")

    def show() -> None:
        verbs = {"required": "must cause", "forbidden": "cannot cause"}
        lines.offer(
            [(f"{study.label(a)} {verbs[k]} {study.label(b)}", (k, a, b)) for k, a, b in rules]
        )

    def drafted() -> tuple[object, ...]:
        return first.value, kind.value, second.value

    untouched, at_first = drafted(), list(rules)

    def add() -> None:
        a, b = first.value, second.value
        new = (
            [("forbidden", a, b), ("forbidden", b, a)]
            if kind.value == "both"
            else [(kind.value, a, b)]
        )
        rules.extend(rule for rule in new if a != b and rule not in rules)
        show()

    def remove() -> None:
        rules[:] = [rule for rule in rules if rule != lines.value]
        show()

    def read() -> Knowledge:
        if rules == at_first and drafted() != untouched:  # OK was pressed in place of Add.
            add()
        required, forbidden = (
            tuple((a, b) for k, a, b in rules if k == each) for each in ("required", "forbidden")
        )
        return study.knowing(Knowledge(study.knowledge.tiers, required, forbidden)).knowledge

    show()
    editor = panel(
        column(
            row((first, 1), kind, (second, 1), button("Add", add)),
            lines,
            row(None, button("Remove", remove)),
        )
    )
    intro = (
        "These hold for certain in both workspaces. “Cannot cause” still allows the opposite "
        "arrow. What came first is set on the timeline."
    )
    return form(parent, "Required and forbidden arrows", {"Rules": editor}, read, intro)
