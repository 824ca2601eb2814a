"""From a row's step to the next move. A row is first opened, and then its commands run as a chain."""

from contextlib import suppress

from ...actions import FILLING, FOR_EACH, LOOKING
from ...journal.events import Repeated, RowEnd
from ...models.reasoner import Proposal
from ...state import Candidate, Command, Move, Observation, Page, State, Step
from .. import holding
from ..chains import Stopped, readied, rest_of
from ..covering import rows_of
from ..deeds import left_undone
from ..passes import Pass
from ..recovery import asks_for_login
from ..repeats import has_left
from ..run import Run
from .ending import closing_step, writes_of

_OPENING, _DOING = "row:open", "row:do"
_FAILURES_IN_A_ROW = {True: 3, False: 5}  # by whether it changes things
_HTTP_ERROR = 400


def unfinished_pass(run: Run) -> Proposal | None:
    """After a kill the journal knows what to do, and no model is asked."""
    job = run.log.passes.open
    return job and Proposal(candidates=[Candidate(intent=job.begun.move.intent, commands=[job.begun.move.command])])


def after_step(job: Pass, step: Step, move: Move, before: Observation | None, state: State, run: Run) -> State:
    """`before` is None if this process did not see the step begin."""
    row, is_its_own = job.row, step.command.name != FOR_EACH.name
    run.enter(step.model_copy(update={"row": row + 1 if is_its_own and row is not None else 0, "findings": []}))
    run.forget_pages()
    following, stop = None, (step.result.error or "") if step.refused_by == "person" else ""
    try:
        if stop and row is not None:
            raise ValueError(stop)
        if row is not None and is_its_own and before:
            following = _within(job, row, step, move, before, run)
        elif row is not None:
            _after_a_break(job, row, run)
    except (ValueError, Stopped) as differs:
        _end(job, run, str(differs))
    while not (following or stop or (stop := _why_stop(job))) and job.row is not None:
        try:
            following = _first_move(job, job.row, run)
        except (ValueError, Stopped) as differs:
            _end(job, run, str(differs))
    page = Page(url=run.observation.url, title=run.observation.title)
    if following:
        return {"move": following.model_copy(update={"turn": run.turn_of(state)}), "page": page}
    return {**_closed(job, stop, state, run), "page": page}


def _first_move(job: Pass, row: int, run: Run) -> Move | None:
    """A list that already shows the row is not loaded again."""
    routine, rows, page = job.routine, rows_of(job, run), run.observation
    starts, chain = routine.starts(rows, row), _chain(job, row, run)
    if page.dialog:
        return _opening(Command(name="dialog", args={"accept": False}), job, row, run)
    is_tidy = not any(each.fault for each in job.new[-1:]) and not job.steps
    if routine.is_in_a_list and is_tidy:
        with suppress(Stopped):
            if (ready := readied(chain, page, [])) and ready.targets[0] and not ready.targets[0].covered:
                return ready
    return _opening(Command(name="navigate", args={"url": starts[0]}), job, row, run)


def _within(job: Pass, row: int, step: Step, move: Move, before: Observation, run: Run) -> Move | None:
    """None once the row is done."""
    page = run.observation
    if not step.result.ok:
        raise ValueError(step.result.error)
    if step.result.navigated and (page.status or 0) >= _HTTP_ERROR:
        raise ValueError(f"{page.url} answered with HTTP {page.status}")
    if move.purpose == _OPENING:
        following = _once_open(job, row, step, run)
    else:
        following = rest_of(move, [step], before, page, [])
        if not following and (errors := [each for each in page.alerts if each not in before.alerts]):
            raise ValueError(f"the page shows an error: {errors[0]}")
        if not following and page.dialog:
            raise ValueError(f"a dialog has opened: {page.dialog}")
    if not following:
        _judge(job, row, run)
    return following


def _once_open(job: Pass, row: int, step: Step, run: Run) -> Move | None:
    page, routine = run.observation, job.routine
    if page.dialog and step.command.name == "navigate" and not step.result.navigated:  # the last row's page objects
        return _opening(Command(name="dialog", args={"accept": True}), job, row, run)
    tried = [each.command.args["url"] for each in job.steps if each.command.name == "navigate"]
    untried = [each for each in routine.starts(rows_of(job, run), row) if each not in tried]
    try:
        if step.command.args.get("accept") is not False:
            return readied(_chain(job, row, run), page, [])
    except Stopped:
        if not untried:
            raise
    if not untried:
        raise ValueError("a dialog stood in the way")
    return _opening(Command(name="navigate", args={"url": untried[0]}), job, row, run)


def _after_a_break(job: Pass, row: int, run: Run) -> None:
    """A row that has sent nothing begins again."""
    writes = writes_of(job.steps)
    if any(map(has_left, writes)):
        if len([each for each in writes if each.fate == "sent"]) < job.routine.writes or left_undone(writes):
            raise ValueError("the run was interrupted")
        _judge(job, row, run)


def _judge(job: Pass, row: int, run: Run) -> None:
    routine, page = job.routine, run.observation
    doing = [each for each in job.steps if each.purpose == _DOING and each.command.name not in LOOKING]
    kinds = {each.kind for each in writes_of(job.steps) if each.fate == "sent"}
    was_so = all(each.command.name in FILLING and not each.filled for each in doing)
    if len(kinds) < routine.kinds and not was_so:
        raise ValueError("it did not send what the example sent")
    _end(job, run, "", routine.taken(rows_of(job, run), row, page))


def _end(job: Pass, run: Run, fault: str, taken: list[str] | None = None) -> None:
    sent = [each for each in writes_of(job.steps) if has_left(each)]
    fault += " (the page asks for a login)" if fault and job.steps and asks_for_login(run.observation) else ""
    fault += f", after {holding.told(sent)}" if fault and sent else ""
    end = RowEnd(row=job.row or 0, fault=run.parts.vault.redact(fault), taken=taken or [], wrote=bool(sent))
    run.log.emit(Repeated(end=end), durably=bool(sent))


def _why_stop(job: Pass) -> str:
    """Rows that failed before are expected to fail again."""
    most, earlier = _FAILURES_IN_A_ROW[job.routine.changes], {each.row for each in job.begun.settled}
    last = [each for each in job.new[-most:] if each.fault and (each.wrote or each.row not in earlier)]
    return f"{most} rows in a row failed" if len(last) == most else ""


def _chain(job: Pass, row: int, run: Run) -> Move:
    routine, rows = job.routine, rows_of(job, run)
    commands = routine.commands(rows, row)
    return Move(
        turn=0,
        intent=_intent(job, row, run),
        purpose=_DOING,
        commands=commands,
        targets=[None] * len(commands),
        sends=routine.sends(rows, row),
        raised=any(line.raised for line in routine.procedure.lines),
    )


def _opening(command: Command, job: Pass, row: int, run: Run) -> Move:
    return Move(turn=0, intent=_intent(job, row, run), purpose=_OPENING, commands=[command], targets=[None])


def _intent(job: Pass, row: int, run: Run) -> str:
    return f"Row {row + 1} of {job.begun.table}: {rows_of(job, run).name(row)}"


def _closed(job: Pass, stop: str, state: State, run: Run) -> State:
    """The model sees one step, and what it chained after `for_each` goes on."""
    step, page, steps = closing_step(job, stop, state, run), run.observation, state.get("steps", [])
    move = job.begun.move.model_copy(update={"turn": len(steps)})
    try:
        rest = rest_of(move, [*steps, step], page, page, list(run.parts.tools))
    except Stopped as stopped:
        rest, step = None, step.model_copy(update={"dropped": len(stopped.commands), "stopped": stopped.told()})
    run.enter(step)
    return {"steps": [step], "move": rest}
