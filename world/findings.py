"""A finding is never deleted from the state: a later one takes it back."""

from collections.abc import Sequence

from ..state import Finding


def standing(findings: Sequence[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    for finding in findings:
        kept = [each for each in kept if each.text != finding.text] if finding.withdrawn else [*kept, finding]
    return kept
