import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from leafsight.errors import ModelError
from leafsight.modelfile import locating
from leafsight.modelfile.locating import locate_model
from tests.tiny_models import write_classifier


def test_a_bundled_name_a_file_and_a_run_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(locating, "BUNDLED_FOLDER", tmp_path)
    for name in ("edge", "field", "finder", "model"):
        (tmp_path / f"{name}.onnx").touch()
    assert list(locating.bundled_models()) == ["field", "edge", "model", "finder"]
    assert locate_model("edge") == locate_model(str(tmp_path / "edge.onnx")) == tmp_path / "edge.onnx"
    assert locate_model(tmp_path) == tmp_path / "model.onnx"


@pytest.mark.parametrize("name", ["feild", "runs/beans", "runs/beans.onnx", "hf://beans"])
def test_a_mistyped_name_never_reaches_the_hub_client(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(ModelError, match="hf://OWNER/NAME"):
        locate_model(name)


def test_a_repository_needs_the_hub_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(ModelError, match="`hub` extra"):
        locate_model("hf://farm/beans")


@pytest.fixture
def hub(tmp_path):
    """A stand-in for Hugging Face on loopback, with one repository."""
    content = write_classifier(tmp_path / "m.onnx").read_bytes()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            known = self.path == "/farm/beans/resolve/main/model.onnx"
            self.send_response(200 if known else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
            self.send_header("Content-Length", str(len(content) if known else 0))
            self.end_headers()
            return known

        def do_GET(self):
            if self.do_HEAD():
                self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_repository_is_fetched_and_then_works_offline(hub, tmp_path):
    endpoint = f"http://127.0.0.1:{hub.server_port}"
    # The machine's own hub settings are not for the stand-in.
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path / "cache"), "NO_PROXY": "127.0.0.1"}

    def describe(name):
        command = [sys.executable, "-m", "leafsight", "models", name]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    assert "Knows 7 conditions" in describe("hf://farm/beans").stdout
    missing = describe("hf://farm/peas")
    assert missing.returncode == 2
    assert missing.stderr.startswith("leafsight: Cannot get model.onnx from Hugging Face's farm/peas")
    env["HF_HUB_OFFLINE"] = "1"
    assert "Knows 7 conditions" in describe("hf://farm/beans").stdout
