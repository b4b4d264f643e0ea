// Clocks and the local calendar, for the time module.
#include "os_calls.h"

#define BILLION 1000000000

// The time module numbers clocks as Linux does.
static clockid_t system_clock(int64_t number) {
  static const clockid_t portable[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID};
  return number >= 0 && number < 4 ? portable[number] : (clockid_t)number;
}

static int64_t read_clock(int (*reader)(clockid_t, struct timespec *), int64_t number) {
  struct timespec reading = {0};
  ppy_os_result(reader(system_clock(number), &reading), PPY_NONE, PPY_NONE);
  return reading.tv_sec * (int64_t)BILLION + reading.tv_nsec;
}

int64_t ppy_clock_nanoseconds(int64_t number) { return read_clock(clock_gettime, number); }
int64_t ppy_clock_resolution(int64_t number) { return read_clock(clock_getres, number); }

void ppy_clock_sleep(int64_t seconds, int64_t nanoseconds) {
  struct timespec left = {seconds, nanoseconds};
  ppy_os_result(PPY_BLOCKING(nanosleep(&left, &left)), PPY_NONE, PPY_NONE);
}

void ppy_calendar_reset_zone(void) { tzset(); }

// The nine items of a struct_time, then the zone's name and offset.
ppy_value ppy_calendar_split(int64_t seconds, int local) {
  time_t moment = seconds;
  struct tm t;
  if (!(local ? localtime_r : gmtime_r)(&moment, &t)) return ppy_raise_os_error(errno, PPY_NONE, PPY_NONE);
  ppy_value zone = ppy_str_from_utf8(t.tm_zone, strlen(t.tm_zone));
  ppy_value items[] = {ppy_small(t.tm_year + (int64_t)1900), ppy_small(t.tm_mon + 1), ppy_small(t.tm_mday),
                       ppy_small(t.tm_hour), ppy_small(t.tm_min), ppy_small(t.tm_sec), ppy_small((t.tm_wday + 6) % 7),
                       ppy_small(t.tm_yday + 1), ppy_small(t.tm_isdst), zone, ppy_small(t.tm_gmtoff)};
  ppy_value parts = ppy_tuple_from(11, items);
  ppy_release(zone);
  return parts;
}

// From nine ints that fit a C int.
static struct tm join_parts(ppy_value parts) {
  int64_t n[9];
  for (int i = 0; i < 9; i++) n[i] = ppy_small_value(ppy_tuple_item(parts, i));
  return (struct tm){.tm_year = n[0] - 1900, .tm_mon = n[1] - 1, .tm_mday = n[2], .tm_hour = n[3], .tm_min = n[4],
                     .tm_sec = n[5], .tm_wday = (n[6] + 1) % 7, .tm_yday = n[7] - 1, .tm_isdst = n[8]};
}

int64_t ppy_calendar_join(ppy_value parts) {
  struct tm t = join_parts(parts);
  t.tm_wday = -1;  // stays so only on failure, whereas -1 is also a valid result
  time_t moment = mktime(&t);
  if (t.tm_wday == -1) ppy_raise(PPY_CLASS_OverflowError, "mktime argument out of range");
  return moment;
}
