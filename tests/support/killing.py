"""Runs `sira` in a process that gets SIGKILL at a chosen point."""

import os
import signal
import threading

from langgraph.checkpoint.sqlite import SqliteSaver

from sira.journal.store import Journal
from sira.tools.browser.session import BrowserSession
from sira.tools.browser.writes.holder import Holder
from sira.tools.browser.writes.requests import PausedRequest
from support.command import run_quietly


def die(*_, **__):
    os.killpg(0, signal.SIGKILL)


def run_until_the_guard_has_spoken(args, env):
    """It dies with the guard's update stored, and no checkpoint that holds it."""
    put, put_writes = SqliteSaver.put, SqliteSaver.put_writes

    def store_update(saver, config, writes, task_id, task_path=""):
        put_writes(saver, config, writes, task_id, task_path)
        if task_path.endswith("guard"):
            die()

    def store_checkpoint(saver, config, checkpoint, *more):
        is_later = "branch:to:actor" in checkpoint["channel_values"]
        return threading.Event().wait() if is_later else put(saver, config, checkpoint, *more)

    os.setsid()
    SqliteSaver.put, SqliteSaver.put_writes = store_checkpoint, store_update
    run_quietly(args, env)


def run_until_killed(args, env, events, delay):
    """It dies `delay` seconds after that many events, or as it ends. With `events` None it dies holding a write."""

    def doom_after(owner, name, calls):
        original, made = getattr(owner, name), []

        def counted(*args, **keywords):
            original(*args, **keywords)
            made.append(name)
            if len(made) == calls:
                threading.Timer(delay, die).start()

        setattr(owner, name, counted)

    os.setsid()
    if events is None:
        doom_after(Holder, "_enter", 1)
        PausedRequest._command = BrowserSession._close = die  # at the latest, just before it is let go or dropped
    else:
        doom_after(Journal, "write", events)
    try:
        run_quietly(args, env)
    finally:
        die()
