"""The helper process. The first step of a build starts it, with its socket as standard input."""

from functools import partial
from importlib import import_module

from ptxtool import cli
from ptxtool.resident.server import serve
from ptxtool.support.cache import own_source_digest

# What the commands import only when they come to need it.
_LATER = """driver.headers.precompiled driver.hostlink.device_link driver.nvcc.home
    driver.nvcc.linking formats.ptx.merge link.codegen.backend link.driver prepare.phases"""


def main(argv: list[str]) -> int:
    serve(_load, partial(cli.main, is_helper=True))
    return 0


def _load() -> None:
    commands = [f"cli.{each.replace('-', '_')}" for each in cli.BUILDING]
    for name in *commands, *_LATER.split():
        import_module(f"ptxtool.{name}")
    own_source_digest()
