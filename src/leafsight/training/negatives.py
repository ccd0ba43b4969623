"""Teaches `Polarity` without labels: most photos are not negatives, so the odd ones out are."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from leafsight.networks.polarity import THUMBNAIL_SIDE, Polarity
from leafsight.training.hardware import Hardware
from leafsight.training.store import PhotoStore

MOST_PHOTOS = 3000
STEPS = 400
BATCH = 64


def fit_polarity(
    polarity: Polarity, leaves: Sequence[Path], not_leaves: Sequence[Path], share: float, seed: int
) -> None:
    """`share` is the most of the photos that may be negatives."""
    random = np.random.default_rng(seed)
    paths = [leaves[i] for i in random.permutation(len(leaves))[:MOST_PHOTOS].tolist()] + list(not_leaves)
    store = PhotoStore(paths, THUMBNAIL_SIDE, Hardware(torch.device("cpu"), bf16=False))
    # Its own seed, so that a resumed run, which draws other numbers before this, gets the same weights.
    torch.manual_seed(seed)
    polarity.load_state_dict(Polarity().state_dict())
    optimiser = torch.optim.AdamW(polarity.requires_grad_().parameters(), 1e-2)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = 1e-2 * (1 - step / STEPS)
        gain = torch.from_numpy(random.uniform(0.9, 1.1, (BATCH, 3, 1, 1)).astype(np.float32))
        logits = polarity.logit((store[random.integers(len(paths), size=BATCH)] * gain).clamp(0, 1))
        # The likelihood when some of the photos are negatives, which bounds their pull.
        loss = -(share + (1 - 2 * share) * logits.sigmoid()).log().mean()
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    polarity.requires_grad_(False).zero_grad()
