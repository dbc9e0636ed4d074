"""Before and after a scene: checks all of its steps, and says how it went."""

from micropython import const

from robot import PartError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from robot.scene import Step

_LONGEST_MS = const(30000)


def check(robot: "Any", steps: "list[Step]") -> None:
    total_ms = 0
    for number, step in enumerate(steps, 1):
        try:
            if all(value is None for value in step.values()):
                raise ValueError("it is empty")
            if step.get("color") is not None:
                robot.lights.check(step["color"])
            sound_ms = 0 if step.get("sound") is None else sum(robot.voice.notes(step["sound"])[1::2])
            total_ms += max(sound_ms, step.get("duration_ms") or 0)
            if total_ms > _LONGEST_MS:
                raise ValueError(f"the scene would last over {_LONGEST_MS} ms: split it")
        except ValueError as error:
            raise PartError(f"nothing was played: step {number}: {error}")


def review(count: int, done: int, stopped: bool, notes: "list[str]", failures: "dict[str, str]") -> str:
    if stopped:
        notes.insert(0, "Ended by stop.")
    elif done < count:
        notes.append("The rest would outlast this call: send it in another.")
    if count > 1:
        notes.insert(0, f"Played {done} of {count} steps.")
    elif done and not failures:
        notes.insert(0, "Done.")
    if failures:
        raise PartError(" ".join(notes + [f"The {name} failed: {why}" for name, why in failures.items()]))
    return " ".join(notes)
