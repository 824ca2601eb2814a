"""The model is downloaded once, from a hub that the test serves."""

import pytest

from sira.errors import SetupError
from sira.models.embedded.embedding import MODEL, REVISION, load_embedder, model_folder
from support.site import Reply

FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


@pytest.fixture
def hub(site, tmp_path, monkeypatch):
    load_embedder()
    for name in FILES:
        file = (model_folder() / name).read_bytes()
        site[f"/{MODEL}/resolve/{REVISION}/{name}"] = Reply(file, headers={"Content-Type": "application/octet-stream"})
    monkeypatch.setenv("HF_ENDPOINT", site.origin)
    monkeypatch.setenv("SIRA_MODEL_DIR", str(tmp_path / "model"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    return site


def test_a_failed_download_is_one_line_and_the_next_fetches_only_what_is_missing(hub, capfd):
    path = f"/{MODEL}/resolve/{REVISION}/{FILES[1]}"
    weights, hub[path] = hub.pages[path], Reply("Busy", 503)
    with pytest.raises(SetupError, match=r"^Cannot download the embedding model .*HTTP 503.*$"):
        load_embedder()
    hub[path] = weights
    near, far = load_embedder().similarity("Can I get a refund?", ["Returns and your money back", "Opening hours"])
    assert near > far + 0.2
    assert len(hub.hits) == 3
    out, err = capfd.readouterr()
    assert (out, "Downloading" in err) == ("", True)


def test_a_damaged_copy_is_named(hub):
    hub[f"/{MODEL}/resolve/{REVISION}/{FILES[1]}"] = Reply(
        b"junk", headers={"Content-Type": "application/octet-stream"}
    )
    with pytest.raises(SetupError, match="is damaged"):
        load_embedder()
