"""Runs a program by the protocol of LLVM's GPU libc: _begin, _start, _end."""

import struct
from collections.abc import Sequence

from ptxtool.device.image import LoadableImage
from ptxtool.device.interface import Device, Exit, Geometry, exit_status
from ptxtool.run.services.clients import connected
from ptxtool.support.errors import InputError, message

_ONE_THREAD = Geometry()
_INT, _POINTER = struct.Struct("<i").pack, struct.Struct("<Q").pack


def run_program(
    device: Device,
    image: LoadableImage,
    geometry: Geometry,
    argv: Sequence[bytes],
    envp: Sequence[bytes],
) -> int:
    """The program's exit status."""
    status = device.allocate(_INT(0), "the exit status")
    main = [_INT(len(argv)), _strings(device, argv, "argv"), _strings(device, envp, "envp")]
    steps = [("_begin", _ONE_THREAD, main), ("_start", geometry, [*main, _POINTER(status)])]
    # LLVM 19's _end takes main's result, and exits with it.
    ends_with_status = bool(device.parameters("_end"))
    steps.append(("_end", _ONE_THREAD, [_INT(0)] * ends_with_status))
    for kernel, _, arguments in reversed(steps):
        _require(device, image, kernel, arguments)
    if _fill_table(device, image, "init"):
        steps.insert(0, ("nvptx$device$init", _ONE_THREAD, []))
    if _fill_table(device, image, "fini"):
        steps.append(("nvptx$device$fini", _ONE_THREAD, []))
    with connected(device, image) as device.services:
        for kernel, shape, arguments in steps:
            if kernel != "_end" and exit_status(device) is not None:
                continue  # our _end knows what is left to do after exit()
            given = [device.read(status, 4)] if kernel == "_end" and arguments else arguments
            try:
                device.launch(kernel, shape, given)
            except Exit as early:
                return int(early.args[0])
    stopped = exit_status(device)
    return device.read(status, 1)[0] if stopped is None else stopped & 0xFF


def _require(device: Device, image: LoadableImage, kernel: str, arguments: list[bytes]) -> None:
    parameters = device.parameters(kernel)
    if parameters is None:
        raise InputError(
            message(
                f"{image.name} is not a program: it has no start-up kernel '{kernel}'",
                "link it with a main(), or launch its kernels with ptxtool.run.launch()",
            )
        )
    if [each.size for each in parameters] != [len(each) for each in arguments]:
        raise InputError(
            message(
                f"{image.name}: the start-up kernel '{kernel}' has the wrong parameters",
                "expected _begin(argc, argv, envp), _start(argc, argv, envp, status),"
                " and _end() or _end(status)",
            )
        )


def _strings(device: Device, strings: Sequence[bytes], label: str) -> bytes:
    """A pointer to a null-terminated array of C strings."""
    addresses = [device.allocate(text + b"\0", f"{label}[{i}]") for i, text in enumerate(strings)]
    return _POINTER(device.allocate(b"".join(map(_POINTER, [*addresses, 0])), label))


def _fill_table(device: Device, image: LoadableImage, kind: str) -> bool:
    """Stock LLVM leaves it to the loader to gather and sort constructors and destructors."""
    if device.parameters(f"nvptx$device${kind}") is None:
        return False
    names = [name for name in image.names() if name.startswith(f"__{kind}_array_object_")]
    names.sort(key=lambda name: int(name.rpartition("_")[2]))
    table = b"".join(device.read(*each) for each in map(device.variable, names) if each)
    if table:
        start = device.allocate(table, f"the {kind} array")
        for bound, address in ("start", start), ("end", start + len(table)):
            if variable := device.variable(f"__{kind}_array_{bound}"):
                device.write(variable[0], _POINTER(address))
    return True
