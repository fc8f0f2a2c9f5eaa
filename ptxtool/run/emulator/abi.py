"""What generated code, runtime.ll and the Python side agree on."""

from enum import IntEnum, auto

WARP_SIZE = 32
FULL_WARP = (1 << WARP_SIZE) - 1

# The address space is cut into slots, and no two objects share one. Three tables give each slot
# the end of what may be read, the end of what may be written, and the distance to host memory.
SLOT_BITS = 24
SLOTS = 1 << 23
GLOBAL_END = 1 << 45
CODE = GLOBAL_END + (3 << 32)  # of the first module, whose function n is at CODE + 16 n
# The other state spaces have a slot each. Their addresses count from its start.
WINDOWS = {
    "shared": GLOBAL_END,
    "const": GLOBAL_END + (1 << 32),
    "param": GLOBAL_END + (2 << 32),
    "local": 2 * GLOBAL_END,
}
# For each kind of access: what to add to its address, and the bound on that address.
REACH = {
    "generic": (0, SLOTS << SLOT_BITS),
    "atomic": (0, WINDOWS["local"]),  # generic, but the hardware has no atomics on local memory
    "global": (0, GLOBAL_END),
    **{space: (base, 1 << SLOT_BITS) for space, base in WINDOWS.items()},
}
WRITE = 1 << 11  # an access is one word: site << 16 | WRITE | index in REACH << 8 | size
MAY_OVERHANG = 1 << 13  # only its first byte has to be in the object

# A call record is the caller's record, site << CALLEE_BITS | callee, then the arguments. Those of
# up to 8 bytes within its first four words go in registers instead, as does a result of that size:
#     i64 function(ptr %call, ptr %result, i64 %a0, i64 %a1, i64 %a2, i64 %a3)
CALLEE_BITS = 24
CALL_HEADER = 16
REGISTER_ARGUMENTS = 4


def padded(size: int, unit: int = 8) -> int:
    return -(-size // unit) * unit


class Thread(IntEnum):
    """The 64-bit words of a thread's record."""

    CONTEXT = 0  # three words: stack pointer, program counter, frame pointer
    STATE = 3  # a State in the low byte
    FIRST = auto()  # two operands of the stop, and where it happened
    SECOND = auto()
    SITE = auto()
    CALL = auto()
    RESULT = auto()  # the answer to the stop
    TID_X = auto()
    TID_Y = auto()
    TID_Z = auto()
    INDEX = auto()  # within the block
    LOCAL_END = auto()  # the top of its local stack, as a generic address
    LOCAL_DELTA = auto()
    STACK_TOP = auto()  # of its host stack
    STACK_FLOOR = auto()
    WORDS = auto()


class Grid(IntEnum):
    """The 64-bit words that all threads share."""

    CONTEXT = 0  # the scheduler's
    CALL = 3  # the kernel's call record
    KERNEL = auto()
    CURRENT = auto()  # the running thread's record
    POLLS = auto()  # atomic and volatile reads left before another thread gets a turn
    POLL_MASK = auto()
    RANDOM = auto()
    NTID_X = auto()
    NTID_Y = auto()
    NTID_Z = auto()
    NCTAID_X = auto()
    NCTAID_Y = auto()
    NCTAID_Z = auto()
    CTAID_X = auto()
    CTAID_Y = auto()
    CTAID_Z = auto()
    DYNAMIC_SHARED = auto()
    TOTAL_SHARED = auto()
    STACK_SIZE = auto()
    WORKSPACE_HIGH = auto()  # the halves of an address, in a cooperative launch
    WORKSPACE_LOW = auto()
    WORDS = auto()


class State(IntEnum):
    """Why a thread stopped."""

    # It can run.
    READY = 0
    NEW = auto()
    PAUSED = auto()
    # It waits for others.
    DONE = auto()
    BARRIER = auto()  # | Barrier << 8 | number << 16 | thread count << 32
    ARRIVED = auto()  # the same, once its whole warp has been counted
    WARP = auto()  # | Collective << 8 | member mask << 32
    CONVERGE = auto()
    # It needs the host, at once.
    CALL = auto()  # to a function without code: one of the driver's, or one not yet compiled
    HOT = auto()
    CLOCK = auto()
    EXIT = auto()
    # It has failed.
    WILD_ACCESS = auto()
    WILD_CALL = auto()
    OVERFLOW = auto()
    TRAP = auto()
    BAD_OPERAND = auto()
    REFUSED = auto()


Barrier = IntEnum("Barrier", "SYNC ARRIVE POPC AND OR", start=0)
Collective = IntEnum(
    "Collective", "SYNC SHUFFLE ALL ANY UNI BALLOT MATCH_ANY MATCH_ALL ADD MIN MAX AND OR XOR"
)
