"""What the headers declare but a GPU cannot do, and why."""

import re
from fnmatch import fnmatchcase
from functools import cache

from ptxtool.toolkit.zig import zig_lib

LEFT_OUT = "the headers declare it, but the device library leaves it out; define it yourself"
_OF_A_MODULE = "a module of kernels has no"
_REASONS = {
    f"{_OF_A_MODULE} files; have the host read the data, or use fmemopen": """
        fopen freopen fdopen tmpfile tmpnam tempnam remove rename renameat open openat creat close
        read pread pwrite readv writev lseek dup dup2 dup3 pipe pipe2 fcntl ioctl flock lockf fsync
        fdatasync sync truncate ftruncate stat lstat fstat fstatat statfs statvfs fstatvfs access
        faccessat unlink unlinkat link symlink readlink realpath chmod fchmod chown fchown umask
        utime utimes utimensat futimens mkdir mkdirat rmdir chdir fchdir getcwd opendir fdopendir
        readdir readdir_r closedir rewinddir scandir glob globfree ftw nftw mkstemp* mkostemp*
        mkdtemp mktemp mkfifo poll ppoll select pselect epoll_* inotify_* aio_* tc[gs]etattr ttyname
        std::__fs""",
    "a GPU has no processes or operating system": """
        system popen pclose fork vfork clone exec[lv] exec[lv][ep] execvpe posix_spawn* wait waitpid
        waitid wait4 getpid getppid get[ug]id gete[ug]id set[ug]id setsid getpw* getgr* getlogin
        getrusage [gs]etrlimit times uname gethostname sysconf sysinfo syscall prctl daemon syslog
        openlog closelog getauxval""",
    "a GPU has no signals": """
        signal raise kill sigaction sigprocmask sigemptyset sigfillset sigaddset sigaltstack sigwait
        alarm pause setitimer timer_create pthread_sigmask""",
    "a GPU has no network": """
        socket socketpair connect bind listen accept accept4 shutdown send sendto sendmsg recv
        recvfrom recvmsg [gs]etsockopt getsockname getpeername getaddrinfo freeaddrinfo getnameinfo
        gethostby*""",
    "device code cannot start threads; launch more of them instead": """
        pthread_create pthread_join pthread_detach pthread_exit pthread_cancel pthread_attr_*
        thrd_* std::thread std::__thread_struct std::__assoc_sub_state std::promise std::future""",
    f"{_OF_A_MODULE} thread-local storage; index an array by the thread instead": """
        pthread_key_* pthread_[gs]etspecific tss_* __cxa_thread_atexit __tls_get_addr
        __emutls_get_address std::__thread_local_data""",
    "device code cannot map memory; use malloc": """
        mmap munmap mremap mprotect madvise msync mlock munlock brk sbrk shm_* shmget shmat""",
    "device code cannot load libraries; link them": "dlopen dlsym dlclose dlerror dladdr",
    "PTX cannot jump out of a function; return an error instead": """
        setjmp _setjmp sigsetjmp longjmp _longjmp siglongjmp [gs]etcontext makecontext
        swapcontext""",
    f"{_OF_A_MODULE} source of entropy; pass a seed from the host": """
        getrandom getentropy std::random_device""",
    "it is OpenMP's; link LLVM's libompdevice.a or libomptarget.devicertl.a (libomp-19-dev)": """
        __kmpc_target_init __kmpc_parallel_*""",
}


def reason_for(name: str, *, in_a_program: bool) -> str | None:
    for reason, patterns in _REASONS.items():
        if in_a_program and reason.startswith(_OF_A_MODULE):
            continue
        if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
            return reason
    return LEFT_OUT if name in _names_in_musl() else None


@cache
def _names_in_musl() -> set[str]:
    exports = (zig_lib() / "libc" / "musl" / "libc.S").read_text(encoding="ascii")
    return set(re.findall(r"^\.(?:globl|weak) (\w+)", exports, re.MULTILINE))
