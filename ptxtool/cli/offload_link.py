"""Stand in for clang's linker wrapper. 'ptxtool config --offload-link-flags' makes clang do so."""

from ptxtool.cli import link
from ptxtool.cli.response_files import with_response_files
from ptxtool.link.job import Job
from ptxtool.offload.command import Command
from ptxtool.offload.driver import link_program
from ptxtool.offload.installation import Installation, calling_installation
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.toolkit.cuda import find_toolkit

_NOT_A_DEVICE_LINK = ("--help", "--help-hidden", "--version", "--dry-run", "--override-image")


def main(argv: list[str]) -> int:
    llvm = calling_installation()
    command = Command([word for word in with_response_files(argv) if word != "-Xlinker"])
    if command.has(*_NOT_A_DEVICE_LINK):
        return run([llvm.wrapper, *argv], capture=False).returncode
    with scratch_folder() as scratch:
        return link_program(command, llvm, _job(command, llvm), scratch)


def _job(command: Command, llvm: Installation) -> Job:
    # The inputs come from the host's command line, so a word that names none holds their place.
    fixed = ["-o", str(command.output.absolute()), "--format=fatbin", "--no-whole-archive"]
    args, ordered = link.parse([*command.link_options(), *fixed])
    args.folders += [*llvm.device_folders, *find_toolkit(args.cuda_path).library_folders]
    return link.job_for(args, ordered)
