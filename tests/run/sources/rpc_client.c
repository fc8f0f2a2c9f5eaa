/* A client of LLVM's remote procedure calls, with its own start-up code. VERSION picks the layout,
 * and the program's first argument what it does. A warp's lanes call together. */
#include <gpuintrin.h>
#include <stdint.h>

#ifndef LOCKS
#define LOCKS 128
#endif
typedef struct {
  uint32_t port_count;
  volatile uint32_t *inbox, *outbox;
  struct { uint64_t lanes; uint32_t opcode; } *headers;
  struct { uint64_t words[8]; } *packets;
  uint32_t locks[LOCKS];
} Client;

#define FILLED __attribute__((visibility("protected")))
#if VERSION == 19
enum { BASE = 0 };
Client the_client;
FILLED Client *__llvm_libc_rpc_client = &the_client;
#define CLIENT the_client
#else
enum { BASE = 'c' << 24 };
FILLED Client __llvm_rpc_client;
#define CLIENT __llvm_rpc_client
#endif
enum {
  EXIT = 1, WRITE_TO_STDERR = 3, WRITE_TO_STREAM, READ = 6, OPEN = 8, CLOSE, MALLOC, FREE,
  HOST_CALL, PRINTF_TO_STDOUT = 21, REMOVE = 27, SYSTEM = 29,
};

#define PORT (__gpu_block_id_x() * 2 + __gpu_thread_id_x() / 32)
#define OWN CLIENT.packets[PORT * 32 + __gpu_lane_id()].words
#define LANES (__gpu_num_threads_x() < 32 ? (1u << __gpu_num_threads_x()) - 1 : -1u)

static void wait(void) {
  while (CLIENT.inbox[PORT] != CLIENT.outbox[PORT]) {}
  __nvvm_membar_sys(), __gpu_sync_lane(LANES);
}

static void hand_over(void) {
  __nvvm_membar_sys(), __gpu_sync_lane(LANES);
  if (!__gpu_lane_id()) CLIENT.outbox[PORT] = !CLIENT.outbox[PORT];
  __gpu_sync_lane(LANES), wait();
}

static void begin(int opcode) {
  if (!__gpu_lane_id()) CLIENT.headers[PORT].lanes = LANES, CLIENT.headers[PORT].opcode = BASE + opcode;
}

static uint64_t exchange(uint64_t first, uint64_t second) {
  return OWN[0] = first, OWN[1] = second, hand_over(), OWN[0];
}

/* The length, and then the bytes, for as long as any lane has some. */
static uint64_t send(const void *bytes, uint64_t size) {
  OWN[0] = size;
  for (uint64_t at = 0; __gpu_ballot(LANES, at < 8 + size); at += 64, hand_over())
    for (uint64_t i = at ? 0 : 8; i < 64 && at + i < 8 + size; i++)
      ((char *)OWN)[i] = ((const char *)bytes)[at + i - 8];
  return OWN[0];
}

static uint64_t send_string(const char *text) {
  uint64_t size = 0;
  while (text && text[size++]) {}
  return send(text, size);
}

static uint64_t open(const char *path, char mode) {
  return begin(OPEN), send_string(path), exchange(mode, 0);
}

static int print(void) {
  static const char letters[100] = {[0 ... 98] = 'x'};
  struct { int number; const char *text; double half; } arguments = {
      PORT * 32 + __gpu_lane_id(), letters + 3 * __gpu_lane_id(), 0.5};
  begin(PRINTF_TO_STDOUT);
  send(&arguments, send_string("%3d %s %.1f\n"));
  while (__gpu_ballot(LANES, OWN[1] != 0)) send_string((const char *)OWN[1]);
  return OWN[0] != 108 - 3 * __gpu_lane_id();
}

static int files(void) {
  uint64_t from = open("input", 'r'), to = open("output", 'w');
  begin(MALLOC);
  char *room = (char *)exchange(40, 0);
  begin(READ);
  uint64_t size = exchange(40, from);
  __builtin_memcpy(room, &OWN[1], 40), hand_over();
  begin(WRITE_TO_STREAM), exchange(to, 0);
  int failed = send(room, size) != size || open("absent", 'r');
  begin(WRITE_TO_STDERR), send(room, 4);
  begin(FREE), exchange((uint64_t)room, 0);
  begin(CLOSE), failed |= exchange(to, 0);
  return begin(REMOVE), failed | send_string("input");
}

__gpu_kernel void _begin(int argc, char **argv, char **envp) {}

__gpu_kernel void _start(int argc, char **argv, char **envp, int *status) {
  int result = 7;
  switch (argv[1][0]) {
    case 'p': result = print(); break;
    case 'f': result = files(); break;
    case 'c': begin(HOST_CALL), exchange(1, 0); break;
    case 's': begin(SYSTEM), send_string("touch ran"); break;
    case 'u': begin(0x77), exchange(0, 0); break;
    case 'h': begin(CLOSE), exchange(0x1230, 0); break;
  }
  __atomic_fetch_or(status, result, __ATOMIC_RELAXED);
}

#if VERSION == 19
__gpu_kernel void _end(int status) {
  begin(EXIT), exchange(0, 0);
  OWN[0] = status ? status + 100 : 0;
  __nvvm_membar_sys();
  CLIENT.outbox[PORT] = !CLIENT.outbox[PORT];
#ifdef ENDLESS
  for (;;) wait();
#endif
}
#else
__gpu_kernel void _end(void) {}
#endif
