"""What the five apps share: seeding once, starting on a free port, and going back to the seed."""

import inspect
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Self

import httpx
from filelock import FileLock

from ...errors import SetupError
from ..records import Records
from ..sites.serve import free_port
from .sources import Source, apps_home, digest
from .workspace import Process, Workspace


class App(ABC):
    """One instance, which runs for as long as a `with` block lasts."""

    name: ClassVar[str]
    sources: ClassVar[Sequence[Source]]
    environment: ClassVar[Mapping[str, str]] = {}
    front_page: ClassVar[str] = "/"
    health_page: ClassVar[str]
    username: ClassVar[str] = ""  # empty when it has no login
    password: ClassVar[str] = ""

    @classmethod
    def require(cls) -> None:
        for source in cls.sources:
            if source.version() is None:
                raise SetupError(f"{cls.name} is not installed. Run: {source.advice()}")

    def __enter__(self) -> Self:
        self.require()
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = self.origin + self.front_page
        self.space = Workspace(self.name, self.environment)
        self.folder = self.space.folder
        self._server: Process | None = None
        try:
            self.prepare()
            self._seeded = self._seed_once()
            self.reset()
        except BaseException:
            self.space.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.space.close()

    def reset(self) -> None:
        """Brings back the seeded data, and the server if it has ended."""
        self.restore(self._seeded)
        self.serve()

    @abstractmethod
    def prepare(self) -> None:
        """Puts the program and its settings in the folder."""

    @abstractmethod
    def seed(self, into: Path) -> None:
        """Makes the data, and keeps there what `restore` needs, in any later instance too."""

    @abstractmethod
    def restore(self, seeded: Path) -> None: ...

    @abstractmethod
    def server_command(self) -> Sequence[str | Path]: ...

    @abstractmethod
    def records(self) -> Records:
        """All that the app keeps, less what merely using it changes, such as sessions and view preferences."""

    def serve(self) -> None:
        if self._server and self._server.poll() is None:
            return
        self.halt()
        self._server = self.space.start(*self.server_command())
        self.space.wait_until(self._answers, self._server)

    def halt(self) -> None:
        if self._server:
            self.space.stop(self._server)
            self._server = None

    def _answers(self) -> bool:
        try:
            return httpx.get(self.origin + self.health_page, trust_env=False, timeout=30).is_success
        except httpx.TransportError:
            return False

    def _seed_once(self) -> Path:
        package = Path(inspect.getfile(type(self))).parent
        recipe = [path.read_bytes() for path in sorted(package.glob("*.*")) if path.name != "tasks.py"]
        versions = [str(source.version()).encode() for source in self.sources]
        seeded = apps_home() / "seeds" / f"{self.name}-{digest(b''.join([*recipe, *versions]))}"
        try:
            seeded.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(seeded.parent / f"{self.name}.lock"):
                if not seeded.exists():
                    partial = seeded.with_suffix(".partial")
                    shutil.rmtree(partial, ignore_errors=True)
                    partial.mkdir()
                    self.seed(partial)
                    partial.rename(seeded)
        except OSError as error:
            raise SetupError(f"Cannot seed {self.name} in {seeded.parent}: {error}. Set SIRA_APPS.") from None
        return seeded


def empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
