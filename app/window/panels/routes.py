"""The ways to the effect that the graph allows, to pick from and to compare."""

from PySide6.QtWidgets import QWidget

from app.reporting import graph_plots
from app.reporting.phrases.assumptions import standing
from app.reporting.phrases.estimands import route_lines, verdict_on_route
from app.session.results import Results
from app.study.routes import Route, taking
from app.window.lines import Lines
from app.window.plot_view import PlotView
from app.window.widgets import button, column, label, row, say
from core.effects.effect import Effect

_HINT = "Click a route to use it. To try your own set, right-click variables in the graph."


class RoutesPanel(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.summary = label()
        self.plot = PlotView(results.pool.drawing, "The routes side by side", 120)
        self.plot.setMaximumHeight(190)
        self.lines = Lines("Routes to the effect", self._take)
        self.automatic = button("Leave the choice to Whichway", lambda: self._take(None), "link")
        self._compared: tuple[Effect, ...] = ()
        self.setLayout(
            column(self.summary, self.plot, (self.lines, 1), row(self.automatic, None), margin=6)
        )

    def refresh(self) -> None:
        results, study = self._results, self._results.study
        routes, finding = results.routes.current, results.finding
        entries = route_lines(routes, study.label) if routes else []
        self.lines.offer([(f"{detail}\n{title}", route) for title, detail, route in entries])
        chosen = study.options.chooses_route
        self.automatic.setVisible(chosen)
        if self.lines.value and self.lines.value.uses != study.options.route_variables:
            self.lines.setCurrentRow(-1)
        if study.query is None or finding is None:
            say(self.summary, "Choose a cause and an outcome at the top to see the routes.")
        elif chosen:
            say(self.summary, verdict_on_route(study.options, finding.interview, study.label))
        else:
            say(self.summary, _HINT if entries else standing(finding, study.label))

        # The plot is drawn again whenever its subject is another object.
        if (effects := finding.routes if finding else ()) != self._compared:
            self._compared = effects
        shown = self._compared if len(self._compared) > 1 else None
        self.plot.show_plot(graph_plots.routes, shown, study.deriving(draws=None))

    def _take(self, route: Route | None) -> None:
        self._results.session.edit("Choose a route", taking(self._results.study, route))
