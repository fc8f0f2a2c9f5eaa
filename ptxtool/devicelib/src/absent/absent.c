/* What a GPU cannot do, but portable code mentions. Each call fails, in a way that POSIX allows. */
#include <dlfcn.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "musl.h"

#pragma clang diagnostic ignored "-Wc23-extensions" /* parameters with no names */
#define FAILS(result, error) { return errno = error, result; }

pid_t fork(void) FAILS(-1, ENOSYS)
int execv(const char *, char *const *) FAILS(-1, ENOSYS)
int execvp(const char *, char *const *) FAILS(-1, ENOSYS)
int execve(const char *, char *const *, char *const *) FAILS(-1, ENOSYS)
int execl(const char *, const char *, ...) FAILS(-1, ENOSYS)
int execlp(const char *, const char *, ...) FAILS(-1, ENOSYS)
int system(const char *command) FAILS(command ? -1 : 0, ENOSYS)
FILE *popen(const char *, const char *) FAILS(NULL, ENOSYS)
int pclose(FILE *) FAILS(-1, ECHILD)
pid_t wait(int *) FAILS(-1, ECHILD)
pid_t waitpid(pid_t, int *, int) FAILS(-1, ECHILD)
int pipe(int[2]) FAILS(-1, ENOSYS)
int poll(struct pollfd *, nfds_t, int) FAILS(-1, ENOSYS)
int ioctl(int, int, ...) FAILS(-1, ENOTTY)

int getrusage(int, struct rusage *) FAILS(-1, ENOSYS)
int getrlimit(int, struct rlimit *) FAILS(-1, EINVAL)
int setrlimit(int, const struct rlimit *) FAILS(-1, EINVAL)
int statvfs(const char *restrict, struct statvfs *restrict) FAILS(-1, ENOSYS)
int uname(struct utsname *) FAILS(-1, ENOSYS)
int gethostname(char *, size_t) FAILS(-1, ENOSYS)
long sysconf(int name) { return name == _SC_PAGESIZE ? 4096 : (errno = EINVAL, -1); }

/* No handler can be set, so a signal has its default effect. */
void (*signal(int, void (*)(int)))(int) FAILS(SIG_ERR, EINVAL)
int sigaction(int, const struct sigaction *restrict, struct sigaction *restrict) FAILS(-1, EINVAL)
int sigaltstack(const stack_t *restrict, stack_t *restrict) FAILS(-1, ENOSYS)
int sigprocmask(int, const sigset_t *restrict, sigset_t *restrict) FAILS(-1, EINVAL)
int pthread_sigmask(int, const sigset_t *restrict, sigset_t *restrict) { return EINVAL; }
int sigemptyset(sigset_t *set) { return *set = (sigset_t){0}, 0; }
int sigfillset(sigset_t *set) { return *set = (sigset_t){{-1}}, 0; }
int sigaddset(sigset_t *set, int number) { return set->__bits[0] |= 1UL << (number - 1) % 64, 0; }
int kill(pid_t, int) FAILS(-1, EPERM)

int raise(int number) {
  if (number < 0 || number >= _NSIG) return errno = EINVAL, -1;
  if (!number || number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH)
    return 0;
  _Exit(128 + number);
}

int socket(int, int, int) FAILS(-1, EAFNOSUPPORT)
int connect(int, const struct sockaddr *, socklen_t) FAILS(-1, ENOTSOCK)
int bind(int, const struct sockaddr *, socklen_t) FAILS(-1, ENOTSOCK)
int listen(int, int) FAILS(-1, ENOTSOCK)
int accept(int, struct sockaddr *restrict, socklen_t *restrict) FAILS(-1, ENOTSOCK)
int shutdown(int, int) FAILS(-1, ENOTSOCK)
int setsockopt(int, int, int, const void *, socklen_t) FAILS(-1, ENOTSOCK)
ssize_t send(int, const void *, size_t, int) FAILS(-1, ENOTSOCK)
ssize_t recv(int, void *, size_t, int) FAILS(-1, ENOTSOCK)
int getaddrinfo(const char *restrict, const char *restrict, const struct addrinfo *restrict,
                struct addrinfo **restrict) { return EAI_FAIL; }
void freeaddrinfo(struct addrinfo *) {}
const char *gai_strerror(int) { return "a GPU has no network"; }

void *mmap(void *, size_t, int, int, int, off_t) FAILS(MAP_FAILED, ENODEV)
int munmap(void *, size_t) FAILS(-1, EINVAL)
int mprotect(void *, size_t, int) FAILS(-1, ENOMEM)
int madvise(void *, size_t, int) FAILS(-1, EINVAL)

void *dlopen(const char *, int) { return NULL; }
void *dlsym(void *restrict, const char *restrict) { return NULL; }
int dlclose(void *) { return -1; }
char *dlerror(void) { return "device code cannot load libraries"; }

int pthread_create(pthread_t *restrict, const pthread_attr_t *restrict, void *(*)(void *),
                   void *restrict) { return EAGAIN; }
int pthread_join(pthread_t, void **) { return ESRCH; }
int pthread_detach(pthread_t) { return ESRCH; }
