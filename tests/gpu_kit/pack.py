"""Makes a folder of recorded cases into a kit, and finds what it lacks."""

import re
import shutil
from pathlib import Path

import elftools
from gpu_kit.shipped.store import Store

import ptxtool
from ptxtool.device.image import LoadableImage
from ptxtool.formats.fatbin import is_fatbin, read_fatbin

AREAS = {"instructions", "joins", "repairs", "library", "host services", "kernels", "faults"}
AREAS |= {"Debug", "timing"}
_MOST_BYTES = 50_000_000
_FOR_A_DEBUGGER = {"brkpt"}
_OPCODE = re.compile(r"(?<=[\s;])[a-z]\w*(?=[\s.;])")
_HERE = Path(__file__).parent


def start(folder):
    """Only an earlier kit is ever replaced."""
    if (folder / "gpu_kit" / "shipped").is_dir():
        for name in "cases", "images", "gpu_kit", "ptxtool", "elftools":
            shutil.rmtree(folder / name, ignore_errors=True)
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ValueError(f"{folder} is neither empty nor a GPU kit; name a new folder")
    skipped = shutil.ignore_patterns("__pycache__", "data")
    shutil.copytree(_HERE / "shipped", folder / "gpu_kit" / "shipped", ignore=skipped)
    (folder / "gpu_kit" / "shipped" / "run").replace(folder / "run")
    for package in ptxtool, elftools:  # the second reads a Debug image's types
        shutil.copytree(Path(package.__file__).parent, folder / package.__name__, ignore=skipped)


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def shortcomings(folder):
    from ptxtool.emulator.instructions.table import _RULES

    store = Store(folder)
    entries = [entry for group in store.groups() for entry in store.entries(group)]
    if missing := AREAS - {entry.area for entry in entries}:
        yield f"it has no case for: {', '.join(sorted(missing))}"
    used = set(_FOR_A_DEBUGGER)
    for name in {entry.case.image for entry in entries}:
        image = store.image(name)
        if is_fatbin(image) and any(each.compressed for each in read_fatbin(image, name)):
            yield f"the image {name} is compressed, and a kit has nothing to read that with"
        used.update(_OPCODE.findall(LoadableImage(image).ptx.text))
    if missing := _RULES.keys() - used:
        yield f"no image has the instructions: {', '.join(sorted(missing))}"
    if size(folder) > _MOST_BYTES:
        yield f"it has {size(folder)} bytes, over the limit of {_MOST_BYTES}"
