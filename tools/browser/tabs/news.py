"""What has happened in the browser since the current action began."""

from dataclasses import dataclass, field


@dataclass
class News:
    notes: list[str] = field(default_factory=list[str])
    alerts: list[str] = field(default_factory=list[str])  # the messages of alert() boxes, which close by themselves
    problem: str | None = None  # makes the action a failure
    wrote: bool = False
    changed: bool = False  # in a way that the page's text may not show
    cautions: list[str] = field(default_factory=list[str])  # about the page as it is now, for the observation's head

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < 6:
            self.notes.append(text)

    def fail(self, problem: str) -> None:
        self.problem = self.problem or problem

    def clear(self) -> None:
        self.notes, self.alerts, self.problem, self.wrote, self.changed = [], [], None, False, False
