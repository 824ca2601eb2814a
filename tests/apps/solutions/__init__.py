"""A reference solution for each kind of task in `sira bench apps`. See screen.py."""

from importlib import import_module

from support.model import finish, option, plan

from .screen import Screen, Seen


def solve(app, job, seen):
    """The solution's generator, given the first thing seen."""
    solution = getattr(import_module(f"{__name__}.{app.name}"), job.kind.replace("-", "_"))
    return solution(Screen(seen, app.username, [str(path) for path in job.uploads]), job)


def as_policy(app, job):
    """The solution as a FakeModel's policy, which has the prompt and nothing else."""
    solution = None

    def reply(request):
        nonlocal solution
        seen = Seen(request.page, request.text)
        try:
            command = solution.send(seen) if solution else next(solution := solve(app, job, seen))
        except StopIteration as end:
            return finish(end.value or "Done.")
        return plan(option(str(command)))

    return reply
