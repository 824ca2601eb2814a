"""A browser session driven from plain test functions."""

from contextlib import AsyncExitStack, contextmanager

from sira.state import Command
from sira.tools.browser import Browser
from sira.tools.loop import wait

PATIENCE = 60  # a loaded machine must not look like a silent server


class Driver:
    def __init__(self, session, site=None):
        self.session, self.site = session, site

    def show(self, html, path="/"):
        self.site[path] = html if not isinstance(html, str) else f"<!doctype html>{html}"
        self.do("navigate", url=self.site.url(path))
        return self.see()

    def see(self):
        return wait(self.session.observe())

    def find(self, name, role=None):
        seen = self.see()
        found = [one for one in seen.elements if one.name == name and role in (None, one.role)]
        assert found, f"no {name!r} in:\n{seen.text}"
        return found[0]

    def act(self, action, name=None, /, **args):
        if name is not None:
            args["ref"] = self.find(name).ref
        return wait(self.session.act(action, **args))

    def do(self, action, name=None, /, **args):
        result = self.act(action, name, **args)
        assert result.ok, result.error
        return result

    def risk(self, action, name=None, /, **args):
        if name is not None:
            args["ref"] = self.find(name).ref
        return wait(self.session.risk(Command(name=action, args=args)))

    def js(self, expression):
        return wait(self.session.evaluate(expression))

    def names(self):
        return [one.name for one in self.see().elements]


def driven(site=None, start_url=None, **keywords):
    return opened(Browser(start_url, **{"timeout": PATIENCE, **keywords}), site)


@contextmanager
def opened(browser, site=None):
    stack = AsyncExitStack()
    try:
        yield Driver(wait(stack.enter_async_context(browser.session())), site)
    finally:
        wait(stack.aclose())
