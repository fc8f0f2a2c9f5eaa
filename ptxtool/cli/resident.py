"""The helper process. The first step of a build starts it, with its socket as standard input."""

import sys
from functools import partial
from importlib import import_module

from ptxtool import cli
from ptxtool.resident.server import serve
from ptxtool.support.cache import own_source_digest


def main(argv: list[str]) -> int:
    serve(_load, partial(cli.main, is_helper=True))
    return 0


def _load() -> None:
    """With all that they would import lazily."""
    sys.set_lazy_imports_filter(lambda importer, *_: not importer.startswith("ptxtool."))
    for command in cli.BUILDING:
        import_module(f"{cli.__name__}.{command.replace('-', '_')}")
    sys.set_lazy_imports_filter(None)
    own_source_digest()
