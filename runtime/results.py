"""The parts of a result that do not depend on how the run ended."""

from ..state import Evidence, Outcome, Request, Result, Status
from .run import Run


def result_so_far(run: Run, status: Status, outcome: Outcome, reason: str) -> Result:
    """With what has been found as its answer."""
    findings = run.history.findings + run.unrecorded
    return Result(
        status=status,
        outcome=outcome,
        reason=run.parts.vault.redact(reason),
        answer="\n".join(dict.fromkeys(finding.text for finding in findings)),
        url=run.seen.url if run.seen else run.history.steps[-1].url_after if run.history.steps else "",
        evidence=list(dict.fromkeys(Evidence(url=finding.url, quote=finding.quote) for finding in findings)),
        downloads=run.seen.downloads if run.seen else [],
        steps=run.history.actions,
        page_loads=run.page_loads,
        usage=run.accounts.usage(),
        run_id=run.task.run_id,
        run_dir=str(run.folder),
    )


def paused_result(run: Run, request: Request) -> Result:
    is_about_an_action = request.kind in ("approval", "unknown_outcome")
    subject = f"{request.command} on {request.risk.target}. " if is_about_an_action else ""
    return result_so_far(run, "paused", "paused", subject + request.message).model_copy(update={"request": request})
