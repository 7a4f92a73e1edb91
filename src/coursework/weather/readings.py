"""A year of daily maximum temperatures, with gaps where readings are missing."""

from dataclasses import dataclass
from datetime import date, timedelta

from coursework.errors import CourseworkError

COLDEST, HOTTEST = -90, 60  # °C, just beyond the world's records
FEWEST_PAIRS = 60


@dataclass(frozen=True)
class Readings:
    """One place's daily maxima in °C. A day without a reading is absent from `maxima`."""

    origin: str
    """The file or station that they came from, for use in error messages."""
    place: str
    credit: str
    maxima: dict[date, float]

    def __post_init__(self) -> None:
        for day, maximum in self.maxima.items():
            if not COLDEST <= maximum <= HOTTEST:
                raise CourseworkError(
                    f"{self.origin} has {maximum:g} for {day}, which is not an air temperature in "
                    "°C: use readings in °C, with missing ones left empty."
                )
        if (pairs := len(self.paired_days)) < FEWEST_PAIRS:
            raise CourseworkError(
                f"{self.origin} has readings for {pairs} pairs of consecutive days, and the "
                f"assignment needs {FEWEST_PAIRS}: use a fuller year."
            )

    @property
    def runs(self) -> dict[date, list[float]]:
        """The stretches of two or more consecutive days, by their first day."""
        runs: dict[date, list[float]] = {}
        run: list[float] = []
        for day, maximum in sorted(self.maxima.items()):
            if day - timedelta(days=1) not in self.maxima:
                run = runs[day] = []
            run.append(maximum)
        return {start: run for start, run in runs.items() if len(run) > 1}

    @property
    def paired_days(self) -> list[date]:
        """The days that have a reading and are followed by a day that has one, in order."""
        return sorted(day for day in self.maxima if day + timedelta(days=1) in self.maxima)

    @property
    def missing(self) -> int:
        """How many days between the first and the last have no reading."""
        return (max(self.maxima) - min(self.maxima)).days + 1 - len(self.maxima)
