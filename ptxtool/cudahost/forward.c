/* All that the stand-in libraries do themselves: send a call to `ptxtool run`, and carry out its
 * orders until it answers. channel.py is the other side. No headers, so that no sysroot is needed. */
typedef unsigned long word;

int pipe2(int *, int), open(const char *, int, ...), close(int), getpid(void), fflush(void *);
int snprintf(char *, word, const char *, ...), munmap(void *, word), *__errno_location(void);
int pthread_key_create(unsigned *, void (*)(void *)), pthread_setspecific(unsigned, void *);
int pthread_create(word *, void *, void *(*)(void *), void *), clock_gettime(int, word *);
long read(int, void *, word), write(int, const void *, word), atol(const char *);
word strlen(const char *), fwrite(const void *, word, word, void *);
void *malloc(word), *mmap(void *, word, int, int, int, long), free(void *), _exit(int);
char *getenv(const char *);
extern void *stdout, *stderr;

enum { RETURN, READ, WRITE, CALL };
enum { O_WRONLY = 1, O_RDWR = 2, O_CLOEXEC = 02000000, EINTR = 4, EFAULT = 14 };
enum { READ_AND_WRITE = 3, SHARED_AT_THIS_ADDRESS = 0x100001 };

struct Channel { int pid, from, to; };
extern void *const __ptxtool_driver_functions[];
static __thread struct Channel own;
static unsigned at_thread_exit;
static word birth[2]; /* a forked child has its parent's, and a new program another */
static long server, door;

static void give_up(void) {
  static const char text[] = "ptxtool: error: the program has lost its emulated GPU\n";
  write(2, text, sizeof text - 1);
  _exit(1);
}

/* False at a bad address, after making up the rest so that both sides stay in step. */
static int transfer(struct Channel *channel, int sends, char *data, word size) {
  static __thread char filler[256];
  int is_good = 1;
  while (size) {
    char *at = is_good ? data : filler;
    word most = is_good || size < sizeof filler ? size : sizeof filler;
    long done = sends ? write(channel->to, at, most) : read(channel->from, at, most);
    if (done > 0) data += done, size -= done;
    else if (done && *__errno_location() == EFAULT) is_good = 0;
    else if (!done || *__errno_location() != EINTR) give_up();
  }
  return is_good;
}

static word obey(struct Channel *channel) {
  for (word order[5], answer;; transfer(channel, 1, (char *)&answer, sizeof answer)) {
    transfer(channel, 0, (char *)order, sizeof order);
    if (order[0] == RETURN) return order[1];
    if (order[0] == CALL) answer = ((word (*)(word, word, word))order[1])(order[2], order[3], order[4]);
    else answer = transfer(channel, order[0] == READ, (char *)order[1], order[2]);
  }
}

static int open_servers(long descriptor, int mode) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%ld/fd/%ld", server, descriptor);
  return open(path, mode | O_CLOEXEC);
}

static word map(void *address, word size, long descriptor) {
  int file = open_servers(descriptor, O_RDWR);
  void *mapped = mmap(address, size, READ_AND_WRITE, SHARED_AT_THIS_ADDRESS, file, 0);
  close(file);
  return mapped == address;
}

static void print(char *text, word size, word descriptor) {
  void *stream = descriptor == 2 ? stderr : stdout;
  fwrite(text, 1, size, stream);
  fflush(stream);
  free(text);
}

/* `both` has the bytes as they were, and then as they are. The program may be writing to others. */
static void merge(volatile char *to, char *both, word size) {
  for (word at = 0; at < size; at++)
    if (both[at] != both[size + at]) to[at] = both[size + at];
  free(both);
}

static word start_helper(void);

static void connect_to_server(struct Channel *channel, word is_helper) {
  static void *const tools[] = {strlen, malloc, map, munmap, print, merge, start_helper,
                                (void *)__ptxtool_driver_functions};
  int in[2], out[2], knock = open_servers(door, O_WRONLY);
  if (knock < 0 || pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC)) give_up();
  *channel = (struct Channel){getpid(), in[0], out[1]};
  word hello[] = {channel->pid, birth[0] * 1000000000 + birth[1], in[1], out[0], is_helper, (word)tools};
  if (write(knock, hello, sizeof hello) < 0) give_up();
  close(knock);
  obey(channel); /* until the server has opened its ends */
  close(in[1]);
  close(out[0]);
}

/* A thread for what happens while the program does something else, such as a callback. */
static void *help(void *unused) {
  struct Channel channel;
  connect_to_server(&channel, 1);
  return (void *)obey(&channel);
}

static word start_helper(void) {
  word thread;
  return !pthread_create(&thread, 0, help, 0);
}

static void disconnect(void *unused) {
  if (own.pid) close(own.from), close(own.to);
  own.pid = 0;
}

__attribute__((constructor)) static void start(void) {
  const char *pid = getenv("PTXTOOL_SERVER"), *descriptor = getenv("PTXTOOL_SERVER_DOOR");
  if (!pid || !descriptor) give_up();
  server = atol(pid), door = atol(descriptor);
  clock_gettime(0, birth);
  pthread_key_create(&at_thread_exit, disconnect);
}

/* A call is its number and size, then its arguments. */
word __ptxtool_forward(word *call) {
  int error = *__errno_location();
  if (own.pid != getpid()) {
    disconnect(0);
    connect_to_server(&own, 0);
    pthread_setspecific(at_thread_exit, &own);
  }
  transfer(&own, 1, (char *)call, call[1]);
  word answer = obey(&own);
  *__errno_location() = error;
  return answer;
}
