"""One run of the benchmark: its options, and the ratios by which it is judged."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from .measure import Usage, median

#: The ratios of the run that the manual shows.
BASELINE = Path(__file__).with_name("baseline.json")
#: A ratio below this share of its baseline is a regression. A smaller fall can be noise.
TOLERANCE = 0.7
#: One line of a table, as text by heading.
Row = dict[str, str]
Case = TypeVar("Case")


@dataclass
class Run:
    #: How often Ferrule and the official SDKs are measured. The median counts.
    runs: int
    official_runs: int
    #: Words, one of which a case's title must hold. Without any, every case runs.
    only: list[str]
    #: By name. Higher is better.
    ratios: dict[str, float] = field(default_factory=dict)

    def select(self, cases: Iterable[Case]) -> list[Case]:
        words = [word.lower() for word in self.only] or [""]
        return [case for case in cases if any(word in case.title.lower() for word in words)]

    def take_turns(self, measurements: dict[str, Callable[[], Usage]]) -> dict[str, Usage]:
        """The median of each measurement. They are interleaved, so that a slow spell reaches all alike."""
        counts = {name: self.official_runs if name == "official" else self.runs for name in measurements}
        places = [((index + 0.5) / count, name) for name, count in counts.items() for index in range(count)]
        usages = [(name, measurements[name]()) for _, name in sorted(places)]
        return {name: median([usage for other, usage in usages if other == name]) for name in measurements}

    def ratio(self, name: str, value: float) -> str:
        """Records a ratio between two figures of this run, and returns it as text."""
        self.ratios[name] = round(value, 4)
        return f"{value:.1f}×"

    def regressions(self) -> list[str]:
        baseline = json.loads(BASELINE.read_text(encoding="utf-8"))
        return [
            f"{name}: {value:.2f}×, down from {baseline[name]:.2f}×"
            for name, value in self.ratios.items()
            if value < baseline.get(name, 0) * TOLERANCE
        ]

    def without_baseline(self) -> list[str]:
        return sorted(self.ratios.keys() - json.loads(BASELINE.read_text(encoding="utf-8")).keys())

    def save_baseline(self) -> None:
        BASELINE.write_text(json.dumps(self.ratios, indent=2, sort_keys=True) + "\n", encoding="utf-8")
