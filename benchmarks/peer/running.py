"""Building the peer's environment, and timing the peer in it."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common.phone_photos import repeat_photos
from benchmarks.common.processes import Run, run_measured
from leafsight.photos.threads import core_count, in_order

WORKER = Path(__file__).with_name("worker.py")
DEFAULT_HOME = Path.home() / ".cache" / "leafsight-peer"


class Peer:
    def __init__(self, home: Path) -> None:
        self.home = home.absolute()
        self._python = self.home / "bin" / "python"
        self._env = os.environ | {
            "YOLO_OFFLINE": "1",  # its usage reports, crash reports and downloads all stop offline
            "YOLO_AUTOINSTALL": "0",
            "YOLO_VERBOSE": "0",
            "YOLO_CONFIG_DIR": str(self.home),
            "ORT_DISABLE_TELEMETRY": "1",
        }
        if not (self.home / "name.txt").exists():
            self._build()
        self.name = (self.home / "name.txt").read_text(encoding="utf-8")

    def _build(self) -> None:
        subprocess.run(
            ["uv", "venv", "--quiet", "--allow-existing", "--python", "3.14", self.home], check=True
        )
        install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", self._python]
        subprocess.run([*install, "ultralytics", "onnx", "onnxruntime", "onnxslim"], check=True)
        subprocess.run([self._python, "-P", WORKER, "build"], env=self._env, cwd=self.home, check=True)

    def alone(self, runtime: str, folder: Path, batch: int = 1, *core: int) -> Run:
        """One process. `runtime` is `pt` or `onnx`."""
        model = self.home / f"peer.{runtime}"
        return run_measured(self._python, "-P", WORKER, "predict", model, batch, folder, *core, env=self._env)

    def on_every_core(
        self, runtime: str, photos: Sequence[Path], count: int, batch: int, scratch: Path
    ) -> list[Run]:
        """One process a core, each on `count` photos."""
        folder = scratch / f"peer-{runtime}-{batch}-{count}"
        repeat_photos(photos, folder, count)
        cores = range(core_count())
        return list(in_order(lambda core: self.alone(runtime, folder, batch, core), cores))
