"""agent-browser and Playwright MCP, as the speed benchmark drives them. `npm/` locks their versions."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ..errors import SetupError
from ..tools.browser.launch import find_chromium

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_LOCKED = Path(__file__).with_name("npm")
_INSTALLED = user_cache_path("sira") / "peers"
_MODULES = _INSTALLED / "node_modules"
_BUTTON = re.compile(r'button "Count".*?\bref=(\w+)')
_PATIENCE_SECONDS = 120


def install() -> None:
    stamp, lock = _MODULES / ".installed", (_LOCKED / "package-lock.json").read_bytes()
    if stamp.exists() and stamp.read_bytes() == lock:
        return
    if not (npm := shutil.which("npm")):
        raise SetupError("The speed benchmark needs node and npm: run `make setup-all`.")
    shutil.copytree(_LOCKED, _INSTALLED, dirs_exist_ok=True)
    quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
    done = subprocess.run([npm, "ci", *quietly], cwd=_INSTALLED, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SetupError(f"npm could not install the peers: {done.stderr[-500:]}")
    _native_program().chmod(0o755)
    stamp.write_bytes(lock)


class AgentBrowser:
    """Its native program is called directly, as after a global install: the Node wrapper would slow each command."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._environment = _environment(folder) | {
            "AGENT_BROWSER_SOCKET_DIR": folder,
            "AGENT_BROWSER_EXECUTABLE_PATH": find_chromium(),
            "AGENT_BROWSER_ARGS": f"--no-sandbox\n{LOOPBACK_ONLY}",
            "AGENT_BROWSER_NO_VERSION_CHECK": "1",
            "AGENT_BROWSER_IDLE_TIMEOUT_MS": str(1000 * _PATIENCE_SECONDS),  # its daemon would outlive a killed run
        }

    def open(self, url: str) -> None:
        self._run("open", url)

    def fit(self) -> None:
        self._run("set", "viewport", "1280", "800")

    def observe(self) -> str:
        return _button_in(self._run("snapshot", "-i"))

    def click(self, ref: str) -> None:
        self._run("click", f"@{ref}")

    def number(self, expression: str) -> int:
        return int(self._run("eval", expression))

    def close(self) -> None:
        self._run("close")

    def _run(self, *words: str) -> str:
        done = subprocess.run(
            [_native_program(), *words],
            cwd=self._folder,
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"agent-browser {words[0]} failed: {done.stderr or done.stdout}")
        return done.stdout


class PlaywrightMcp:
    """Spoken to in bare JSON-RPC, so that no client library's time counts against it."""

    def __init__(self, folder: str) -> None:
        config = Path(folder, "config.json")
        config.write_text(json.dumps({"browser": {"launchOptions": {"args": [LOOPBACK_ONLY]}}}))
        command = ["node", str(_MODULES / "@playwright/mcp/cli.js"), "--config", str(config)]
        command += ["--headless", "--isolated", "--no-sandbox", "--executable-path", find_chromium()]
        command += ["--viewport-size", "1280x800", "--timeout-settle", "0", "--snapshot-mode", "none"]
        command += ["--timeout-action", str(1000 * _PATIENCE_SECONDS)]
        self._numbers = count(1)
        self._server = subprocess.Popen(
            command, cwd=folder, env=_environment(folder), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        client = {"name": "sira-bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._say(method="notifications/initialized")

    def open(self, url: str) -> None:
        self._call("browser_navigate", url=url)

    def fit(self) -> None:
        """A flag has set its viewport."""

    def observe(self) -> str:
        return _button_in(self._call("browser_snapshot"))

    def click(self, ref: str) -> None:
        self._call("browser_click", element="Count", target=ref)

    def number(self, expression: str) -> int:
        return int(self._call("browser_evaluate", function=f"() => {expression}").splitlines()[1])

    def close(self) -> None:
        self._server.communicate(timeout=_PATIENCE_SECONDS)

    def _call(self, tool: str, **arguments: str) -> str:
        result = self._ask("tools/call", name=tool, arguments=arguments)
        text = "\n".join(part.get("text", "") for part in result["content"])
        if result.get("isError"):
            raise RuntimeError(f"Playwright MCP's {tool} failed: {text}")
        return text

    def _ask(self, method: str, **params: object) -> Any:
        self._say(id=(number := next(self._numbers)), method=method, params=params)
        for reply in map(json.loads, self._server.stdout or ()):
            if reply.get("id") == number and "method" not in reply:
                return reply["result"]
        raise RuntimeError("Playwright MCP ended without an answer.")

    def _say(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._server.stdin, flush=True)


Peer = AgentBrowser | PlaywrightMcp


@contextmanager
def running(kind: type[Peer]) -> Generator[Peer]:
    with tempfile.TemporaryDirectory(prefix="peer-", ignore_cleanup_errors=True) as folder:
        peer = kind(folder)
        try:
            yield peer
        finally:
            peer.close()


def _native_program() -> Path:
    machine = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x64"
    return _MODULES / "agent-browser" / "bin" / f"agent-browser-{sys.platform}-{machine}"


def _environment(folder: str) -> dict[str, str]:
    """With no proxy, and none of the user's own settings for either tool."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and not name.startswith(("AGENT_BROWSER_", "PLAYWRIGHT_MCP_"))
    }
    return kept | {"TMPDIR": folder}


def _button_in(snapshot: str) -> str:
    if not (found := _BUTTON.search(snapshot)):
        raise RuntimeError(f"The snapshot does not show the button: {snapshot[:300]}")
    return found[1]
