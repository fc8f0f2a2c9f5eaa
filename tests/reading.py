"""Read results back with tools that are not ours."""

import io
import re

from elftools.elf.elffile import ELFFile
from support import CUDA, run


def elf(path):
    return ELFFile(io.BytesIO(path.read_bytes()))


def symbols(cubin, kind=None):
    """The names in a cubin, repeats included; `kind` is FUNC or OBJECT."""
    table = elf(cubin).get_section_by_name(".symtab")
    defined = (s for s in table.iter_symbols() if s["st_shndx"] != "SHN_UNDEF")
    return [s.name for s in defined if not kind or s["st_info"]["type"] == f"STT_{kind}"]


def section_names(cubin):
    return {section.name for section in elf(cubin).iter_sections()}


def dwarf_entries(cubin, tag):
    """Pairs of a name and the attributes of that debug entry."""
    dwarf = elf(cubin).get_dwarf_info(relocate_dwarf_sections=False)
    for unit in dwarf.iter_CUs():
        for entry in unit.iter_DIEs():
            if entry.tag == tag and "DW_AT_name" in entry.attributes:
                values = {name: item.value for name, item in entry.attributes.items()}
                yield values["DW_AT_name"].decode(), values


def source_lines(cubin):
    """The (file name, line) pairs that the machine code is attributed to."""
    listing = run(CUDA / "bin" / "nvdisasm", "--print-line-info", cubin).stdout
    return {(name, int(n)) for name, n in re.findall(r'([^/"]+)", line (\d+)', listing)}


def cuobjdump(*arguments):
    return run(CUDA / "bin" / "cuobjdump", *arguments).stdout
