"""Say which kernels pull a symbol in, and through which calls."""

from ptxtool.link.check.explain import Explainer, input_name, shown
from ptxtool.link.resolve.program import Definition, Program
from ptxtool.prepare.summary import KERNEL
from ptxtool.support.demangle import demangle
from ptxtool.support.errors import message
from ptxtool.support.graphs import reach


def why(name: str, program: Program) -> str:
    users_of: dict[Definition, list[Definition]] = {each: [] for each in program.live}
    for user in program.live:
        for used in user.targets():
            users_of[used].append(user)
    answers = []
    for each in program.live:
        readable = demangle(each.symbol.name)
        if name not in (each.symbol.name, readable, readable.partition("(")[0]):
            continue
        users = reach([each], users_of.__getitem__)
        kernels = [shown(user) for user in users if user.symbol.kind == KERNEL and user is not each]
        root = program.chain_to(each)[-1]
        reason = "the host can look it up" if root in program.host_names else "it runs at start-up"
        answers.append(
            message(
                f"{shown(each)} from {input_name(each)} is in the {program.target.arch} image",
                *Explainer(program).inside(each),
                f"{shown(root)} is kept because {reason}" if root.symbol.kind != KERNEL else "",
                f"reached by {', '.join(kernels)}" if kernels else "",
            )
        )
    absent = f"{name} is not in the {program.target.arch} image"
    return "\n".join(answers) or f"{absent}: no kernel reaches it, or clang inlined it"
