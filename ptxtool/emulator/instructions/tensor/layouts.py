"""Where the elements of a matrix are in a warp: for each lane, the row and column of each."""

from collections.abc import Callable

from ptxtool.emulator.abi import WARP_SIZE

Layout = list[list[tuple[int, int]]]


def _by_lane(count: int, place: Callable[[int, int], tuple[int, int]]) -> Layout:
    return [[place(lane, index) for index in range(count)] for lane in range(WARP_SIZE)]


def _tiled(rows: int, columns: int, run: int) -> Layout:
    """In tiles of eight rows, down and then across. Four lanes share a row, with a run each."""

    def place(lane: int, index: int) -> tuple[int, int]:
        across, down = divmod(index // run, rows // 8)
        return 8 * down + lane // 4, (4 * across + lane % 4) * run + index % run

    return _by_lane(rows * columns // WARP_SIZE, place)


def transposed(layout: Layout) -> Layout:
    return [[(column, row) for row, column in lane] for lane in layout]


def left(m: int, k: int, bits: int) -> Layout:
    return _tiled(m, k, max(1, 32 // bits))


def right(k: int, n: int, bits: int) -> Layout:
    return transposed(left(n, k, bits))


def accumulator(m: int, n: int) -> Layout:
    return _tiled(m, n, 2)


def repeated(layout: Layout, count: int) -> Layout:
    """wmma gives a lane 16 halves of A and of B, whatever their shape."""
    return [lane * (count // len(lane)) for lane in layout]


def in_quads(matrix: str, by_rows: bool) -> Layout:
    """The first tensor cores' m8n8k4 is four products, of eight lanes each. Their matrices are
    stacked here. For an accumulator, `by_rows` is the layout of f16."""

    def place(lane: int, index: int) -> tuple[int, int]:
        batch, high, own = lane // 4 % 4, lane // 16 * 4, lane % 4
        if matrix == "b":
            row, column = (own, high + index) if by_rows else (index, high + own)
            return 4 * batch + row, column
        if by_rows:
            return 8 * batch + high + own, index
        if matrix == "a":
            return 8 * batch + high + index, own
        return 8 * batch + high + (lane & 1) + (index & 2), (index & 5) + (lane & 2)

    return _by_lane(8 if matrix == "c" else 4, place)


def sparse(k: int, bits: int, selector: int) -> tuple[Layout, Layout]:
    """Half of A's elements are stored. Gives where each would be with an index of zero, and the
    lane and bit of the metadata that have its index."""
    stored = left(16, k // 2, bits)
    together = 2 if bits == 4 else 1  # elements that share an index
    of_a_chunk = 1 if bits == 32 else 2 * together  # elements with four bits of metadata
    lanes = k // 2 // of_a_chunk // 4  # of each four, those that have metadata

    def index_of(row: int, column: int) -> tuple[int, int]:
        chunk, bit = column // of_a_chunk, column % of_a_chunk // together * 2
        if bits >= 16:
            lane, nibble = chunk // 4, row // 8 * 4 + chunk % 4
        else:
            lane, nibble = chunk // 8 * 2 + row // 8, chunk % 8
        return row % 8 * 4 + (selector * lanes + lane) % 4, 4 * nibble + bit

    places = [
        [(row, column // of_a_chunk * 2 * of_a_chunk + column % together) for row, column in lane]
        for lane in stored
    ]
    return places, [[index_of(*place) for place in lane] for lane in stored]
