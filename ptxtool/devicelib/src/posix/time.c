/* Clocks, and calendars, in UTC. */
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "musl.h"

enum { MILLION = 1000000, BILLION = 1000000000 };

static uint64_t nanoseconds(void) { return __nvvm_read_ptx_sreg_globaltimer(); }

long __ptxtool_real_time(void);

int clock_gettime(clockid_t clock, struct timespec *now) {
  int is_real = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  uint64_t time = is_real ? __ptxtool_real_time() : nanoseconds();
  *now = (struct timespec){.tv_sec = time / BILLION, .tv_nsec = time % BILLION};
  return 0;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
  uint64_t time = __ptxtool_real_time() / 1000;
  if (now) *now = (struct timeval){time / MILLION, time % MILLION};
  return 0;
}

clock_t clock(void) { return nanoseconds() / (BILLION / CLOCKS_PER_SEC); }

static int wait_for(uint64_t duration) {
  for (uint64_t start = nanoseconds(); nanoseconds() - start < duration;) {
  }
  return 0;
}

int nanosleep(const struct timespec *time, struct timespec *left) {
  return wait_for(time->tv_sec * BILLION + time->tv_nsec);
}
int usleep(unsigned microseconds) { return wait_for(microseconds * 1000UL); }
unsigned sleep(unsigned seconds) { return wait_for((uint64_t)seconds * BILLION); }

const char __utc[] = "UTC";
char *tzname[2] = {(char *)__utc, (char *)__utc};
long timezone;
int daylight;

void tzset(void) {}
const char *__tm_to_tzname(const struct tm *time) { return __utc; }
struct tm *localtime_r(const time_t *restrict time, struct tm *restrict parts) {
  return gmtime_r(time, parts);
}
time_t mktime(struct tm *parts) { return timegm(parts); }

#define __asctime_r asctime_r
#define __clock_gettime clock_gettime
#define __gmtime_r gmtime_r
#define __localtime_r localtime_r
#define __strftime_l strftime_l
#include "time/__month_to_secs.c"
#include "time/__secs_to_tm.c"
#include "time/__tm_to_secs.c"
#include "time/__year_to_secs.c"
#include "time/asctime.c"
#include "time/asctime_r.c"
#include "time/ctime.c"
#include "time/ctime_r.c"
#include "time/difftime.c"
#include "time/gmtime.c"
#include "time/gmtime_r.c"
#include "time/localtime.c"
#include "time/strftime.c"
#include "time/strptime.c"
#include "time/time.c"
#include "time/timegm.c"
#include "time/timespec_get.c"
#define __wcsftime_l wcsftime_l
#include "time/wcsftime.c"
