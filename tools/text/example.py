"""A worked example, in the form that the turn-taking policies adapt to their settings."""

from collections.abc import Iterable


def worked_example(opening: str, turns: Iterable[tuple[str, str, str]]) -> str:
    """Each turn is a thought, an action and its observation. A blank line parts the turns."""
    written = (f"Thought: {thought}\nAction: {action}\nObservation: {seen}" for thought, action, seen in turns)
    return "\n\n".join(["", "Example:", opening, *written])
