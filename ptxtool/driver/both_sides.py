"""A .cu file's host code and device code, in one object that any host linker takes."""

from collections.abc import Sequence
from pathlib import Path

from ptxtool.driver import objects
from ptxtool.driver.fallback import by_either
from ptxtool.driver.headers import lost_uses
from ptxtool.driver.job import Compile
from ptxtool.driver.passes import device, host, host_ir, nvcc
from ptxtool.driver.passes.outcome import Made
from ptxtool.formats.cubin import read_cubin
from ptxtool.formats.elf import Elf
from ptxtool.formats.fatbin import read_fatbin
from ptxtool.inputs import objects as inputs
from ptxtool.inputs.host import CONTAINERS
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import seal
from ptxtool.link.job import Budgets, Job, Source
from ptxtool.support.scratch import scratch_folder
from ptxtool.target.arch import Arch
lazy from ptxtool.link.driver import link
lazy from ptxtool.link.package.budgets import hold_to

FATBIN = ".nv_fatbin"


def compile_both_sides(job: Compile, linking: Job) -> None:
    """`linking` says what becomes of the device code, unless that waits for a device link."""
    objects.write(job, by_either(job, lambda: _ours(job, linking), lambda: _nvccs(job, linking)))


def _ours(job: Compile, linking: Job) -> Made:
    assert job.host
    made = objects.run_passes(job, [host.run_pass, *objects.for_each_gpu(job, device.run_pass)])
    module = IrModule(seal(made[0].data.decode(errors="surrogateescape")))
    if job.precompiles_its_start and lost_uses.are_possible(module, job.source):
        return _ours(job._replace(precompiles_its_start=False), linking)
    ir, registered, unused = host_ir.adapted(job, module)
    section, contents = CONTAINERS, objects.packed(job, made[1:])
    with scratch_folder() as scratch:
        (scratch / "host.ll").write_text(ir, errors="surrogateescape")
        with host.generating(
            job, scratch / "host.ll", scratch / "host.o", may_cache=linking.use_cache
        ):
            if not job.host.is_relocatable:
                section = FATBIN
                contents = image(job, linking, contents, registered, unused) if registered else b""
        data = Elf((scratch / "host.o").read_bytes()).with_section(section, contents)
    return objects.together(data, made)


def image(
    job: Compile,
    linking: Job,
    container: bytes,
    registered: Sequence[str] = (),
    unused: Sequence[str] = (),
) -> bytes:
    """The fatbin of one source's device code. `unused` are variables that its host never names."""
    with scratch_folder() as scratch:
        (path := scratch / f"{job.source.stem}.o").write_bytes(container)
        given = inputs.read(path, str(job.source))
        (whole,) = given.objects
        code = [each._replace(unknown_to_the_host=tuple(unused)) for each in whole.code]
        given = given._replace(objects=[whole._replace(code=code)])
        linking = linking._replace(
            sources=(Source(path), *linking.sources),
            output=job.output,
            registered=tuple(registered),
        )
        return link(linking._replace(registers_managed=True), [given]).data


def _nvccs(job: Compile, linking: Job) -> Made:
    assert job.host
    phase = ["-dc" if job.host.is_relocatable else "-c", *nvcc.code_flags(linking.targets)]
    phase += [f"-Xfatbin={each}" for each in linking.compression]
    (made,) = objects.run_passes(job, [lambda own, result: nvcc.run_nvcc(own, phase, result)])
    if linking.budgets != Budgets() and not job.host.is_relocatable:
        _hold_to(linking.budgets, made.data, job.source)
    return made


def _hold_to(budgets: Budgets, data: bytes, source: Path) -> None:
    entries = read_fatbin(Elf(data).data(FATBIN), str(source))
    cubins = {Arch(e.arch, e.suffix): e.payload for e in entries if e.kind == "cubin"}
    hold_to(budgets, {arch: read_cubin(each, str(source)).kernels for arch, each in cubins.items()})
