"""What generated code, the C in native/ and Python agree on. native/ makes a header of it."""

import ctypes
from enum import IntEnum, auto

WARP_SIZE = 32
FULL_WARP = (1 << WARP_SIZE) - 1
UNDEFINED_BYTE = 0xAB  # fills what a GPU leaves undefined, so that relying on zero shows

# A block that runs for long may be waiting for a later one, so that one starts too, up to these.
MAX_RESIDENT_THREADS = 1 << 16
MAX_RESIDENT_BLOCKS = 2048

# Global addresses are cut into slots, and no two objects share one. A table has a Slot for each.
SLOT_BITS = 24
GLOBAL_END = 1 << 45
SLOTS = GLOBAL_END >> SLOT_BITS
# The other state spaces are windows, whose addresses count from their start.
WINDOW_BITS = 32
SHARED, CONST, PARAM, CODE = (GLOBAL_END + (index << WINDOW_BITS) for index in range(4))
LOCAL = 2 * GLOBAL_END
WINDOWS = {"shared": SHARED, "const": CONST, "param": PARAM, "local": LOCAL}
# In the shared and constant windows each variable has a slot too, with a Span in a table.
VARIABLE_BITS = 18
VARIABLES = 1 << WINDOW_BITS - VARIABLE_BITS
MAX_SHARED = 1 << VARIABLE_BITS  # all that a block has, which is more than on any GPU

# An access is one word: site << 32 | tag << TAG_SHIFT | Reach << REACH_SHIFT | flags | size.
SIZE_MASK = 63
WRITE = 1 << 6
MAY_OVERHANG = 1 << 7  # only its first byte has to be in the object
REACH_SHIFT = 8
OBSERVES = 1 << 11  # it is atomic or volatile, and what it reads is used
TAG_SHIFT = 12
# ATOMIC is generic, but the hardware has no atomics on local memory.
Reach = IntEnum("Reach", "GENERIC ATOMIC GLOBAL SHARED CONST PARAM LOCAL", start=0)

# The race checker stamps memory with time << TIME_SHIFT | thread << TAG_BITS | tag. A tag is
# Strength << NUMBER_BITS | the number that translation gave to the instruction.
NUMBER_BITS = 18
TAG_BITS = NUMBER_BITS + 2
TIME_SHIFT = TAG_BITS + 10
LAST_TIME = (1 << 63 - TIME_SHIFT) - 1  # that of a copy that has not been waited for
LEASE_BITS = 6  # a block takes time in leases, and Grid.owners tells whose each was
# AGREED is a weak write of what another thread has written. The last two are the scopes.
Strength = IntEnum("Strength", "WEAK AGREED BLOCK DEVICE", start=0)

# A call record is the caller's record, site << CALLEE_BITS | callee, the thread's record, then the
# arguments. Those of up to 8 bytes within their first four words go in registers instead, as does
# a result of that size:
#     i64 function(ptr %call, ptr %result, i64 %a0, i64 %a1, i64 %a2, i64 %a3)
CALLEE_BITS = 24
CALL_THREAD = 16
CALL_HEADER = 24
REGISTER_ARGUMENTS = 4


def padded(size: int, unit: int = 8) -> int:
    return -(-size // unit) * unit


def _words(names: str) -> list[tuple[str, type[ctypes.c_uint64]]]:
    return [(name, ctypes.c_uint64) for name in names.split()]


# The records of the same names in C begin with these words.
class Slot(ctypes.Structure):
    _fields_ = _words("read_end write_end delta shadow")  # delta is the distance to host memory


class Span(ctypes.Structure):
    _fields_ = _words("end delta")


class Thread(ctypes.Structure):
    _fields_ = (
        *_words("state first second site call"),  # why it stopped, two operands, and where
        *_words("result"),  # the answer
        *_words("block index tid_x tid_y tid_z"),
        *_words("local local_top"),  # its stack of local memory: a host address, and a size
    )


class Block(ctypes.Structure):
    _fields_ = _words("grid number ctaid_x ctaid_y ctaid_z shared threads thread_size")


class Grid(ctypes.Structure):
    """The launch that is running."""

    _fields_ = (
        *_words("kernel ntid_x ntid_y ntid_z nctaid_x nctaid_y nctaid_z"),
        *_words("next_block block_limit"),  # those that have not begun
        *_words("slots shared_spans constant_spans parameters parameter_size"),
        *_words("shared_size zeroed_shared dynamic_shared total_shared"),
        *_words("stack_size largest_frame"),
        *_words("workspace_high workspace_low"),  # halves of an address, in a cooperative launch
        *_words("code function_count entries shapes"),  # function n is at code + 16 n
        *_words("is_served prompt prompt_size"),  # as in Services
        *_words("checks_races is_parallel since time owners signalled"),
    )


class Core(ctypes.Structure):
    """A thread of the host, which runs blocks."""

    _fields_ = _words("block thread other")  # what an Outcome is about


class Outcome(IntEnum):
    """Why a core has come back."""

    FINISHED = 0
    BREATH = auto()  # it has run for a while
    REQUEST = auto()  # a thread needs the host, or has failed
    IDLE = auto()  # its threads may be waiting for the host's services
    DEADLOCK = auto()
    DIVERGED = auto()  # two threads of a warp are at different barriers
    OUT_OF_MEMORY = auto()
    OUT_OF_TIME = auto()  # the race checker's


class State(IntEnum):
    """Why a thread stopped, in the low byte of its word."""

    NEW = 0
    PAUSED = auto()
    DONE = auto()
    # It waits for others.
    BARRIER = auto()  # | Barrier << 8 | number << 16 | ALIGNED | thread count << 32
    WARP = auto()  # | Collective << 8 | member mask << 32
    CONVERGE = auto()  # its first operand tells whether that orders memory
    # It needs the host, at once.
    CALL = auto()  # to a function without code: one of the driver's, or one not yet compiled
    HOT = auto()
    MAIL = auto()  # it waits for the answer to a call of its own
    # It has failed.
    WILD_ACCESS = auto()
    WILD_CALL = auto()
    OVERFLOW = auto()
    TRAP = auto()
    BAD_OPERAND = auto()
    BAD_MBARRIER = auto()
    RACE = auto()  # | WRITES | WROTE, with the generic address and the earlier stamp
    REFUSED = auto()


ALIGNED = 1 << 24
WRITES, WROTE = 1 << 8, 1 << 9
Barrier = IntEnum("Barrier", "SYNC ARRIVE POPC AND OR", start=0)
Collective = IntEnum(
    "Collective",
    "SYNC SHUFFLE ALL ANY UNI BALLOT MATCH_ANY MATCH_ALL ADD MIN MAX AND OR XOR PERMUTE MULTIPLY",
)


class Effect(IntEnum):
    """Flags for what an atomic or volatile access does to the order of others."""

    OBSERVES = 1
    STORES = 2
    ACQUIRES = 4
    RELEASES = 8
    DRAWS_TICKET = 16


class Arrival(IntEnum):
    """Flags for an arrival at an mbarrier."""

    DROPS = 1
    RELEASES = 2
    MUST_NOT_COMPLETE = 4


class Permutation(ctypes.Structure):
    """Each lane gets `count` units of `size` bytes. `sources` has lane << 8 | unit for each."""

    _fields_ = _words("size count sources")


class Fragment(ctypes.Structure):
    """A lane's `count` elements of a matrix, at `offset` in its buffer. `places` has the index in
    the matrix of each. A floating-point element has `fraction` bits, and an integer none."""

    _fields_ = _words("offset count places bits is_signed fraction has_infinity")


class Product(ctypes.Structure):
    """D = A B + C, `batches` times. If A is sparse, `selectors` has lane << 8 | bit for each of
    its elements. Those two bits of the metadata move it along its row, by halves of `step`."""

    _fields_ = _words("a b c d m n k batches is_xor saturates selectors metadata step")


FRAGMENT_BYTES = 64  # the most that a lane has of one matrix
