"""Device code: what a compiler's start-up code registers, and what a program loads itself."""

from pathlib import Path

from ptxtool.cudahost import images
from ptxtool.cudahost.calls.table import Needs, call
from ptxtool.cudahost.images import Code
from ptxtool.cudahost.modules import Kernel, Module, Variable
from ptxtool.cudahost.process import Caller
from ptxtool.cudahost.status import Refusal, Status, require


def _code_at(caller: Caller, address: int) -> Code:
    number = len(caller.process.modules()) + 1
    return images.code_at(caller.channel, address, f"the program's image {number}")


@call("__cudaRegisterFatBinary", "p", Needs.NOTHING, is_raw=True)
def _register(caller: Caller, wrapper: int) -> int:
    """Its handle is a pointer that some compilers' code reads through."""
    handle = caller.channel.copy_of(wrapper.to_bytes(8, "little"))
    caller.process.handles[handle] = Module(_code_at(caller, wrapper))
    return handle


@call(
    "__cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary __cudaRegisterHostVar", "", Needs.NOTHING
)
def _nothing_to_do(caller: Caller) -> None:
    """Modules load at their first use, and stay for kernels that are still running."""


@call("__cudaRegisterFunction", "pp-s", Needs.NOTHING)
def _register_kernel(caller: Caller, module: int, address: int, name: str) -> None:
    caller.process.registered[address] = Kernel(caller.process.get(Module, module), name)


@call("__cudaRegisterVar", "pp-s", Needs.NOTHING)
def _register_variable(caller: Caller, module: int, address: int, name: str) -> None:
    caller.process.registered[address] = Variable(caller.process.get(Module, module), name)


@call("__cudaRegisterManagedVar", "pp-s", Needs.NOTHING)
def _register_managed(caller: Caller, module: int, pointer: int, name: str) -> None:
    caller.process.get(Module, module).managed[pointer] = name


@call("__cudaInitModule", "p", Needs.DEVICE, is_raw=True)
def _point_at_managed(caller: Caller, handle: int) -> int:
    process, module = caller.process, caller.process.get(Module, handle)
    for pointer, name in module.managed.items():
        address, _ = _place(caller, module, name, Status.INVALID_SYMBOL)
        caller.channel.write(pointer, address.to_bytes(8, "little"))
        process.registered[address] = Variable(module, name)
    return 1


def _place(caller: Caller, module: Module, name: str, if_missing: Status) -> tuple[int, int]:
    if not (found := caller.process.load(module, caller.channel).symbols.variable(name)):
        raise Refusal(if_missing)
    return found


def symbol(caller: Caller, address: int) -> tuple[int, int]:
    """The place and size of the variable that the host knows by this address."""
    if not isinstance(variable := caller.process.registered.get(address), Variable):
        raise Refusal(Status.INVALID_SYMBOL)
    return _place(caller, variable.module, variable.name, Status.INVALID_SYMBOL)


call("cudaGetSymbolAddress", "Pp")(lambda caller, address: symbol(caller, address)[0])
call("cudaGetSymbolSize", "Pp")(lambda caller, address: symbol(caller, address)[1])


def kernel_of(caller: Caller, handle: int) -> Kernel:
    """A handle, or the address of the host's function."""
    process = caller.process
    kernel = process.registered.get(handle) or process.handles.get(handle)
    if not isinstance(kernel, Kernel):
        raise Refusal(
            Status.INVALID_HANDLE if caller.is_in_driver else Status.INVALID_DEVICE_FUNCTION
        )
    require(
        kernel.name in process.load(kernel.module, caller.channel).ptx.functions, Status.NOT_FOUND
    )
    return kernel


@call("__cudaGetKernel cudaGetKernel cudaGetFuncBySymbol cuKernelGetFunction", "Pp", Needs.NOTHING)
def _same_kernel(caller: Caller, handle: int) -> int:
    process = caller.process
    require(
        isinstance(process.registered.get(handle) or process.handles.get(handle), Kernel),
        Status.INVALID_DEVICE_FUNCTION,
    )
    return handle


def _load(caller: Caller, code: Code) -> int:
    require(code.is_valid, Status.INVALID_IMAGE)
    caller.process.load(module := Module(code), caller.channel)
    return caller.process.handle_for(module)


@call("cuModuleLoadData cuModuleLoadDataEx cuModuleLoadFatBinary", "Pp")
@call("cuLibraryLoadData cudaLibraryLoadData", "Pp", Needs.DEVICE)
def _load_data(caller: Caller, address: int) -> int:
    """The options are for a compiler that is not run."""
    return _load(caller, _code_at(caller, address))


@call("cuModuleLoad", "Ps")
@call("cuLibraryLoadFromFile cudaLibraryLoadFromFile", "Ps", Needs.DEVICE)
def _load_file(caller: Caller, name: str) -> int:
    try:
        data = Path(f"/proc/{caller.channel.pid}/cwd", name).read_bytes()
    except OSError:
        raise Refusal(Status.FILE_NOT_FOUND) from None
    return _load(caller, Code(data, name))


@call("cuModuleUnload cuLibraryUnload cudaLibraryUnload", "p", Needs.DEVICE)
def _unload(caller: Caller, handle: int) -> None:
    process, module = caller.process, caller.process.get(Module, handle)
    process.synchronise()
    for number, each in list(process.handles.items()):
        if each is module or (isinstance(each, Kernel) and each.module is module):
            del process.handles[number]
    if module.loaded:
        module.loaded.close()


@call("cuLibraryGetModule", "Pp")
def _module_of(caller: Caller, library: int) -> int:
    caller.process.get(Module, library)
    return library


@call("cuModuleGetFunction cuLibraryGetKernel cudaLibraryGetKernel", "Pps", Needs.DEVICE)
def _kernel_named(caller: Caller, handle: int, name: str) -> int:
    module = caller.process.get(Module, handle)
    function = module.code.ptx.functions.get(name)
    require(function and function.is_kernel, Status.NOT_FOUND)
    if name not in module.kernels:
        module.kernels[name] = caller.process.handle_for(Kernel(module, name))
    return module.kernels[name]


@call("cuModuleGetGlobal_v2 cuLibraryGetGlobal cuLibraryGetManaged", "PPps")
@call("cudaLibraryGetGlobal cudaLibraryGetManaged", "PPps")
def _variable_named(caller: Caller, handle: int, name: str) -> tuple[int, int]:
    module = caller.process.get(Module, handle)
    function = module.code.ptx.functions.get(name)
    require(not (function and function.is_kernel))
    return _place(caller, module, name, Status.NOT_FOUND)


@call("cuModuleGetLoadingMode", "I", Needs.DEVICE)
def _loading_mode(caller: Caller) -> int:
    return 2  # lazy
