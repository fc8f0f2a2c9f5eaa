"""Check the user's -mllvm options, since llvmlite passes over one that LLVM does not know."""

import re
from collections.abc import Sequence

from ptxtool.ir import llvm
from ptxtool.support.errors import InputError, message, suggestion
from ptxtool.workers.pool import Crash, Workers


def check_llvm_options(options: Sequence[str], workers: Workers) -> None:
    # LLVM prints its options and exits.
    (listing,) = workers.map("options", llvm.set_options, [["-help-list-hidden"]])
    assert isinstance(listing, Crash)
    known = re.findall(r"^ +-(-?[\w.-]+)", listing.log, re.M)
    known = [f"-{name.lstrip('-')}" for name in known]
    for option in options:
        name = "-" + option.lstrip("-").partition("=")[0]
        if name not in known:
            hint = suggestion(name, known)
            raise InputError(message(f"LLVM has no option {name}", hint * hint.startswith("did")))
