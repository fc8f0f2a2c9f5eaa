"""Finds the clients that an image has, by their symbols, and connects each to the host."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from ptxtool.device.image import LoadableImage
from ptxtool.device.interface import Device, Services
from ptxtool.run.services.ports import Ports
from ptxtool.support.errors import InputError, message

_OURS = "__ptxtool_host"
_LLVMS = {"__llvm_libc_rpc_client": 19, "__llvm_rpc_client": 22}  # the first points at its client
_OUR_PORTS, _LLVMS_PORTS = 64, 256


@contextmanager
def connected(device: Device, image: LoadableImage) -> Iterator[Services | None]:
    """None for a program that asks nothing of the host."""
    found: list[Ports] = []
    prompt = range(0)
    with ExitStack() as stack:
        if client := _client(device, image, _OURS):
            from ptxtool.run.services import system

            own = stack.enter_context(closing(system.System()))
            found.append(Ports(device.share, own.answer, _OUR_PORTS, system.PACKET_SIZE))
            device.write(client, found[-1].client)
            prompt = found[-1].inboxes
        for symbol, version in _LLVMS.items():
            if client := _client(device, image, symbol):
                from ptxtool.run.services.llvm import LlvmLibc

                libc = stack.enter_context(closing(LlvmLibc(version, device)))
                found.append(Ports(device.share, libc.answer, _LLVMS_PORTS))
                device.write(client, found[-1].client)
        yield Services(lambda: sum(each.serve() for each in found), prompt) if found else None


def _client(device: Device, image: LoadableImage, symbol: str) -> int | None:
    if not (variable := device.variable(symbol)):
        return None
    address, size = variable
    if _LLVMS.get(symbol) == 19 and size == 8:
        address = int.from_bytes(device.read(address, 8), "little")
        others = filter(None, map(device.variable, image.names()))
        size = next((size for at, size in others if at == address), Ports.CLIENT_SIZE)
    if size != Ports.CLIENT_SIZE:
        raise InputError(
            message(
                f"{image.name}: '{symbol}' is a client of unknown layout, with {size} bytes",
                f"those of LLVM 19 and 22 have {Ports.CLIENT_SIZE}; link with the libc of either",
            )
        )
    return address
