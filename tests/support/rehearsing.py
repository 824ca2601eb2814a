"""Rehearsals on a session that a test drives itself."""

from types import SimpleNamespace

from sira.actions import EXPECT, FINISH, OWN_ACTIONS, parse_command
from sira.runtime.rehearsal import rehearse
from sira.settings import Settings
from sira.state import Candidate, Command, Step
from sira.tools.browser.acting.catalogue import ACTIONS
from sira.tools.loop import wait
from sira.world.elements import fingerprint, target_of, values_of
from sira.world.naming import named


class Stage:
    """As much of a run as `rehearse` asks for."""

    def __init__(self, session, folder, **settings):
        self.session, self.folder, self.steps = session, folder, []
        self.parts = SimpleNamespace(settings=Settings(**settings), tools={}, own_actions=OWN_ACTIONS)
        wait(session.writes.hold(harmless=(), strictly=False))

    @property
    def observation(self):
        return wait(self.session.observe())

    @property
    def page_loads(self):
        return self.session.page_loads

    def steps_done(self):
        return self.steps

    def do(self, written):
        before = self.observation
        command = named(_command(written), before)
        result = wait(self.session.act(command.name, **command.args))
        after = self.observation
        known = {each.ref for each in before.elements}
        step = Step(
            number=len(self.steps),
            intent="",
            command=command,
            result=result,
            target=target_of(command, before),
            state=fingerprint(before),
            state_after=fingerprint(after),
            filled=values_of(before.elements) != values_of(after.elements),
            revealed=[each for each in after.elements if each.ref not in known][:3],
        )
        self.steps.append(step)
        return after

    def rehearse(self, *options):
        """Each option is a command, or a list of them."""
        page, chains = self.observation, [each if isinstance(each, list) else [each] for each in options]
        commands = [[named(_command(first), page), *map(_command, rest)] for first, *rest in chains]
        return rehearse([Candidate(intent="", commands=each) for each in commands], self)


def _command(written):
    return written if isinstance(written, Command) else parse_command(written, [*ACTIONS, EXPECT, FINISH])
