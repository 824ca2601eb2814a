"""The simulator's JVM, with a capped heap, kept for the next episode."""

import os
import shutil
import threading
from typing import Any

from ....errors import SetupError
from ..extras import require

_JAVA_OPTIONS = "-Xmx768m -XX:+UseSerialGC"  # left alone, the heap grows past 3 GB
_MOVE_LIMIT = 200
_SIMPLIFICATIONS = "openDoors,openContainers,teleportAction,selfWateringFlowerPots"

_lock = threading.Lock()
_idle: list["Engine"] = []


def simplifications(task: str) -> str:
    electrical = "power-component" in task or "conductivity" in task
    return _SIMPLIFICATIONS if electrical else f"{_SIMPLIFICATIONS},noElectricalAction"


class Engine:
    """Calls the simulator itself: its Python wrapper lists every valid action at each step, which is slow."""

    def __init__(self) -> None:
        scienceworld = require("scienceworld", "sciworld")
        if not shutil.which("java"):
            raise SetupError("ScienceWorld needs Java on the PATH: on Debian, `apt install default-jre-headless`.")
        given = os.environ.get("JAVA_TOOL_OPTIONS")
        os.environ["JAVA_TOOL_OPTIONS"] = f"{_JAVA_OPTIONS} {given or ''}"  # the user's come last, and so win
        try:
            self._simulator: Any = scienceworld.ScienceWorldEnv("")
        except (OSError, ValueError) as error:
            raise SetupError(f"Java could not start ScienceWorld ({error}): check `java -version`.") from None
        finally:
            if given is None:
                del os.environ["JAVA_TOOL_OPTIONS"]
            else:
                os.environ["JAVA_TOOL_OPTIONS"] = given
        self._fresh: tuple[str, int] | None = None  # the episode loaded, until its first command
        self._sound = True

    @classmethod
    def take(cls) -> "Engine":
        with _lock:
            return _idle.pop() if _idle else cls()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    def release(self) -> None:
        if self._sound:
            with _lock:
                _idle.append(self)

    def load(self, task: str, variation: int, *, with_solution: bool = False) -> None:
        if self._fresh == (task, variation) and not with_solution:
            return
        self._fresh, self._sound = None, False
        name = require("scienceworld.utils", "sciworld").infer_task(task)
        count = self._simulator.get_max_variations(name) if name in self._simulator.get_task_names() else 0
        if not 0 <= variation < count:
            self._sound = True
            known = f"its variations are 0 to {count - 1}" if count else "the task is unknown"
            raise SetupError(f"ScienceWorld has no episode {task}_{variation}: {known}.")
        self._simulator.load(task, variation, simplifications(task), generateGoldPath=with_solution)
        if with_solution:
            self._simulator.server.reset()  # working it out used up random numbers, so bees would fly elsewhere
        self._fresh, self._sound = (task, variation), True

    def step(self, command: str) -> str:
        self._fresh, self._sound = None, False
        reply = self._simulator.server.step(command)
        self._sound = True
        return reply.strip()

    def variations(self, split: str) -> list[int]:
        """Of the task that is loaded; the split is train, dev or test."""
        return list(getattr(self._simulator, f"get_variations_{split}")())

    def solution(self) -> list[str]:
        return list(self._simulator.get_gold_action_sequence())

    def task(self) -> str:
        return " ".join(self._simulator.get_task_description().split())

    def score(self) -> int:
        """From 0 to 100; negative once the task is lost."""
        return round(100 * self._simulator.server.getScore())

    def ended(self) -> bool:
        server = self._simulator.server
        return server.getCompleted() or server.getScore() < 0 or server.getNumMoves() > _MOVE_LIMIT
