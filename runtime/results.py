"""The parts of a result that do not depend on how the run ended."""

from ..state import Evidence, Outcome, Request, Result, State, Status
from ..world.findings import standing
from .history import actions_in
from .run import Run


def result_so_far(state: State, run: Run, status: Status, outcome: Outcome, reason: str) -> Result:
    """With what has been found as its answer."""
    findings, page = standing(state.get("findings", [])), run.seen or state.get("page")
    return Result(
        status=status,
        outcome=outcome,
        reason=run.parts.vault.redact(reason),
        answer="\n".join(dict.fromkeys(finding.text for finding in findings)),
        url=page.url if page else "",
        evidence=list(
            dict.fromkeys(Evidence(url=finding.url, quote=finding.quote) for finding in findings if finding.quote)
        ),
        downloads=run.downloads if run.lease else run.belongings.downloads(),
        steps=actions_in(state.get("steps", [])),
        page_loads=run.page_loads,
        usage=run.accounts.usage,
        run_id=run.id,
        run_dir=str(run.folder),
        writes=run.log.deeds.writes,
    )


def paused_result(state: State, run: Run, request: Request) -> Result:
    result = result_so_far(state, run, "paused", "paused", request.message)
    held = [request.write] if request.write and not run.log.deeds.knows(request.write) else []
    return result.model_copy(update={"request": request, "writes": [*result.writes, *held]})
