"""The types of kernels' parameters, from an image's debug information."""

import io
import re
from collections.abc import Mapping
from inspect import signature
from typing import Any

from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo

from ptxtool.formats.elf import Elf

_SECTION = re.compile(r"\.section\s+\.(debug_(?:info|abbrev|str))\s*\{([^}]*)\}")
_DATA = re.compile(r"\.b(8|16|32|64)\s+([^\n]+)")
_TRANSPARENT = ("typedef", "const_type", "volatile_type", "restrict_type")


def sections_in_ptx(text: str) -> dict[str, bytes]:
    """Of an address only the offset is kept, which is all that types refer to each other by."""
    sections: dict[str, bytes] = {}
    for name, body in _SECTION.findall(text):
        sections[name] = sections.get(name, b"") + b"".join(
            _number(item).to_bytes(int(bits) // 8, "little")
            for bits, items in _DATA.findall(body)
            for item in items.split(",")
        )
    return sections


def _number(item: str) -> int:
    last = item.rpartition("+")[2].strip()
    return int(last, 0) if last[:1].isdigit() else 0


def sections_in_cubin(cubin: bytes) -> dict[str, bytes]:
    elf = Elf(cubin)
    return {name[1:]: elf.data(name) for name in elf.sections if name.startswith(".debug_")}


def parameter_types(sections: Mapping[str, bytes]) -> dict[str, list[str]]:
    """By symbol. A type that is neither a name nor a pointer to one is empty."""
    described = dict.fromkeys(signature(DWARFInfo).parameters) | {
        f"{name}_sec": DebugSectionDescriptor(io.BytesIO(data), name, 0, len(data), 0)
        for name, data in sections.items()
        if name in ("debug_info", "debug_abbrev", "debug_str")
    }
    arguments: dict[str, Any] = described | {"config": DwarfConfig(True, "x64", 8)}
    return {
        _text(entry, "MIPS_linkage_name") or _text(entry, "linkage_name") or _text(entry, "name"): [
            _type_of(child)
            for child in entry.iter_children()
            if child.tag == "DW_TAG_formal_parameter"
        ]
        for unit in DWARFInfo(**arguments).iter_CUs()
        for entry in unit.iter_DIEs()
        if entry.tag == "DW_TAG_subprogram" and "DW_AT_low_pc" in entry.attributes
    }


def _text(entry: Any, attribute: str) -> str:
    found = entry.attributes.get(f"DW_AT_{attribute}")
    return str(found.value.decode(errors="replace")) if found else ""


def _type_of(entry: Any) -> str:
    if "DW_AT_type" not in entry.attributes:
        return "void"
    inner = entry.get_DIE_from_attribute("DW_AT_type")
    tag = inner.tag.removeprefix("DW_TAG_")
    if tag in _TRANSPARENT:
        return _type_of(inner)
    return f"{_type_of(inner) or 'void'}*" if tag == "pointer_type" else _text(inner, "name")
