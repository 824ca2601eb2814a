"""Where the apps' programs come from: Debian, conda-forge or PyPI."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import platformdirs

from ...errors import SetupError

_COMPLETE = ".complete"


def apps_home() -> Path:
    """Holds the programs that do not come from Debian, and every app's seeded data."""
    return Path(os.environ.get("SIRA_APPS") or platformdirs.user_cache_path("sira") / "apps").expanduser().absolute()


class Source(Protocol):
    def version(self) -> str | None:
        """None when it is not installed."""
        ...

    def advice(self) -> str:
        """The command that installs it."""
        ...

    def install(self) -> None: ...


@dataclass(frozen=True)
class Debian:
    packages: Sequence[str]
    without: Sequence[str] = ()  # what apt would otherwise choose to meet a dependency

    def version(self) -> str | None:
        if not shutil.which("dpkg-query"):
            return None
        query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Version}\n", *self.packages]
        listed = subprocess.run(query, capture_output=True, text=True, check=False).stdout
        return (
            listed if sum(line.startswith("installed ") for line in listed.splitlines()) == len(self.packages) else None
        )

    def advice(self) -> str:
        return f"sudo {shlex.join(self._command)}"

    def install(self) -> None:
        if not shutil.which("apt-get"):
            raise SetupError(f"Debian 12's packages {', '.join(self.packages)} are needed, and this system has no apt.")
        if os.geteuid() != 0:
            raise SetupError(f"Debian's packages need root. Run: {self.advice()}")
        _run("apt-get", "update", "-qq")
        _run("env", "DEBIAN_FRONTEND=noninteractive", *self._command, "-y", "-qq", "-o", "DPkg::Lock::Timeout=600")

    @property
    def _command(self) -> list[str]:
        unwanted = (f"{name}-" for name in self.without)
        return ["apt-get", "install", "--no-install-recommends", *self.packages, *unwanted]


@dataclass(frozen=True)
class _Environment:
    """A folder of its own for each set of pins, so that a new pin is a new install."""

    app: str

    @property
    def pins(self) -> str:
        raise NotImplementedError

    @property
    def folder(self) -> Path:
        return apps_home() / f"{self.app}-{digest(self.pins.encode())}"

    def version(self) -> str | None:
        return self.pins if (self.folder / _COMPLETE).exists() else None

    def advice(self) -> str:
        return f"{shlex.quote(sys.executable)} -m sira.bench.apps install {self.app}"


@dataclass(frozen=True)
class CondaForge(_Environment):
    release: str

    @property
    def pins(self) -> str:
        return f"{self.app}=={self.release}"

    def install(self) -> None:
        if not shutil.which("micromamba"):
            raise SetupError(f"{self.app} comes from conda-forge: put micromamba on PATH, then run: {self.advice()}")
        shutil.rmtree(self.folder, ignore_errors=True)
        _run("micromamba", "create", "-y", "-q", "-p", self.folder, "-c", "conda-forge", self.pins)
        (self.folder / _COMPLETE).touch()


@dataclass(frozen=True)
class PyPI(_Environment):
    requirements: Path

    @property
    def pins(self) -> str:
        return self.requirements.read_text(encoding="utf-8")

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    def install(self) -> None:
        uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
        _run(sys.executable, "-m", "venv", "--clear", *(["--without-pip"] if uv else []), self.folder)
        if uv:
            _run(uv, "pip", "install", "-q", "--python", self.python, "-r", self.requirements)
        else:
            _run(self.python, "-m", "pip", "install", "-q", "-r", self.requirements)
        (self.folder / _COMPLETE).touch()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).split())[-600:]
        raise SetupError(f"{shlex.join(map(str, command))} failed: {said}")
