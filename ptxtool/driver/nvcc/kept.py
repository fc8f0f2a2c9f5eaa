"""--keep: an object's device code, in files with the names that nvcc gives them."""

from pathlib import Path

from ptxtool.driver.both_sides import FATBIN
from ptxtool.formats.elf import Elf
from ptxtool.formats.fatbin import read_fatbin
from ptxtool.inputs.objects import code_in
from ptxtool.support.files import write_atomically
from ptxtool.target.arch import Arch


def keep_device_code(made: Path, folder: Path, stem: str) -> None:
    data = made.read_bytes()
    fatbin = Elf(data).data(FATBIN)
    pieces = [(each.form, each.arch, each.data) for each in code_in(str(made), ".o", data)]
    entries = read_fatbin(fatbin, str(made)) if fatbin else []
    pieces += [(each.kind, Arch(each.arch, each.suffix), each.payload) for each in entries]
    files = {"o": data} | ({"fatbin": fatbin} if fatbin else {})
    has_one_ptx = [form for form, _, _ in pieces].count("ptx") == 1
    for form, arch, contents in pieces:
        virtual = "" if has_one_ptx else f"{arch}.".replace("sm_", "compute_")
        files[f"{virtual}ptx" if form == "ptx" else f"{arch}.{form.replace('bitcode', 'bc')}"] = (
            contents
        )
    folder.mkdir(parents=True, exist_ok=True)
    for ending, contents in files.items():
        if ending != "o" or not (folder / f"{stem}.o").exists():
            write_atomically(folder / f"{stem}.{ending}", contents)
