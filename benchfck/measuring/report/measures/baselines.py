"""What a solver that skips the work scores, on a whole family and on each rung."""

from collections.abc import Mapping

from benchfck.measuring.report.report_records import UNITS, Where
from benchfck.tasks.suite.frozen_suite import FrozenSuite

# Each baseline's accuracy, by its name.
Scores = Mapping[str, float]


class Baselines:
    def __init__(self, suite: FrozenSuite) -> None:
        self._rungs = suite.validation.get("rung_baselines", ())
        # A rung has a kind only where the suite keeps kinds apart.
        self._of_rung: dict[tuple[object, ...], Scores] = {
            (row["family"], row.get("kind"), row["unit"], row["rung"]): row["baselines"]
            for row in self._rungs
        }
        blind = suite.validation.get("baselines", {})
        self._of_family: dict[str | int, Scores] = {name: self._pooled(name) | blind[name] for name in blind}

    def _pooled(self, family: str | int, kind: object = None) -> dict[str, float]:
        """A shortcut's score on a whole family, or on one kind of it, from its rungs along one unit."""
        own = [row for row in self._rungs if row["family"] == family and kind in (None, row.get("kind"))]
        own = [row for row in own if row["unit"] == own[0]["unit"]]
        total, names = sum(row["questions"] for row in own), {n for row in own for n in row["baselines"]}
        return {n: sum(r["baselines"].get(n, 0) * r["questions"] for r in own) / total for n in sorted(names)}

    def at(self, where: Where) -> Scores:
        unit = next((unit for unit in UNITS if unit in where), None)
        family, kind = where["family"], where.get("kind")
        if unit:
            return self._of_rung.get((family, kind, unit, where[unit]), {})
        of_all_rungs = self._pooled(family, kind) if kind else self._of_family.get(family, {})
        return self._of_rung.get((family, kind, "tier", where.get("tier", "")), of_all_rungs)
