"""Reading the text files that describe a data set."""

import os
from pathlib import Path

from leafsight.errors import DataError

MAX_MEGABYTES = 500


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_MEGABYTES * 1e6:
            raise DataError(f"{file} is over the limit of {MAX_MEGABYTES} MB")
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{file} is not UTF-8 text: save it as UTF-8 (in Excel, as 'CSV UTF-8')") from None
    except OSError as error:
        raise DataError(f"cannot read {file}: {error.strerror}") from error


def listed_path(folder: Path, written: str) -> Path:
    """A path as a file in `folder` lists it, with either kind of slash."""
    return Path(os.path.normpath(folder / written.strip().replace("\\", "/")))
