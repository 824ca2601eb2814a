"""finish: judge the ending. Success needs evidence."""

from langchain_core.messages import AIMessage

from ..errors import SiraError
from ..journal.events import Finished
from ..runtime import recovery
from ..runtime.results import result_so_far
from ..runtime.run import Run
from ..state import Ending, Evidence, Result, State, Status
from ..world.sightings import says

_QUOTE_SHOWN = 120


def finish(state: State, run: Run) -> State:
    ending, belief = state.get("ending"), state.get("belief", "")
    assert ending
    result, update = _result(run, ending, belief, state), State()
    schema = run.parts.response_format
    if schema and ending.outcome == "answered":
        try:
            typed = run.parts.reasoner.structure(run.situation(belief), result.answer, schema)
        except SiraError as error:
            result = result.model_copy(update={"status": "unverified", "reason": f"No typed result: {error}"})
        else:
            update["structured_response"] = typed
            result = result.model_copy(update={"structured": typed.model_dump(mode="json", by_alias=True)})
    result = _checked_by_user(run, result).model_copy(update={"usage": run.accounts.usage()})
    contexts = [run.sightings.around(each.quote) for each in result.evidence]
    run.emit(Finished(result=result, contexts=contexts), durably=True)
    run.finished = True
    recovery.forget(run.folder)
    return {**update, "result": result, "messages": [_message(result)]}


def _result(run: Run, ending: Ending, belief: str, state: State) -> Result:
    if ending.outcome == "answered":
        return _answered(run, ending, belief)
    if ending.outcome == "paused":
        paused = result_so_far(run, "paused", "paused", ending.reason)
        return paused.model_copy(update={"request": state.get("request")})
    status: Status = "failed"
    if ending.outcome == "world_ended" and run.observation.won is not False:
        status = "success" if run.observation.won else "unverified"
    began = run.history.unsettled
    doubt = f" The outcome of {began.command} on {began.risk.target} is unknown." if began and began.risk else ""
    return result_so_far(run, status, ending.outcome, ending.reason + doubt)


def _answered(run: Run, ending: Ending, belief: str) -> Result:
    found = {quote: _source_of(run, quote) for quote in ending.quotes if quote.strip()}
    evidence = [each for each in found.values() if each]
    if not found:  # an answer may be its own quote, or rest on what was gathered
        gathered = result_so_far(run, "unverified", "answered", "").evidence
        evidence = [own] if (own := _source_of(run, ending.answer)) else gathered
    invented = [quote for quote, source in found.items() if source is None]
    try:
        status, reason = _verdict(run, ending.answer, evidence, invented, belief)
    except SiraError as error:
        status, reason = "unverified", f"The answer could not be checked: {error}"
    result = result_so_far(run, status, "answered", reason)
    pages = [each.url for each in evidence if not each.url.startswith("tool:")]
    url = pages[0] if pages else result.url
    return result.model_copy(update={"answer": ending.answer, "evidence": evidence, "url": url})


def _source_of(run: Run, quote: str) -> Evidence | None:
    """A finding's quote was checked when its page was open, so it holds after a resume too."""
    earlier = (each for each in run.history.findings if says(each.quote, quote))
    return run.sightings.find(quote) or next((Evidence(url=each.url, quote=quote) for each in earlier), None)


def _verdict(run: Run, answer: str, evidence: list[Evidence], invented: list[str], belief: str) -> tuple[Status, str]:
    observation, steps = run.observation, run.history.steps
    entered = any(step.filled or step.risky for step in steps)
    if entered and observation.alerts:
        return "unverified", f"The page shows an error: {' '.join(observation.alerts)}"
    last_risky = next((step for step in reversed(steps) if step.risky), None)
    if last_risky and last_risky is steps[-1] and not last_risky.result.ok:
        return "unverified", f"The last action did not go through: {last_risky.result.error}"
    if invented:
        return "unverified", f"No page that was observed holds the quote {invented[0][:_QUOTE_SHOWN]!r}."
    if not evidence:
        saw_only = " What a screenshot alone shows cannot be checked." if run.images else ""
        return "unverified", f"The answer quotes nothing from a page.{saw_only}"
    if not run.settings.verify:
        return "success", "Its quotes are on pages that were observed."
    verdict = run.parts.reasoner.verify(run.situation(belief), answer, evidence)
    if not verdict.met:
        return "unverified", verdict.reason or "The final state does not meet the goal."
    return "success", verdict.reason or "Its quotes are on pages that were observed, and the goal is met."


def _checked_by_user(run: Run, result: Result) -> Result:
    """The user's own check has the last word on an answer: True passes it, False or a reason fails it."""
    if run.parts.check is None or result.outcome != "answered":
        return result
    verdict = run.parts.check(result, run.observation)
    if isinstance(verdict, str) or not verdict:
        return result.model_copy(update={"status": "failed", "reason": verdict or "Your check rejected the result."})
    return result.model_copy(update={"status": "success", "reason": "Your check accepted the result."})


def _message(result: Result) -> AIMessage:
    caveat = "" if result.status == "success" else f"[{result.status}] {result.reason}"
    text = "\n\n".join(filter(None, [result.answer, caveat])) or result.reason
    metadata = {"status": result.status, "url": result.url, "run_id": result.run_id}
    return AIMessage(text, name="sira", response_metadata=metadata)
