"""Link the device code that a host's link has been found to carry."""

from collections.abc import Sequence
from pathlib import Path

from ptxtool.driver.hostlink import registration
from ptxtool.driver.hostlink.selection import Selection, with_objects
from ptxtool.formats.container import Model
from ptxtool.formats.fatbin import read_fatbin
from ptxtool.inputs import objects
from ptxtool.inputs.host import NVCCS_HOOK, OUR_HOOK
from ptxtool.link.driver import Linked, link
from ptxtool.link.job import Job, Source
from ptxtool.support.errors import UsageError
from ptxtool.support.files import write_atomically
from ptxtool.target.arch import Target, require_supported


def link_selection(job: Job, selection: Selection) -> Linked:
    """`job` has the user's options, and any inputs that are for the device alone."""
    targets = job.targets or tuple(map(Target, selection.architectures()))
    for target in targets:
        require_supported(target.arch, job.toolkit.architectures)
    sources = [Source(each.contents.path, each.whole) for each in selection.carriers]
    known = {each.path.resolve() for each in sources}
    job = job._replace(
        sources=(*sources, *(each for each in job.sources if each.path.resolve() not in known)),
        targets=targets,
        registered=selection.registered,
        registers_managed=all(each.hooks for each in selection.linked),
    )
    return link(job, selection.inputs())


def with_device_link(
    line: Sequence[str], job: Job, selection: Selection, triple: str, path: Path
) -> list[str]:
    """The host's link line, with the object that CUDA code needs, which is written to `path`."""
    has_hooks = any(each.hooks for given in selection.inputs() for each in given.objects)
    if not (has_hooks or Model.CUDA in selection.models()):
        return list(line)
    write_atomically(path, link_for_cuda(job, selection, triple))
    return with_objects(line, path, *filter(None, [job.toolkit.device_runtime]))


def link_for_cuda(job: Job, selection: Selection, triple: str, form: str = "object") -> bytes:
    """A host object that registers the image. `form` may also ask for the cubin or the fatbin."""
    fatbin, used = b"", set[str]()
    if Model.CUDA in selection.models():
        fatbin, _, used = link_selection(job._replace(format="fatbin"), selection)
    if form == "cubin":
        cubins = [each for each in read_fatbin(fatbin, str(job.output)) if each.kind == "cubin"]
        if len(cubins) != 1:
            raise UsageError(f"-cubin writes code for one GPU, and the link has {len(cubins)}")
        return cubins[0].payload
    if form == "fatbin":
        return fatbin
    found = [each for given in selection.inputs() for each in given.objects]
    runtime = job.toolkit.device_runtime
    if runtime and any(name.startswith(str(runtime)) for name in used):
        found += objects.read(runtime).objects
    ours = [hook for each in found for hook in each.hooks if hook.startswith(OUR_HOOK)]
    nvccs = [
        h for each in found if each.name in used for h in each.hooks if h.startswith(NVCCS_HOOK)
    ]
    unique = (list(dict.fromkeys(each)) for each in (ours, nvccs))
    return registration.object_file(triple, fatbin, selection.registered * bool(fatbin), *unique)
