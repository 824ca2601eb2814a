"""A temporary folder and the processes that run in it. None of them outlives this Python process."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ...errors import SetupError

Process = subprocess.Popen[bytes]
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin"
_START_SECONDS = 180


class Workspace:
    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=f"sira-{name}-"))
        self._name = name
        self._log = self.folder / "output.log"
        self._account: tuple[int, int] | None = None
        # Not the user's own environment, with its keys, proxies and settings for these very programs.
        home = dict.fromkeys(("HOME", "TMPDIR"), str(self.folder))
        self._environment = {"PATH": SYSTEM_PATH, "LANG": "C.UTF-8", "TZ": "UTC", **home, **environment}
        self._running: list[Process] = []
        self._keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("keeper.py"), str(os.getpid()), self.folder],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )

    def hand_to(self, user: str) -> None:
        """For root only: the folder becomes this user's, and later processes run as that user."""
        import pwd  # not on Windows, where the other suites must still load

        account = pwd.getpwnam(user)
        self._account = account.pw_uid, account.pw_gid
        self._environment["USER"] = user
        for path in (self.folder, *self.folder.rglob("*")):
            os.lchown(path, *self._account)

    def start(self, *command: str | Path, output: IO[bytes] | None = None) -> Process:
        user, group = self._account or (None, None)
        with self._log.open("ab") as log:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output or log,
                stderr=log,
                user=user,
                group=group,
                extra_groups=[] if self._account else None,
                start_new_session=True,
            )
        self._running.append(process)
        self._tell_keeper(f"+{process.pid}")
        return process

    def stop(self, process: Process) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        self._tell_keeper(f"-{process.pid}")
        self._running.remove(process)
        process.wait()

    def run(self, *command: str | Path) -> bytes:
        """What the command prints."""
        with tempfile.TemporaryFile() as output, self._stopping(self.start(*command, output=output)) as process:
            if process.wait():
                raise self._failure(f"{Path(command[0]).name} failed")
            output.seek(0)
            return output.read()

    def wait_until(self, ready: Callable[[], bool], process: Process) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not ready():
            if process.poll() is not None:
                raise self._failure("its server ended")
            if time.monotonic() > deadline:
                raise self._failure(f"its server was not ready after {_START_SECONDS} s")
            time.sleep(0.1)

    def close(self) -> None:
        for process in list(self._running):
            self.stop(process)
        self._tell_keeper("")
        self._keeper.communicate()

    @contextmanager
    def _stopping(self, process: Process) -> Generator[Process]:
        try:
            yield process
        finally:
            self.stop(process)

    def _tell_keeper(self, line: str) -> None:
        assert self._keeper.stdin
        self._keeper.stdin.write(f"{line}\n".encode())

    def _failure(self, what: str) -> SetupError:
        said = " ".join(self._log.read_text(encoding="utf-8", errors="replace").split())[-600:]
        return SetupError(f"Cannot run {self._name}: {what}. Its last words: {said or 'none'}")
