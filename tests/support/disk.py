"""A disk that fills: from some write on, every write below a folder fails as the system would fail it."""

import errno
import io
import os
import sqlite3
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock


@contextmanager
def filling(folder, room=None, *, at=None):
    """It takes `room` writes, or those before the first to a path with `at` in it. Yields the paths and `is_full`."""
    disk, real_open, real_os_open, real_mkdir = SimpleNamespace(paths=[], is_full=False), io.open, os.open, os.mkdir

    def write(path):
        if not isinstance(path, int) and Path(os.fsdecode(path)).is_relative_to(folder):
            disk.is_full |= len(disk.paths) == room or bool(at and at in str(path))
            disk.paths.append(str(path))
            if disk.is_full:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    def opening(path, mode="r", *args, **keywords):
        if set(mode) & set("wax"):
            write(path)
        return real_open(path, mode, *args, **keywords)

    def creating(path, flags, *args, **keywords):
        if flags & os.O_CREAT and not Path(os.fsdecode(path)).exists():
            write(path)
        return real_os_open(path, flags, *args, **keywords)

    def making(path, *args, **keywords):
        if not Path(os.fsdecode(path)).exists():
            write(path)
        return real_mkdir(path, *args, **keywords)

    with ExitStack() as stack:
        for name, stand_in in (("io.open", opening), ("os.open", creating), ("os.mkdir", making)):
            stack.enter_context(mock.patch(name, stand_in))
        yield disk


def cramped_checkpoints(pages):
    """SQLite writes by itself, and reports this limit as it does a full disk."""
    connect = sqlite3.connect

    def limited(path, *args, **keywords):
        connection = connect(path, *args, **keywords)
        if str(path).endswith("checkpoints.sqlite"):
            connection.execute(f"PRAGMA max_page_count = {pages}")
        return connection

    return mock.patch("sqlite3.connect", limited)
