/* The client's side of LLVM's mailboxes, with one thread and one large packet at each port. */
#include <bits/errno.h>

#include "host.h"

/* The loader fills this in. */
__attribute__((used)) struct {
  unsigned port_count, *inboxes, *outboxes;
  void *headers;
  Packet *packets;
  unsigned locks[128];
} __ptxtool_host;

int __ptxtool_is_served(void) { return __ptxtool_host.port_count != 0; }

Packet *__ptxtool_try_port(void) {
  unsigned long own = thread_identity();
  unsigned port = (own + (own >> 10) * 33) % __ptxtool_host.port_count;
  if (__atomic_exchange_n(&__ptxtool_host.locks[port], 1, __ATOMIC_ACQUIRE)) return 0;
  __ptxtool_host.packets[port].size = 0;
  return &__ptxtool_host.packets[port];
}

void __ptxtool_leave_port(Packet *packet) {
  __atomic_store_n(&__ptxtool_host.locks[packet - __ptxtool_host.packets], 0, __ATOMIC_RELEASE);
}

__attribute__((noinline)) long __ptxtool_ask(Packet *packet, int call, long a, long b, long c) {
  long port = packet - __ptxtool_host.packets;
  packet->call = call;
  packet->arguments[0] = a, packet->arguments[1] = b, packet->arguments[2] = c;
  unsigned turn = !__atomic_load_n(&__ptxtool_host.outboxes[port], __ATOMIC_RELAXED);
  __atomic_store_n(&__ptxtool_host.outboxes[port], turn, __ATOMIC_RELEASE);
  while (__atomic_load_n(&__ptxtool_host.inboxes[port], __ATOMIC_ACQUIRE) != turn) {
  }
  return packet->size;
}

__attribute__((noinline)) void __ptxtool_put(Packet *packet, const void *bytes, size_t size) {
  for (;;) {
    size_t room = HOST_ROOM - packet->size, part = size < room ? size : room;
    __builtin_memcpy(packet->bytes + packet->size, bytes, part);
    packet->size += part, bytes = (const char *)bytes + part, size -= part;
    if (!size) return;
    __ptxtool_ask(packet, HOST_MORE, 0, 0, 0);
    packet->size = 0;
  }
}

__attribute__((noinline)) long __ptxtool_call(int call, const Request *request) {
  long result = -ENOSYS;
  if (__ptxtool_is_served())
    WITH_A_PORT(packet) {
      const char *path = request->path, *other = request->other_path;
      __ptxtool_put(packet, request->in, request->in_size);
      if (path) __ptxtool_put(packet, path, __builtin_strlen(path) + !!other);
      if (other) __ptxtool_put(packet, other, __builtin_strlen(other));
      result = __ptxtool_ask(packet, call, request->a, request->b, request->c);
      if (result > 0 && request->out)
        __builtin_memcpy(request->out, packet->bytes,
                         result < request->out_size ? result : request->out_size);
    }
  if (result < 0 && __errno_location) *__errno_location() = -result;
  return result < 0 ? -1 : result;
}
