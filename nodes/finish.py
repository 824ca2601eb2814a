"""finish: judge the ending. Success needs evidence."""

from contextlib import suppress
from dataclasses import replace

from langchain_core.messages import AIMessage

from ..errors import SiraError
from ..models.reasoner import Situation
from ..runtime import holding
from ..runtime.deeds import left_undone
from ..runtime.each.ending import cut_off, rows_left_undone
from ..runtime.evidence import grounds_of
from ..runtime.parts import Parts
from ..runtime.procedures import learn_from
from ..runtime.questions import described, name_of
from ..runtime.results import paused_result, result_so_far
from ..runtime.run import Run
from ..runtime.situation import situation_of
from ..runtime.tables import table_named
from ..state import Ending, Evidence, Result, State, Status
from ..tables.wording import first_rows, with_its_figures
from ..tools.caller import resolved
from ..world.confirmation import is_confirmed

_QUOTE_SHOWN = 120
_WRITES_SHOWN = 3
_ROWS_CHARACTERS = 8_000
_STATUSES: dict[str, Status] = {"paused": "paused", "dry_run": "unverified"}


def finish(state: State, parts: Parts, run: Run) -> State:
    ending = state.get("ending") or Ending(outcome="gave_up", reason="The run was ended from outside.")
    with suppress(SiraError):
        holding.note_late_answers(run)
        holding.take_back(run)
    held = [write for write in run.log.deeds.writes if write.fate == "held" and write.timing != "unprompted"]
    if held and ending.outcome in ("answered", "dry_run"):
        lines = [line for write in held for line in ("", *described(write))]
        reason = "\n".join(["Dry run: nothing was sent, and the task is not done. It would have sent:", *lines[1:]])
        ending = Ending(outcome="dry_run", reason=reason)
    result, steps = cut_off(_result(ending, state, parts, run), state, run)
    update = State(steps=steps) if steps else State()
    table = table_named(ending.table, run) if ending.table else None
    if table:
        result = result.model_copy(update={"rows": table.as_dicts(), "answer": with_its_figures(result.answer, table)})
    if parts.response_format and ending.outcome == "answered":
        situation = replace(situation_of(state, parts, run), tables=[table] if table else [])
        try:
            typed = parts.reasoner.structure(situation, result.answer, parts.response_format)
        except SiraError as error:
            result = result.model_copy(update={"status": "unverified", "reason": f"No typed result: {error}"})
        else:
            update["structured_response"] = typed
            result = result.model_copy(update={"structured": typed.model_dump(mode="json", by_alias=True)})
    if parts.check and result.outcome == "answered":
        result = _overruled(result, resolved(parts.check(result, run.observation)))
    learn_from(result, state, parts, run)
    result = run.finish(result)
    if run.lease and run.writes and parts.keeps_thread:
        run.writes.leave_to_a_person()
    return {**update, "result": result, "messages": [_message(result)]}


def _result(ending: Ending, state: State, parts: Parts, run: Run) -> Result:
    if ending.outcome == "answered":
        return _answered(ending, state, parts, run)
    if ending.outcome == "paused" and (request := state.get("request")):
        return paused_result(state, run, request).model_copy(update={"reason": ending.reason})
    status = _STATUSES.get(ending.outcome, "failed")
    if ending.outcome == "world_ended" and (won := run.observation.won) is not False:
        status = "success" if won and not _shortfall(run) else "unverified"
    doubt = f" The outcome of {name_of(write)} is unknown." if (write := run.log.deeds.doubt) else ""
    return result_so_far(state, run, status, ending.outcome, ending.reason + doubt)


def _answered(ending: Ending, state: State, parts: Parts, run: Run) -> Result:
    evidence: list[Evidence] = []
    try:
        run.observe()  # the page may have gone on changing
        evidence, invented, doubt = grounds_of(ending, state, run)
        if reason := _shortfall(run) or doubt:
            status = "unverified"
        else:
            status, reason = _verdict(situation_of(state, parts, run), parts, ending.answer, evidence, invented)
    except SiraError as error:
        status, reason = "unverified", f"The answer could not be checked: {error}"
    result = result_so_far(state, run, status, "answered", reason)
    pages = [each.url for each in evidence if each.url and not each.url.startswith("tool:")]
    url = pages[0] if pages else result.url
    return result.model_copy(update={"answer": ending.answer, "evidence": evidence, "url": url})


def _shortfall(run: Run) -> str:
    deeds = run.log.deeds
    if rows := rows_left_undone(run):
        return rows
    if undone := left_undone(deeds.writes):
        return f"Not every write went through: {holding.told(undone[:_WRITES_SHOWN])}."
    if deeds.granted and deeds.granted.timing != "unprompted":
        return f"{name_of(deeds.granted)} was approved, but the page did not make that request again."
    return ""


def _verdict(
    situation: Situation, parts: Parts, answer: str, evidence: list[Evidence], invented: list[str]
) -> tuple[Status, str]:
    page, steps = situation.observation, situation.history
    entered = any(step.filled or step.risky for step in steps)
    if entered and page.alerts:
        return "unverified", f"The page shows an error: {' '.join(page.alerts)}"
    last_risky = next((step for step in reversed(steps) if step.risky), None)
    if last_risky and last_risky is steps[-1] and not last_risky.result.ok:
        return "unverified", f"The last action did not go through: {last_risky.result.error}"
    if invented:
        where = "page that was observed, and no row of a table," if situation.tables else "page that was observed"
        return "unverified", f"No {where} holds the quote {invented[0][:_QUOTE_SHOWN]!r}."
    if not evidence:
        saw_only = " What a screenshot alone shows cannot be checked." if situation.images else ""
        return "unverified", f"The answer quotes nothing from a page.{saw_only}"
    if not parts.verifies:
        return "success", "Its quotes are on pages that were observed."
    if (
        is_confirmed(situation.checklist, steps)
        and not situation.tables
        and all(each.url == page.url for each in evidence)
    ):
        return "success", "The site accepted a write that carried what the checklist asks for, and its page shows it."
    verdict = parts.reasoner.verify(situation, answer, evidence)
    if not verdict.met:
        return "unverified", verdict.reason or "The final state does not meet the goal."
    return "success", verdict.reason or "Its quotes are on pages that were observed, and the goal is met."


def _overruled(result: Result, verdict: bool | str) -> Result:
    """The user's own check has the last word on an answer: True passes it, False or a reason fails it."""
    if isinstance(verdict, str) or not verdict:
        return result.model_copy(update={"status": "failed", "reason": verdict or "Your check rejected the result."})
    return result.model_copy(update={"status": "success", "reason": "Your check accepted the result."})


def _message(result: Result) -> AIMessage:
    caveat = "" if result.status == "success" else f"[{result.status}] {result.reason}"
    text = (
        "\n\n".join(filter(None, [result.answer, first_rows(result.rows, _ROWS_CHARACTERS), caveat])) or result.reason
    )
    metadata = {"status": result.status, "url": result.url, "run_id": result.run_id}
    return AIMessage(text, name="sira", response_metadata=metadata)
