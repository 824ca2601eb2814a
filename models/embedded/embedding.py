"""Sentence embeddings from a small ONNX model, which is downloaded once and then used offline."""

# pyright: reportUnknownMemberType=false, reportUnknownVariableType=false, reportUnknownArgumentType=false

import os
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import httpx
import numpy as np
import platformdirs
from filelock import FileLock
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress

from ...errors import SetupError

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the thresholds were set with these very weights
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_DIMENSIONS = 384
_MAX_TOKENS = 96
_CACHED_TEXTS = 30_000

Vectors = NDArray[np.float32]


class Embedder:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the texts are short, and the browser needs the other cores
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(folder / _WEIGHTS, options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        except Exception:  # neither library has a common error class
            raise SetupError(f"The embedding model in {folder} is damaged: delete the folder and run again.") from None
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._known: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text."""
        return np.array([self._vector(text) for text in texts], dtype=np.float32).reshape(-1, _DIMENSIONS)

    def similarity(self, query: str, texts: Sequence[str]) -> list[float]:
        """The cosine of each text with the query: about 0 when unrelated, above 0.5 when on the same subject."""
        return (self.embed(texts) @ self._vector(query)).tolist()

    def rarity(self, word: str) -> int:
        """The vocabulary is sorted by frequency, and a word that is not in it comes in several pieces."""
        return sum(self._tokenizer.encode(word).ids[1:-1])

    def _vector(self, text: str) -> Vectors:
        text = text[: _MAX_TOKENS * 8].encode(errors="replace").decode()
        with self._lock:
            if text in self._known:
                self._known.move_to_end(text)
                return self._known[text]
        # One text at a time: the model quantises per batch, so a vector would depend on its neighbours.
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = np.asarray(self._session.run(None, inputs)[0])[0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        with self._lock:
            self._known[text] = vector
            if len(self._known) > _CACHED_TEXTS:
                self._known.popitem(last=False)
        return vector


def model_folder() -> Path:
    return Path(os.environ.get("SIRA_MODEL_DIR") or platformdirs.user_cache_path("sira") / "all-MiniLM-L6-v2")


def load_embedder() -> Embedder:
    """The process's one embedder. Raises SetupError when the model is missing and cannot be downloaded."""
    return _load(model_folder())


@cache
def _load(folder: Path) -> Embedder:
    for name in (_TOKENIZER, _WEIGHTS):
        if not (folder / name).is_file():
            _download(name, folder)
    return Embedder(folder)


def _download(name: str, folder: Path) -> None:
    """Not through the hub's client, which retries for minutes when offline and reports what is installed."""
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    target = folder / name
    try:
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
            raise ConnectionError("HF_HUB_OFFLINE is set")
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            if not target.is_file():
                _save(f"{hub}/{MODEL}/resolve/{REVISION}/{name}", target)
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        cause = (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
        raise SetupError(
            f"Cannot download the embedding model {MODEL} from {hub} ({cause}): "
            "check the connection, or set SIRA_MODEL_DIR to a copy of it."
        ) from None


def _save(url: str, target: Path) -> None:
    partial = target.with_suffix(".partial")
    with httpx.stream("GET", url, follow_redirects=True, timeout=httpx.Timeout(60, connect=10)) as response:
        if not response.is_success:
            raise ConnectionError(f"HTTP {response.status_code}")
        if "html" in response.headers.get("content-type", ""):
            raise ConnectionError("a web page came instead of the file")
        bar = Progress("{task.description}", BarColumn(), DownloadColumn(), console=Console(stderr=True))
        with bar, partial.open("wb") as file:
            size = int(response.headers.get("content-length", 0)) or None
            task = bar.add_task(f"Downloading {target.name}", total=size)
            for chunk in response.iter_bytes():
                file.write(chunk)
                bar.update(task, completed=response.num_bytes_downloaded)
    partial.replace(target)
