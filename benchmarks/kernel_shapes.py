"""usage: kernel_shapes.py OURS NVCCS [GPU]

Lists the kernels whose machine code suggests that they are slower in the first file than in the
second. Each is a cubin, a fatbin, an object or a program. GPU is a number, by default 90.
"""

import sys
from pathlib import Path

from judge.listing import kernels_in
from judge.shape import shape_of
from judge.verdict import faults


def main(first: str, second: str, gpu: str = "90") -> None:
    ours, peers = (kernels_in(Path(each), int(gpu)) for each in (first, second))
    names = sorted(ours.keys() & peers.keys())
    found = {name: faults(shape_of(ours[name]), shape_of(peers[name])) for name in names}
    for name in filter(found.get, names):
        print(name, *(f"{kind}: {figures}" for kind, figures in found[name].items()), sep="\n  ")
    print(f"{sum(map(bool, found.values()))} of the {len(names)} kernels in both are flagged")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else sys.exit(__doc__)
