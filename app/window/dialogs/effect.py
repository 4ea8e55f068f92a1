"""The dialog that says which effect is wanted."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from app.methods.deterministic import timing
from app.study import Study
from app.study.follow_up import with_follow_up
from app.window.dialogs.general import form
from app.window.widgets import Choice, Fold, button, captioned, choice, column, label, panel, row
from core.effects import EffectOptions, Estimator, Mean, Outcome, Population, Scale, TimeToEvent
from core.effects.options import contrast_for, event_of, parse_condition, parse_value
from core.effects.outcome import time_in, usual_horizon, with_event
from core.errors import listed
from core.identification import Query
from core.interview.timing import Timing
from core.tables import Column, Kind, Table

_POPULATIONS = {
    "Everyone, as far as the data allows": None,
    "Everyone": Population.ALL,
    "The treated: those with the second value": Population.TREATED,
    "The untreated: those with the first value": Population.UNTREATED,
    "Those who could well have had either": Population.OVERLAP,
}
_ENDS = "From", "To"
_SCALES = {"Difference": Scale.DIFFERENCE, "Ratio": Scale.RATIO, "Odds ratio": Scale.ODDS}
_MODELS = {
    "Debiased (recommended)": Estimator.DEBIASED,
    "Linear": Estimator.LINEAR,
    "Plain plot, by boosting": Estimator.BOOSTING,
    "Plain plot, by a forest": Estimator.FOREST,
}


def measures(y: Column) -> list[tuple[str, float | None]]:
    """What can be taken for the outcome: its mean, or the chance of one of its values."""
    values = [] if y.kind is Kind.CONTINUOUS else y.distinct.tolist()
    chances = [(f"The chance that {y.title} is {y.wording(value)}", value) for value in values]
    return chances if y.kind is Kind.BINARY else [(f"The mean of {y.title}", None), *chances]


def measuring(options: EffectOptions, y: Column, event: float | None) -> EffectOptions:
    usual = event == event_of(y, EffectOptions()) and not time_in(options.outcome)
    return replace(options, outcome=with_event(options.outcome, None if usual else event))


def edit_effect_options(
    parent: QWidget, study: Study, adjusted: Collection[str] = ()
) -> Study | None:
    """`adjusted` is the set that the estimate on show uses."""
    table, query, options = study.require_table(), study.require_query(), study.options
    x, y = (table[name] for name in query)
    others = [(each.title, each.name) for each in table.columns if each.name not in query]

    contrast = contrast_for(table, x.name, options)
    ends = [
        QLineEdit(x.text(end), accessibleName=n) for n, end in zip(_ENDS, contrast, strict=True)
    ]
    end_names = [_Name(x, end) for end in contrast]
    event = _choice(measures(y), event_of(y, options), "Outcome")
    event_name = _Name(y, event.value)
    measure = panel(row((event, 2), (event_name, 1)))
    event_name.turn_to(event.value)
    event.currentIndexChanged.connect(lambda: event_name.turn_to(event.value))
    follow_up = _FollowUp(table, query, options.outcome)
    scale = _choice(_SCALES.items(), options.outcome.scale)
    population = _choice(_POPULATIONS.items(), options.population)
    population.setEnabled(x.kind is not Kind.CONTINUOUS)
    where = QLineEdit("; ".join(condition.text(table) for condition in options.where))
    where.setPlaceholderText("All rows. For example: age >= 40; sex = female")
    by = _choice([("None", None), *others], options.by)
    named = [(listed(map(study.label, options.through)), options.through)] * bool(
        options.through[1:]
    )
    through = _choice(
        [("None", ()), *named, *((title, (n,)) for title, n in others)], options.through
    )
    usual = [
        ("Find any: units with several rows, or groups given one cause", None),
        ("None: the rows are independent", ""),
    ]
    cluster = _choice([*usual, *others], options.design.cluster)
    weights = _choice([("None", None), *others], options.design.weights)
    unit = _choice([("No", None), *others], options.design.unit)
    period = _choice([("None", None), *others], options.design.period)
    estimator = _choice(_MODELS.items(), options.estimator)
    sources = [("Chosen by Whichway", False), ("My own, ticked below", True)]
    whose = _choice(sources, options.adjust is not None)
    ticks = _Ticks(study, adjusted if options.adjust is None else options.adjust)
    ticks.itemChanged.connect(lambda: whose.select(True))
    narrowing = QLineEdit(placeholderText="Filter", accessibleName="Filter the variables")
    narrowing.textChanged.connect(ticks.narrow)
    aids = row(
        (narrowing, 1),
        button("All that came before", ticks.tick_earlier, "link"),
        button("None", lambda: ticks.tick(()), "link"),
        spacing=10,
    )

    def read() -> Study:
        low, high = (parse_value(x, end.text().strip()) for end in ends)
        untouched = [end.text().strip() for end in ends] == list(map(x.text, contrast))
        tests = filter(str.strip, where.text().split(";"))
        measured = measuring(replace(options, outcome=Mean()), y, event.value)
        edited = study.with_options(
            replace(
                options,
                contrast=options.contrast if untouched else (low, high),
                outcome=replace(measured.outcome, scale=scale.value),
                population=population.value if population.isEnabled() else None,
                where=tuple(parse_condition(table, test) for test in tests),
                by=by.value,
                through=tuple(through.value),
                design=replace(
                    options.design,
                    weights=weights.value,
                    cluster=cluster.value,
                    unit=unit.value,
                    period=unit.value and period.value,
                ),
                estimator=estimator.value,
                adjust=ticks.names if whose.value else None,
            )
        )
        if time := follow_up.time.value:
            edited = with_follow_up(edited, time, follow_up.horizon)
        for name, value in zip((*end_names, event_name), (low, high, event.value), strict=True):
            edited = name.given(edited, value)
        return edited

    fields = {
        "From the value": panel(row(ends[0], end_names[0])),
        "To the value": panel(row(ends[1], end_names[1])),
        "Measure": measure,
        "Time of the event": follow_up,
        "Scale": scale,
        "Averaged over": population,
        "Only rows where": where,
        "Subgroups": by,
        "The part through": through,
        "Adjustment set": whose,
        "Variables": panel(column(aids, ticks, spacing=2)),
    }
    intro = f"The effect on {y.title} of changing {x.title} from one value to another."
    rare = {
        "Clusters": cluster,
        "Compare within each": unit,
        "Net of each": period,
        "Sampling weights": weights,
        "Model": estimator,
    }
    in_use = any(field.currentIndex() for field in rare.values())
    advanced = Fold("Advanced", panel(captioned(rare)), unfolded=in_use)
    return form(parent, "The effect", fields, read, intro, advanced)


def _choice(options: Iterable[tuple[str, object]], value: object, name: str = "") -> Choice:
    result = choice(name, options)
    result.select(value)
    return result


class _FollowUp(QWidget):
    """The column that says when follow-up ended, and the horizon."""

    def __init__(self, table: Table, query: Query, outcome: Outcome) -> None:
        super().__init__()
        self._table = table
        numbers = (c for c in table.columns if c.name not in query and c.kind is Kind.CONTINUOUS)
        times = [("None: all were followed alike", None), *((c.title, c.name) for c in numbers)]
        self.time = _choice(times, time_in(outcome), "Time of the event")
        self._horizon = QLineEdit(placeholderText="Horizon", accessibleName="Horizon")
        self._offer(outcome.horizon if isinstance(outcome, TimeToEvent) else None)
        self.time.currentIndexChanged.connect(lambda: self._offer(None))
        self.setLayout(row((self.time, 2), label("by"), (self._horizon, 1)))

    def _offer(self, horizon: float | None) -> None:
        time = self.time.value and self._table[self.time.value]
        self._horizon.setEnabled(bool(time))
        self._horizon.setText(time.text(horizon or usual_horizon(time)) if time else "")

    @property
    def horizon(self) -> float:
        return parse_value(self._table[self.time.value], self._horizon.text().strip())


class _Name(QLineEdit):
    """What the user calls one value of a column."""

    def __init__(self, column: Column, value: float | None) -> None:
        super().__init__(placeholderText="Call it…", accessibleName=f"Label for {column.title}")
        self._column = column
        self.turn_to(value)

    def turn_to(self, value: float | None) -> None:
        if self.parent():  # Or it would show as a window of its own.
            self.setVisible(value is not None)
        self.setText("" if value is None else dict(self._column.value_labels).get(value, ""))
        self._shown = self.text()

    def given(self, study: Study, value: float | None) -> Study:
        if value is None or self.text() == self._shown:
            return study
        return study.labelling(self._column.name, value, self.text().strip())


class _Ticks(QListWidget):
    """The analyst's own adjustment set."""

    def __init__(self, study: Study, ticked: Collection[str]) -> None:
        super().__init__(uniformItemSizes=True, accessibleName="The adjustment set")
        self._study = study
        self.ensurePolished()  # Or the rows would take the style's padding only at the first click.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._names = [name for name in study.variables if name not in study.require_query()]
        self.addItems(list(map(study.label, self._names)))
        self.tick(ticked)

    def tick(self, names: Collection[str]) -> None:
        for position, name in enumerate(self._names):
            state = Qt.CheckState.Checked if name in names else Qt.CheckState.Unchecked
            self.item(position).setCheckState(state)

    def tick_earlier(self) -> None:
        study = self._study
        said = timing(study, study.require_query().x)
        earlier = {name for name, when in said.items() if when is Timing.EARLIER}
        self.tick(earlier - {study.options.instrument})

    def narrow(self, text: str) -> None:
        for position, name in enumerate(self._names):
            about = f"{name}\n{self._study.label(name)}\n{self._study.describe(name)}"
            self.setRowHidden(position, text.casefold() not in about.casefold())

    @property
    def names(self) -> tuple[str, ...]:
        checked = Qt.CheckState.Checked
        return tuple(n for k, n in enumerate(self._names) if self.item(k).checkState() == checked)
