"""The dialog that says which effect is wanted."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from app.study import Study
from app.window.dialogs.general import form
from app.window.widgets import Choice, choice, panel, row
from core.effects import EffectOptions, Estimator, Population, Scale
from core.effects.options import contrast_for, event_of, parse_condition, parse_value
from core.tables import Column, Kind

_POPULATIONS = {
    "Everyone, or else those that the data covers": None,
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


def edit_effect_options(parent: QWidget, study: Study) -> Study | None:
    table, query, options = study.require_table(), study.require_query(), study.options
    x, y = (table[name] for name in query)
    others = [(column.title, column.name) for column in table.columns if column.name not in query]

    contrast = contrast_for(table, x.name, options)
    ends = [
        QLineEdit(x.text(end), accessibleName=n) for n, end in zip(_ENDS, contrast, strict=True)
    ]
    end_names = [_Name(x, end) for end in contrast]
    outcomes = [("Its mean", None)] if y.kind is not Kind.BINARY else []
    if y.kind is not Kind.CONTINUOUS:
        outcomes += [(f"The chance of {y.text(value)}", value) for value in y.distinct.tolist()]
    event = _choice(outcomes, event_of(y, options), "Outcome")
    event_name = _Name(y, event.value)
    event.currentIndexChanged.connect(lambda: event_name.turn_to(event.value))
    scale = _choice(_SCALES.items(), options.scale)
    population = _choice(_POPULATIONS.items(), options.population)
    population.setEnabled(x.kind is not Kind.CONTINUOUS)
    where = QLineEdit("; ".join(condition.text(table) for condition in options.where))
    where.setPlaceholderText("All rows. For example: age >= 40; sex = female")
    by = _choice([("None", None), *others], options.by)
    usual = [("Look for them", None), ("None: the rows are independent", "")]
    cluster = _choice([*usual, *others], options.cluster)
    weights = _choice([("None", None), *others], options.weights)
    estimator = _choice(_MODELS.items(), options.estimator)
    sources = [("Chosen from the graph", False), ("My own, ticked below", True)]
    whose, ticks = _choice(sources, options.adjust is not None), _Ticks(study)
    ticks.itemChanged.connect(lambda: whose.select(True))

    def read() -> Study:
        low, high = (parse_value(x, end.text().strip()) for end in ends)
        tests = filter(str.strip, where.text().split(";"))
        edited = study.with_options(
            replace(
                options,
                contrast=(low, high),
                event=None if event.value == event_of(y, EffectOptions()) else event.value,
                scale=scale.value,
                population=population.value if population.isEnabled() else None,
                where=tuple(parse_condition(table, test) for test in tests),
                by=by.value,
                cluster=cluster.value,
                weights=weights.value,
                estimator=estimator.value,
                adjust=ticks.names if whose.value else None,
            )
        )
        for name, value in zip((*end_names, event_name), (low, high, event.value), strict=True):
            edited = name.given(edited, value)
        return edited

    fields = {
        "From the value": panel(row(ends[0], end_names[0])),
        "To the value": panel(row(ends[1], end_names[1])),
        "Measure": panel(row((event, 1), (event_name, 1))),
        "Scale": scale,
        "Averaged over": population,
        "Only rows where": where,
        "Subgroups": by,
        "Clusters": cluster,
        "Sampling weights": weights,
        "Model": estimator,
        "Adjustment set": whose,
        "Variables": ticks,
    }
    intro = f"The effect on {y.title} of changing {x.title} from one value to another."
    return form(parent, "The effect", fields, read, intro)


def _choice(options: Iterable[tuple[str, object]], value: object, name: str = "") -> Choice:
    result = choice(name, options)
    result.select(value)
    return result


class _Name(QLineEdit):
    """What the user calls one value of a column."""

    def __init__(self, column: Column, value: float | None) -> None:
        super().__init__(placeholderText="Call it…", accessibleName=f"Label for {column.title}")
        self._column = column
        self.turn_to(value)

    def turn_to(self, value: float | None) -> None:
        self.setEnabled(value is not None)
        self.setText("" if value is None else dict(self._column.value_labels).get(value, ""))
        self._shown = self.text()

    def given(self, study: Study, value: float | None) -> Study:
        if value is None or self.text() == self._shown:
            return study
        return study.labelling(self._column.name, value, self.text().strip())


class _Ticks(QListWidget):
    """The analyst's own adjustment set."""

    def __init__(self, study: Study) -> None:
        super().__init__(maximumHeight=140, uniformItemSizes=True)
        self.ensurePolished()  # Or the rows would take the style's padding only at the first click.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._names = [name for name in study.variables if name not in study.require_query()]
        self.addItems(list(map(study.label, self._names)))
        for position, name in enumerate(self._names):
            ticked = name in (study.options.adjust or ())
            state = Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
            self.item(position).setCheckState(state)

    @property
    def names(self) -> tuple[str, ...]:
        checked = Qt.CheckState.Checked
        return tuple(n for k, n in enumerate(self._names) if self.item(k).checkState() == checked)
