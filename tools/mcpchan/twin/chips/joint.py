"""One axis of the head: where it is, where its servo pulls it, and what harms it."""

from mcpchan.twin.journal import Journal

TOP_DPS = 600.0
_SLAM_DEG, _SLAM_DPS = 45, 400
_SLACK_DEG = 0.7
_STRAIN_DEG = 2.5
_OVERLOAD_MS = 2000

Range = tuple[float, float]


class Joint:
    def __init__(
        self, journal: Journal, name: str, stops_deg: Range, advised_deg: Range | None = None
    ) -> None:
        self._journal, self.name = journal, name
        self.stops_deg, self._advised_deg = stops_deg, advised_deg or stops_deg
        self.goal_deg: float | None = None  # None while the servo is relaxed
        self._jammed = False
        self._from_deg = self._from_ms = self._dps = self._eased_ms = 0.0

    @property
    def angle_deg(self) -> float:
        if self.goal_deg is None or self._jammed:
            return self._from_deg
        reach_deg = self._dps * (self._journal.now_ms - self._from_ms) / 1000
        wanted_deg = _clamp(self.goal_deg, (self._from_deg - reach_deg, self._from_deg + reach_deg))
        return _clamp(wanted_deg, self.stops_deg)

    @property
    def error_deg(self) -> float:
        return 0.0 if self.goal_deg is None else self.goal_deg - self.angle_deg

    @property
    def straining(self) -> bool:
        blocked = self._jammed or (self.angle_deg in self.stops_deg and self.angle_deg * self.error_deg > 0)
        return blocked and abs(self.error_deg) > _STRAIN_DEG

    def drive(self, goal_deg: float, dps: float = TOP_DPS, *, blind: bool = False) -> None:
        """`blind` is for a servo that cannot be read, whose first pulse has to be a jump."""
        angle_deg = self.angle_deg
        low, high = self._advised_deg
        if goal_deg != _clamp(goal_deg, (self.stops_deg[0] - _SLACK_DEG, self.stops_deg[1] + _SLACK_DEG)):
            self._complain(f"a goal of {goal_deg:.0f} degrees is past the mechanical stop")
        elif not min(low, angle_deg) - _SLACK_DEG <= goal_deg <= max(high, angle_deg) + _SLACK_DEG:
            self._complain(f"a goal of {goal_deg:.0f} degrees is outside the maker's {low:g} to {high:g}")
        last_deg = self.goal_deg if self.goal_deg is not None else goal_deg if blind else angle_deg
        if abs(goal_deg - last_deg) > _SLAM_DEG and dps > _SLAM_DPS:
            self._complain(f"slammed from {last_deg:.0f} to {goal_deg:.0f} degrees at full speed")
        self._restart()
        self.goal_deg, self._dps = goal_deg, min(dps, TOP_DPS)

    def relax(self) -> None:
        self._restart()
        self.goal_deg = None

    def jam(self, jammed: bool) -> None:
        self._restart()
        self._jammed = jammed

    def place(self, angle_deg: float) -> None:
        """By hand. A servo that is driven pulls it back."""
        self._restart()
        self._from_deg = _clamp(angle_deg, self.stops_deg)

    def check_overload(self) -> None:
        if not self.straining:
            self._eased_ms = self._journal.now_ms
        elif self._journal.now_ms - self._eased_ms > _OVERLOAD_MS:
            self._complain("pushed against an obstacle for over 2 s")

    def _restart(self) -> None:
        self._from_deg, self._from_ms = self.angle_deg, self._journal.now_ms

    def _complain(self, text: str) -> None:
        self._journal.violation(f"{self.name} servo: {text}")


def _clamp(value: float, limits: Range) -> float:
    return max(limits[0], min(limits[1], value))
