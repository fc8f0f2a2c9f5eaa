/* Calls on the host, which serves a program while its kernels run. ptxtool/run/services/system.py
 * is the other side. Programs that users keep have these numbers, so they never change. */
#pragma once
#include "runtime.h"

enum {
  HOST_MORE, HOST_WRITE, HOST_PRINT, HOST_READ, HOST_OPEN, HOST_CLOSE, HOST_SEEK, HOST_DUPLICATE,
  HOST_STATUS, HOST_FLAGS, HOST_TRUNCATE, HOST_SYNC, HOST_IS_TERMINAL, HOST_REMOVE,
  HOST_MAKE_DIRECTORY, HOST_RENAME, HOST_SYMBOLIC_LINK, HOST_LINK, HOST_READ_LINK, HOST_REAL_PATH,
  HOST_CHANGE_DIRECTORY, HOST_ACCESS, HOST_CHANGE_MODE, HOST_SET_TIMES, HOST_ENTRY, HOST_TIME,
  HOST_ENTROPY, HOST_PROCESS,
};
enum { HOST_ROOM = 16 << 10, AT_THE_POSITION = -1 };

typedef struct {
  long size; /* and then the result */
  long call, arguments[6];
  char bytes[HOST_ROOM];
} Packet;

/* False under another loader, and for a kernel that Python launches. */
int __ptxtool_is_served(void);
Packet *__ptxtool_try_port(void);
void __ptxtool_put(Packet *, const void *bytes, size_t size);
long __ptxtool_ask(Packet *, int call, long a, long b, long c);
void __ptxtool_leave_port(Packet *);

/* The body is inside the loop: before sm_70, a lane that had left it would wait for the others,
 * and hold the port that they wait for. */
#define WITH_A_PORT(packet)                                                              \
  for (Packet *packet, *had_ = 0; !had_;)                                                \
    for (packet = had_ = __ptxtool_try_port(); packet; __ptxtool_leave_port(packet), packet = 0)

typedef struct {
  long a, b, c;
  const void *in;
  size_t in_size;
  const char *path, *other_path;
  void *out;
  size_t out_size;
} Request;

/* The result or the number of bytes that came back, or else -1 with errno set. */
long __ptxtool_call(int call, const Request *);
#define HOST(call, ...) __ptxtool_call(HOST_##call, &(Request){__VA_ARGS__})
