"""The model behind the API, and the threads that keep its work off the event loop."""

import asyncio
import io
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from PIL import Image

from leafsight.diagnosis.model import Model
from leafsight.diagnosis.record import Diagnosis
from leafsight.errors import ModelError, UsageError
from leafsight.photos.loading import load_photo
from leafsight.photos.threads import core_count
from leafsight.survey.observation import Observation, observe
from leafsight.survey.report import render_report
from leafsight.survey.tally import tally
from leafsight.web.corrections import Corrections
from leafsight.web.limits import Limits, Place, Queue
from leafsight.web.schemas import DiagnoseForm
from leafsight.web.uploads import Upload

PREVIEW_SIDE = 1280


class Service:
    def __init__(self, model: Model, corrections: Path, limits: Limits) -> None:
        self.model, self.limits = model, limits
        self.queue = Queue(limits)
        self.corrections = Corrections(corrections, limits)
        self.finds_leaves = _warm_up(model)
        self._threads = model.threads or core_count()
        self._pool = ThreadPoolExecutor(self._threads)

    def run[*Args, Result](self, work: Callable[[*Args], Result], *args: *Args) -> asyncio.Future[Result]:
        return asyncio.get_running_loop().run_in_executor(self._pool, work, *args)

    def diagnose(self, uploads: list[Upload], form: DiagnoseForm) -> list[Diagnosis]:
        if form.leaves and not self.finds_leaves:
            raise UsageError("This installation has no leaf finder, so it cannot find leaves.")
        photos, crop = [upload.data for upload in uploads], form.crop or None
        if len(photos) == 1 and not form.same_plant:  # spares the usual request a pool of threads
            records = [self.model.diagnose(photos[0], crop=crop, leaves=form.leaves, explain=form.explain)]
        else:
            records = list(self.model.diagnose_many(photos, crop=crop, **form.model_dump(exclude={"crop"})))
        return [replace(record, photo=upload.name) for record, upload in zip(records, uploads, strict=True)]

    async def survey(self, uploads: AsyncIterator[Upload], place: Place, plot: str, crop: str | None) -> str:
        """Judge each photo as it arrives and let it go, so that memory does not grow with the batch."""
        observations: list[Observation] = []
        running: deque[tuple[asyncio.Future[Observation], int]] = deque()
        async for upload in uploads:
            name = upload.name or f"photo {len(observations) + len(running) + 1}"
            running.append((self.run(observe, self.model, upload.data, name, plot, crop), len(upload.data)))
            # The next photo may be of the largest size, and must still fit.
            spare = self.limits.request_bytes - 2 * self.limits.photo_bytes
            while running and (len(running) > self._threads or place.held > spare):
                observation, size = running.popleft()
                observations.append(await observation)
                place.release(size)
        observations += [await observation for observation, _ in running]
        return await self.run(lambda: render_report(tally(observations, self.model.metadata, plot)))


def preview(data: bytes) -> tuple[bytes, tuple[int, int]]:
    """A small upright JPEG of what the model saw, and the size of the upright original."""
    photo = load_photo(data, min_side=PREVIEW_SIDE // 2)
    photo.image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    jpeg = io.BytesIO()
    photo.image.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue(), photo.size


def _warm_up(model: Model) -> bool:
    """Take the first run's delay now, and say whether there is a leaf finder."""
    try:
        model.diagnose(Image.new("RGB", (64, 64)), leaves=True)
    except ModelError:
        return False
    return True
