"""Stand in for clang's linker wrapper. 'ptxtool config --offload-link-flags' makes clang do so."""

from ptxtool.cli import link
from ptxtool.driver.dialects.response_files import with_response_files
from ptxtool.link.job import Job
from ptxtool.offload.command import Command
from ptxtool.offload.driver import link_program
from ptxtool.offload.installation import Installation, calling_installation
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder

_NOT_A_DEVICE_LINK = ("--help", "--help-hidden", "--version", "--dry-run", "--override-image")


def main(argv: list[str]) -> int:
    llvm = calling_installation()
    command = Command([word for word in with_response_files(argv) if word != "-Xlinker"])
    if command.has(*_NOT_A_DEVICE_LINK):
        return run([llvm.wrapper, *argv], capture=False).returncode
    with scratch_folder() as scratch:
        return link_program(command, llvm, _job(command, llvm), scratch)


def _job(command: Command, llvm: Installation) -> Job:
    job = link.within_a_host_link(command.link_options(), llvm.device_folders)[1]
    return job._replace(output=command.output.absolute())
