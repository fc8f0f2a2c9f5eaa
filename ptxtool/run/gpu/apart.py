"""A GPU in a helper process. After a fault a process cannot use CUDA again, so each open module
has a helper of its own, and one that has seen no fault serves the next module."""

import os
import select
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any, cast

from ptxtool.device.image import LoadableImage
from ptxtool.device.interface import Device, Limits
from ptxtool.support.errors import InternalError, NoGpu, ToolError, UsageError

_OUTPUTS = (1, 2)
_START = (
    f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m.serve(int(sys.argv[1]))"
)


class _Helper:
    def __init__(self) -> None:
        self.setting = _setting()
        self._socket, its = socket.socketpair()
        with its:
            command = [sys.executable, "-c", _START, str(its.fileno()), *sys.path]
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[its.fileno()])
        self._connection = Connection(os.dup(self._socket.fileno()))
        self.end = weakref.finalize(self, _end, process, self._socket, os.getpid())
        self._lock = threading.Lock()

    def call(self, name: str, *arguments: object) -> Any:
        sys.stdout.flush()
        try:
            with self._lock:
                # pytest, for one, changes where output goes.
                socket.send_fds(self._socket, [b"."], _OUTPUTS)
                self._connection.send((name, arguments))
                result = self._connection.recv()
        except (EOFError, OSError):
            self.end()
            raise InternalError("the process that held the GPU has died") from None
        except BaseException:  # an interrupt, and the kernel may never end
            self.end()
            raise
        if isinstance(result, Exception):
            raise result
        return result


_idle: list[_Helper] = []


def _setting() -> object:
    return os.getpid(), sorted(each for each in os.environ.items() if each[0].startswith("CUDA_"))


def _end(process: subprocess.Popen[bytes], channel: socket.socket, owner: int) -> None:
    channel.close()
    if os.getpid() == owner:
        process.kill()
        process.wait()


class _Proxy:
    """Stands for the helper's `Gpu`, and passes on each call of a `Device`."""

    services = None

    def __init__(self, image: LoadableImage, limits: Limits) -> None:
        helper = _idle.pop() if _idle else None
        self._helper = helper if helper and helper.setting == _setting() else _Helper()
        try:
            self.description = self._helper.call("open", image.data, image.name, limits)
        except NoGpu:
            _idle[:] = [self._helper]
            raise

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments: self._helper.call(name, *arguments)

    def launch(self, *arguments: object) -> float:
        try:
            return float(self._helper.call("launch", *arguments))
        except ToolError as error:
            if not isinstance(error, UsageError):  # which left the GPU untouched
                self._helper.end()
            raise

    def close(self) -> None:
        if self._helper.end.alive:
            self._helper.call("close")
            _idle[:] = [self._helper]


def gpu_apart(image: LoadableImage, limits: Limits) -> Device:
    return cast(Device, _Proxy(image, limits))


def serve(descriptor: int) -> None:
    from ptxtool.run.gpu.context import Gpu

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    channel, connection = socket.socket(fileno=descriptor), Connection(os.dup(descriptor))
    threading.Thread(target=_leave_with_the_caller, args=[descriptor], daemon=True).start()
    gpu = None
    while outputs := socket.recv_fds(channel, 1, len(_OUTPUTS))[1]:
        _redirect(outputs)
        name, arguments = connection.recv()
        try:
            if name == "open":
                gpu = Gpu(LoadableImage(*arguments[:2]), arguments[2])
            result = gpu.description if gpu and name == "open" else getattr(gpu, name)(*arguments)
        except Exception as error:
            result = error
        # Whoever reads the caller's output waits for all who could write to it.
        _redirect([os.open(os.devnull, os.O_WRONLY) for _ in _OUTPUTS])
        connection.send(result)


def _redirect(outputs: Sequence[int]) -> None:
    for own, given in zip(_OUTPUTS, outputs, strict=True):
        os.dup2(given, own)
        os.close(given)


def _leave_with_the_caller(descriptor: int) -> None:
    watch = select.poll()
    watch.register(descriptor, select.POLLHUP)
    watch.poll()
    os._exit(0)
