"""From what a user calls a model to its file."""

import os
import re
from pathlib import Path

from leafsight.errors import ModelError

BUNDLED_FOLDER = Path(__file__).parent / "bundled"
DEFAULT_MODEL = "field"
FINDER = "finder"
MODEL_FILE = "model.onnx"

# Only this prefix reaches the network: a bare `owner/name` could be a mistyped local path.
HUB_PREFIX = "hf:"
HUB_NAME = r"hf:(?://)?(?P<repository>[\w.-]+/[\w.-]+)(?:@(?P<revision>[\w.-]+))?(?:/(?P<file>.+))?"


def bundled_models() -> dict[str, Path]:
    """The models inside the package, by name, the default first and the finder last."""
    paths = sorted(
        BUNDLED_FOLDER.glob("[!.]*.onnx"), key=lambda p: (p.stem != DEFAULT_MODEL, p.stem == FINDER, p)
    )
    return {path.stem: path for path in paths}


def locate_model(model: str | os.PathLike[str]) -> Path:
    """The file for a bundled name, a path, a training run's folder, or `hf://owner/name`."""
    bundled = bundled_models()
    if isinstance(model, str):
        if model in bundled:
            return bundled[model]
        if model.startswith(HUB_PREFIX):
            return _download(model)
    path = Path(model)
    if path.is_dir():
        path /= MODEL_FILE
    if not path.is_file():
        names = ", ".join(name for name in bundled if name != FINDER)
        raise ModelError(
            f"There is no model at {path}. Give a bundled name ({names}), an .onnx file, "
            "or hf://OWNER/NAME for a Hugging Face repository."
        )
    return path


def _download(name: str) -> Path:
    parts = re.fullmatch(HUB_NAME, name)
    if parts is None:
        raise ModelError(f"{name} names no repository: write hf://OWNER/NAME, or hf://OWNER/NAME/FILE.onnx.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from huggingface_hub import hf_hub_download
    except ModuleNotFoundError:
        raise ModelError(
            f"{name} needs the `hub` extra. In leafsight's folder, run `uv run --extra hub leafsight ...`."
        ) from None

    file = parts["file"] or MODEL_FILE
    try:
        return Path(hf_hub_download(parts["repository"], file, revision=parts["revision"]))
    except Exception as error:  # the client raises its own, its HTTP library's and its transfer library's
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"Cannot get {file} from Hugging Face's {parts['repository']}: {cause}") from error
