"""The mailboxes of LLVM's remote procedure calls.

Each port has a flag for either side, a header and a packet. The client owns the packet while the
flags are equal, and each side hands it over by flipping its own. A call is served by a generator,
which yields while the client has the packet.
"""

import struct
from collections.abc import Callable, Generator, Iterator, Sequence

LANES, LANE_SIZE = 32, 64
_HEADER = struct.Struct("<QI4x")  # the lanes that take part, and the opcode
_LOCKS = 512  # bytes, at the end of a client

type Waiting[Result] = Generator[None, None, Result]


class Port:
    def __init__(self, flag: memoryview, header: memoryview, packet: memoryview) -> None:
        mask, self.opcode = _HEADER.unpack(header)
        self.packet, self._flag = packet, flag
        self._starts = [LANE_SIZE * lane for lane in range(LANES) if mask >> lane & 1]
        self.lane_count = len(self._starts)
        self._is_ours, self._has_read = True, False

    def _hand_over(self) -> None:
        self._flag[0] ^= 1
        self._is_ours = self._has_read = False

    def _take(self) -> Waiting[None]:
        if not self._is_ours:
            yield
            self._is_ours = True

    def receive(self) -> Waiting[list[bytes]]:
        """What each lane has sent."""
        if self._has_read:
            self._hand_over()
        yield from self._take()
        self._has_read = True
        return [bytes(self.packet[start : start + LANE_SIZE]) for start in self._starts]

    def send(self, parts: Sequence[bytes] = ()) -> Waiting[None]:
        """The rest of each lane's buffer stays as it is."""
        yield from self._take()
        for start, part in zip(self._starts, parts, strict=False):
            self.packet[start : start + len(part)] = part
        self._hand_over()

    def receive_all(self) -> Waiting[list[bytes]]:
        """Of any length, which comes first."""
        pieces = [[first] for first in (yield from self.receive())]
        ends = [8 + int.from_bytes(each[0][:8], "little") for each in pieces]
        for _ in range(LANE_SIZE, max(ends, default=0), LANE_SIZE):
            for own, piece in zip(pieces, (yield from self.receive()), strict=True):
                own.append(piece)
        return [b"".join(own)[8:end] for own, end in zip(pieces, ends, strict=True)]

    def send_all(self, messages: Sequence[bytes]) -> Waiting[None]:
        whole = [len(each).to_bytes(8, "little") + each for each in messages]
        for at in range(0, max(map(len, whole), default=0), LANE_SIZE):
            yield from self.send([each[at : at + LANE_SIZE] for each in whole])

    def close(self) -> None:
        if self._is_ours:
            self._hand_over()


class Ports:
    CLIENT_SIZE = 40 + _LOCKS

    def __init__(
        self,
        share: Callable[[int], tuple[int, memoryview]],
        answer: Callable[[Port], Waiting[None]],
        count: int,
        packet_size: int = LANES * LANE_SIZE,
    ) -> None:
        """`share` gives zeroed memory of a size: its address on the device, and a view of it."""
        self._answer, self._packet_size = answer, packet_size
        self._headers, self._packets = 8 * count, (8 + _HEADER.size) * count
        address, self._memory = share(self._packets + count * packet_size)
        self._ours = self._memory[: 4 * count].cast("I")
        self._theirs = self._memory[4 * count : 8 * count].cast("I")
        self._calls: dict[int, Iterator[None]] = {}
        self.inboxes = range(address, address + 4 * count)
        places = (address + offset for offset in (0, 4 * count, self._headers, self._packets))
        self.client = struct.pack("<I4x4Q", count, *places) + bytes(_LOCKS)

    def serve(self) -> bool:
        """Take one step at each port that is the host's. False if there was none."""
        due = int.from_bytes(self._ours, "little") ^ int.from_bytes(self._theirs, "little")
        was_due = bool(due)
        while due:
            index = (due & -due).bit_length() // 32
            due &= -1 << 32 * (index + 1)
            call = self._calls.pop(index, None) or self._call(index)
            if next(call, self) is None:
                self._calls[index] = call
        return was_due

    def _call(self, index: int) -> Waiting[None]:
        header = self._memory[self._headers + index * _HEADER.size :][: _HEADER.size]
        packet = self._memory[self._packets + index * self._packet_size :][: self._packet_size]
        port = Port(self._ours[index : index + 1], header, packet)
        yield from self._answer(port)
        port.close()
