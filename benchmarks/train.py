"""`leafsight train` with no recipe: beside a plain fine-tune on beans, and as the photos grow in number.

python -m benchmarks.train beans [--photos N] [--seed N]
python -m benchmarks.train scale [--photos N]

Times run from the start of each process, so they include imports, checks and decoding.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common.data import data_folder
from benchmarks.common.made_data import make_mosaics, write_manifest
from benchmarks.common.processes import LEAFSIGHT, run_measured
from benchmarks.common.tables import machine, print_table
from leafsight.datasets.reading import list_dataset
from leafsight.reports.intervals import Rate

GOAL = 0.95
PEER_EPOCHS = 5
# One short pass at a size at which both counts of photos are past what the store keeps in memory.
SCALE_RECIPE = """
size = 32
stored_size = 320
epochs = 1
batch_size = 64
[network]
kind = "timm"
backbone = "test_resnet"
pretrained = false
"""


def fine_tune(manifest: Path, seed: int) -> None:
    """The peer: timm's model and transforms under AdamW, in bf16 where leafsight also uses it."""
    import timm
    import torch
    from PIL import Image

    from leafsight.training.hardware import Hardware

    torch.manual_seed(seed)
    dataset, hardware = list_dataset(manifest), Hardware.detect()
    network = hardware.place(timm.create_model("efficientnet_b0.ra_in1k", pretrained=True, num_classes=3))
    config, conditions = timm.data.resolve_model_data_config(network), dataset.conditions

    def batches(split: str) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        transform = timm.data.create_transform(**config, is_training=split == "train")

        def collate(samples: list) -> tuple[torch.Tensor, torch.Tensor]:
            pixels = torch.stack([transform(Image.open(each.path).convert("RGB")) for each in samples])
            labels = torch.tensor([conditions.index(each.condition) for each in samples])
            return pixels.to(hardware.device, memory_format=torch.channels_last), labels.to(hardware.device)

        return iter(torch.utils.data.DataLoader(dataset.split(split), 32, shuffle=True, collate_fn=collate))

    @torch.no_grad()
    def score(split: str) -> Rate:
        network.eval()
        with hardware.autocast():
            return Rate.of(hit for x, labels in batches(split) for hit in network(x).argmax(1) == labels)

    optimiser = torch.optim.AdamW(network.parameters(), 1e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, PEER_EPOCHS)
    for _ in range(PEER_EPOCHS):
        network.train()
        for pixels, labels in batches("train"):
            with hardware.autocast():
                loss = torch.nn.functional.cross_entropy(network(pixels), labels)
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        schedule.step()
        print(f"validation accuracy {score('val').share:.1%}", flush=True)
    print(score("test"))


def watch(*command: object) -> tuple[list[object], str]:
    """When a command first reports the goal, its accuracies, its whole time, and its last line."""
    started, epochs, lines = time.monotonic(), [], []
    arguments = list(map(str, command))
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout:
            lines.append(line)
            if found := re.search(r"validation accuracy ([\d.]+)%", line):
                epochs.append((time.monotonic() - started, found[1]))
    if process.returncode:
        raise SystemExit("".join(lines[-20:]))
    reached = next((seconds for seconds, percent in epochs if float(percent) >= 100 * GOAL), "never")
    return [reached, " ".join(percent for _, percent in epochs), time.monotonic() - started], lines[
        -1
    ].strip()


def beans(scratch: Path, photos: int | None, seed: int) -> Iterator[list[object]]:
    samples = list_dataset(data_folder() / "beans", crop="bean").samples
    samples = random.Random(0).sample(samples, photos) if photos else samples
    manifest = write_manifest(scratch / "beans.csv", [(s.path, s.condition, s.split) for s in samples])
    figures, _ = watch(*LEAFSIGHT, "train", manifest, "--seed", seed, "--output", scratch / "run")
    scored = run_measured(*LEAFSIGHT, "evaluate", manifest, "--model", scratch / "run", "--format", "json")
    top1 = json.loads("".join(scored.lines))["measures"]["overall"]["top1"]
    yield ["leafsight train", *figures, Rate(top1["count"], top1["total"])]
    code = f"from benchmarks.train import *; fine_tune(Path({str(manifest)!r}), {seed})"
    figures, tested = watch(sys.executable, "-c", code)
    yield ["timm EfficientNet-B0", *figures, tested]


def scale(scratch: Path, photos: int) -> Iterator[list[object]]:
    rows, runs = make_mosaics(scratch, photos), []
    (recipe := scratch / "scale.toml").write_text(SCALE_RECIPE)
    for count in (photos // 10, photos):
        manifest = write_manifest(scratch / "listed.csv", rows[:count])
        output = scratch / f"run-{count}"
        runs.append(
            run := run_measured(*LEAFSIGHT, "train", manifest, "--recipe", recipe, "--output", output)
        )
        growth = (run.peak_mb - runs[0].peak_mb) * 1000 / (count - photos // 10) if runs[1:] else None
        yield [f"{count:,}", run.seconds, run.peak_mb, growth]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=["beans", "scale"])
    parser.add_argument("--photos", type=int, help="default: all the beans, or 100,000 for scale")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.table == "beans":
            header = ["", f"seconds to {GOAL:.0%} on val", "val by epoch, %", "seconds in all", "test"]
            print_table(header, beans(Path(scratch), options.photos, options.seed), machine())
        else:
            header = ["photos", "seconds", "peak MB", "KB for each added photo"]
            title = f"One epoch of a tiny network, so that reading and checking show; {machine()}"
            print_table(header, scale(Path(scratch), options.photos or 100_000), title)


if __name__ == "__main__":
    main()
