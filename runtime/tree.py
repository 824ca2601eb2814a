"""The planner's search tree: a list of candidates, each naming its parent."""

from collections.abc import Sequence

from ..state import Candidate


def path_to(tree: Sequence[Candidate], index: int | None) -> list[Candidate]:
    """From the first real action down to this candidate."""
    return [] if index is None else [*path_to(tree, tree[index].parent), tree[index]]


def children(tree: Sequence[Candidate], parent: int | None) -> list[Candidate]:
    return [candidate for candidate in tree if candidate.parent == parent]


def replaced(tree: Sequence[Candidate], changed: Sequence[Candidate]) -> list[Candidate]:
    by_id = {candidate.id: candidate for candidate in changed}
    return [by_id.get(candidate.id, candidate) for candidate in tree]
