import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import sira

ROOT = Path(sira.__file__).parent
NOT_SHIPPED = ("tests", "docs", "notebooks", "scripts", "examples", ".ci")


def python(*args, **options):
    return subprocess.run([sys.executable, *args], check=True, capture_output=True, text=True, **options).stdout


def test_the_wheel_holds_every_source_file_under_sira_and_runs_elsewhere(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "outputs", "node_modules")
    shutil.copytree(ROOT, source, ignore=left_out)
    files = [path.relative_to(source) for path in source.rglob("*") if path.is_file()]
    packages = {file.parts[0] for file in files if file.name == "__init__.py"} - set(NOT_SHIPPED)
    wanted = {
        f"sira/{file.as_posix()}"
        for file in files
        if file.parts[0] in packages or (file.match("*.py") and len(file.parts) == 1)
    }

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted | {"sira/py.typed"}
        wheel.extractall(installed)

    (installed / "state.py").write_text("raise SystemExit('the app has its own state.py')")
    script = "import sira; print(sira.__file__, sira.create_sira('embedded').get_graph(xray=True).draw_mermaid())"
    out = python("-c", script, cwd=installed)
    assert str(installed) in out
    assert "simulate" in out


def test_importing_changes_nothing_and_every_public_name_loads(tmp_path):
    script = """
import logging, os, signal, sys, threading
state = lambda: (dict(os.environ), logging.root.handlers[:], signal.getsignal(signal.SIGTERM), threading.active_count())
before = state()
import sira
assert "pydantic" not in sys.modules
for name in sira.__all__:
    getattr(sira, name)
assert state() == before
print(sorted({"browser_use", "torch", "onnxruntime", "ray"} & sys.modules.keys()))
"""
    assert python("-c", script, cwd=tmp_path).strip() == "[]"
