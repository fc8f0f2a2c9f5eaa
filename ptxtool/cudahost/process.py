"""What CUDA keeps for one process of the program, and for each of its threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from queue import SimpleQueue

from ptxtool.cudahost.allocations import Allocations
from ptxtool.cudahost.channel import Channel, Tool
from ptxtool.cudahost.modules import Kernel, Module, Variable
from ptxtool.cudahost.session import Session
from ptxtool.cudahost.status import Refusal, Status, require
from ptxtool.cudahost.streams import Stream, Streams, Work, wait_for
from ptxtool.device.interface import Geometry
from ptxtool.emulator.context import Context
from ptxtool.emulator.faults import Cause, Fault
from ptxtool.emulator.launch import Launch
from ptxtool.emulator.loaded import LoadedModule
from ptxtool.support.errors import InputError

STACK, PRINTF_BUFFER, HEAP = range(3)  # cudaLimit
PRIMARY_CONTEXT = 0x1000
_STATUS_OF = {
    Cause.TRAP: Status.LAUNCH_FAILURE,
    Cause.ASSERTION: Status.ASSERT,
    Cause.MISALIGNED: Status.MISALIGNED_ADDRESS,
    Cause.WILD: Status.ILLEGAL_ADDRESS,
    Cause.DEADLOCK: Status.LAUNCH_FAILURE,
    Cause.RACE: Status.LAUNCH_FAILURE,
    Cause.NOT_EMULATED: Status.NOT_SUPPORTED,
}
_THE_PROGRAMS_TO_HANDLE = (Cause.TRAP, Cause.ASSERTION)


class Process:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.lock = threading.RLock()
        self.handles: dict[int, object] = {}
        self._numbers = count(2 * PRIMARY_CONTEXT, 16)
        self.registered: dict[int, Kernel | Variable] = {}  # by the host's address for each
        self.is_initialised = False  # the driver
        self.retained = 0  # the primary context
        self.fault = self.sticky = 0  # a kernel's status; and the same, once it could be noticed
        self.printed: deque[tuple[int, bytes]] = deque()
        self.strings: dict[str, int] = {}  # that the program has been given for good
        self.helpers: SimpleQueue[Channel] = SimpleQueue()
        self._has_helper = False
        self.reset()

    def reset(self) -> None:
        given = self.session.limits
        # With a GPU's defaults. The others are for launches from kernels, and for caches.
        self.limits = {
            STACK: given.stack_size or 1024,
            PRINTF_BUFFER: 1 << 20,
            HEAP: given.heap_size,
        }
        self.limits |= {3: 2, 4: 2048, 5: 64, 6: 0}
        self.device_flags = self.cache_config = 0
        self.context = Context(given, lambda *printed: self.printed.append(printed))
        self.allocations, self.streams = Allocations(self.context.memory), Streams()
        self.handles = {n: each for n, each in self.handles.items() if isinstance(each, Module)}
        for module in self.modules():
            module.loaded, module.kernels = None, {}

    def forked(self) -> Process:
        """A child has what the program registered, and nothing that it did."""
        child, copies = (
            Process(self.session),
            {m: Module(m.code, None, m.managed) for m in self.modules()},
        )
        child.handles = {n: copies[m] for n, m in self.handles.items() if isinstance(m, Module)}
        child._numbers = count(next(self._numbers), 16)
        child.registered = {
            address: type(each)(copies[each.module], each.name)
            for address, each in list(self.registered.items())
        }
        return child

    def modules(self) -> list[Module]:
        return [each for each in list(self.handles.values()) if isinstance(each, Module)]

    @cached_property
    def architecture(self) -> int:
        return self.session.architecture([each.code.architecture for each in self.modules()])

    def handle_for(self, thing: object) -> int:
        self.handles[number := next(self._numbers)] = thing
        return number

    def get[Handled](self, kind: type[Handled], handle: int) -> Handled:
        if not isinstance(found := self.handles.get(handle), kind):
            raise Refusal(Status.INVALID_HANDLE)
        return found

    def stream(self, handle: int) -> Stream:
        """A thread's own default stream is the legacy one, which only orders more."""
        return self.streams.default if handle < 3 else self.get(Stream, handle)

    def load(self, module: Module, channel: Channel) -> LoadedModule:
        with self.lock:
            if not module.loaded:
                module.loaded = loaded = self._loaded(module)
                for variable in loaded.ptx.variables.values():
                    if variable.is_managed and (place := loaded.symbols.variable(variable.name)):
                        self.allocations.share(channel, *place)
            return module.loaded

    def _loaded(self, module: Module) -> LoadedModule:
        # Without --arch, a program may load at last what its file gave no hint of.
        require(module.code.architecture <= (self.session.chosen or 1000), Status.NO_IMAGE)
        try:
            return LoadedModule(self.context, module.code.ptx, counts_calls=True)
        except InputError as error:
            self.session.fail(str(error))
            raise Refusal(
                Status.INVALID_PTX if module.code.architecture else Status.NO_IMAGE
            ) from None

    def submit(
        self, stream: Stream, task: Callable[[], object], *, is_kernel: bool = False
    ) -> Work:
        """After a fault the device does nothing more."""
        return self.streams.submit(stream, lambda: self.fault or task(), is_kernel=is_kernel)

    def run(self, module: LoadedModule, launch: Launch) -> None:
        held = {}
        if self.allocations.shadows:
            with self.helper() as channel:
                held = self.allocations.fill_shadows(channel)
        try:
            module.run(launch)
        except (Fault, InputError) as error:
            cause = error.cause if isinstance(error, Fault) else Cause.NOT_EMULATED
            self.session.has_failed |= cause not in _THE_PROGRAMS_TO_HANDLE
            self.session.say("error", str(error))
            self.fault = _STATUS_OF[cause]
        if held:
            with self.helper() as channel:
                self.allocations.write_back(channel, held)

    def wait(self, work: Iterable[Work | None]) -> None:
        wait_for(work)
        self.sticky = self.fault
        if self.sticky:
            raise Refusal(self.sticky)

    def synchronise(self, stream: Stream | None = None) -> None:
        self.wait(self.streams.unfinished(stream))

    def call_back(self, function: int, *arguments: int) -> None:
        with self.helper() as channel:
            channel.call(function, *arguments)

    def start_helper(self, channel: Channel) -> None:
        with self.lock:
            if not self._has_helper:
                require(channel.use(Tool.START_HELPER), Status.OUT_OF_MEMORY)
                self._has_helper = True

    @contextmanager
    def helper(self) -> Iterator[Channel]:
        channel = self.helpers.get()
        try:
            yield channel
        finally:
            self.helpers.put(channel)


@dataclass
class Caller:
    """One thread of the program."""

    process: Process
    channel: Channel
    name: str = ""  # of the call that it is in
    last_error: int = 0
    contexts: list[int] = field(default_factory=list)
    configurations: list[tuple[Geometry, int]] = field(default_factory=list)  # of <<<...>>>

    @property
    def is_in_driver(self) -> bool:
        return not self.name.lstrip("_").startswith("cuda")

    def lasting_string(self, text: str) -> int:
        strings = self.process.strings
        if text not in strings:
            strings[text] = self.channel.copy_of(text.encode() + b"\0")
        return strings[text]
