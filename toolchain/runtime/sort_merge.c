// Powersort with galloping merges. A program can see which keys are compared, and an order with
// NaN or sets in it depends on that, so the thresholds are CPython's.
#include "ppy.h"

#include <string.h>

#include "items.h"
#include "sort.h"

#define GALLOP_PAYS_FROM 7

typedef ppy_sort_entry entry;

typedef struct {
  entry *scratch;
  int64_t gallop_threshold;
  bool failed;  // from then on nothing is less than anything, and no entry changes its place
} sorter;

PPY_INLINE bool less(sorter *s, const entry *a, const entry *b) {
  if (ppy_is_small(a->key & b->key)) return (int64_t)a->key < (int64_t)b->key;
  int result = s->failed ? 0 : ppy_items_less(a->key, b->key);
  if (result < 0) s->failed = true;
  return result > 0;
}

static void reverse(entry *first, int64_t count) {
  for (int64_t low = 0, high = count - 1; low < high; low++, high--) {
    entry held = first[low];
    first[low] = first[high];
    first[high] = held;
  }
}

static int64_t extend_ascent(sorter *s, const entry *run, int64_t length, int64_t count) {
  while (length < count && !less(s, &run[length], &run[length - 1])) length++;
  return length;
}

// The length of the ordered stretch at the start, which is turned round if it descends.
static int64_t find_run(sorter *s, entry *run, int64_t count) {
  int64_t length = extend_ascent(s, run, 1, count);
  if (length == count || (length > 1 && less(s, &run[0], &run[length - 1])) || s->failed) return length;
  // Each group of equal keys is reversed twice, and so keeps its order.
  reverse(run, length);
  int64_t group = length++;
  for (; length < count; length++) {
    if (less(s, &run[length], &run[length - 1])) {
      reverse(run + group, length - group);
      group = length;
    } else if (less(s, &run[length - 1], &run[length])) {
      break;
    }
  }
  if (s->failed) return length;
  reverse(run + group, length - group);
  reverse(run, length);
  return extend_ascent(s, run, length, count);
}

// Whether an entry of a run belongs before the newcomer, which goes after its equals or before them.
static bool precedes(sorter *s, const entry *resident, const entry *newcomer, bool after_equals) {
  return after_equals ? !less(s, newcomer, resident) : less(s, resident, newcomer);
}

static int64_t bisect(sorter *s, const entry *run, int64_t low, int64_t high, const entry *newcomer, bool after_equals) {
  while (low < high) {
    int64_t middle = (low + high) / 2;
    if (precedes(s, &run[middle], newcomer, after_equals)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void insert_rest(sorter *s, entry *run, int64_t sorted, int64_t count) {
  for (; sorted < count; sorted++) {
    entry newcomer = run[sorted];
    int64_t place = bisect(s, run, 0, sorted, &newcomer, true);
    if (s->failed) return;
    for (int64_t i = sorted; i > place; i--) run[i] = run[i - 1];
    run[place] = newcomer;
  }
}

// The newcomer's place in a run, searched from one end in doubling strides.
static int64_t gallop(sorter *s, const entry *run, int64_t count, const entry *newcomer, bool after_equals, bool forward) {
  int64_t passed = 0, reach = 0;
  while (reach < count && precedes(s, &run[forward ? reach : count - 1 - reach], newcomer, after_equals) == forward) {
    passed = reach + 1;
    reach = reach * 2 + 1;
  }
  if (reach > count) reach = count;
  return forward ? bisect(s, run, passed, reach, newcomer, after_equals)
                 : bisect(s, run, count - reach, count - passed, newcomer, after_equals);
}

// What is left of a run, or of the space that a merge fills. A backward merge shortens it from the end.
typedef struct {
  entry *first;
  int64_t count;
} stretch;

PPY_INLINE entry *next_of(const stretch *run, bool forward) { return forward ? run->first : run->first + run->count - 1; }

PPY_INLINE entry *consume(stretch *run, int64_t count, bool forward) {
  run->count -= count;
  if (!forward) return run->first + run->count;
  run->first += count;
  return run->first - count;
}

PPY_INLINE void transfer(stretch *output, stretch *run, int64_t count, bool forward) {
  memmove(consume(output, count, forward), consume(run, count, forward), count * sizeof(entry));
}

// Moves all of a run that comes out before the rival's next entry, and counts it.
PPY_INLINE int64_t transfer_lead(sorter *s, stretch *output, stretch *run, const stretch *rival, bool is_left, bool forward) {
  int64_t place = gallop(s, run->first, run->count, next_of(rival, forward), is_left, forward);
  int64_t lead = s->failed ? 0 : forward ? place : run->count - place;
  transfer(output, run, lead, forward);
  return lead;
}

// The right run starts with the least entry and the left one ends with the greatest. The run at
// the end where the output starts is moved out of the way first.
PPY_INLINE void merge_trimmed(sorter *s, stretch left, stretch right, bool forward) {
  stretch output = {left.first, left.count + right.count};
  stretch *moved = forward ? &left : &right, *stayed = forward ? &right : &left;
  moved->first = memcpy(s->scratch, moved->first, moved->count * sizeof(entry));
  transfer(&output, stayed, 1, forward);
#define DECIDED (moved->count <= 1 || stayed->count == 0 || s->failed)
  while (!DECIDED) {
    int64_t left_wins = 0, right_wins = 0;
    while (!DECIDED && left_wins + right_wins < s->gallop_threshold) {
      bool right_is_next = less(s, next_of(&right, forward), next_of(&left, forward)) == forward;
      if (s->failed) break;
      if (right_is_next) {
        transfer(&output, &right, 1, forward);
        right_wins++, left_wins = 0;
      } else {
        transfer(&output, &left, 1, forward);
        left_wins++, right_wins = 0;
      }
    }
    if (DECIDED) break;
    s->gallop_threshold++;
    do {
      s->gallop_threshold -= s->gallop_threshold > 1;
      left_wins = transfer_lead(s, &output, &left, &right, true, forward);
      if (!DECIDED) transfer(&output, &right, 1, forward);
      if (!DECIDED) right_wins = transfer_lead(s, &output, &right, &left, false, forward);
      if (!DECIDED) transfer(&output, &left, 1, forward);
    } while (!DECIDED && (left_wins >= GALLOP_PAYS_FROM || right_wins >= GALLOP_PAYS_FROM));
    if (!DECIDED) s->gallop_threshold++;
  }
#undef DECIDED
  if (!s->failed) transfer(&output, stayed, stayed->count, forward);
  transfer(&output, moved, moved->count, forward);
}

// Merges a run into the one before it.
static void merge(sorter *s, stretch *both, stretch right) {
  stretch left = *both;
  both->count += right.count;
  consume(&left, gallop(s, left.first, left.count, right.first, true, true), true);
  if (!left.count || s->failed) return;
  right.count = gallop(s, right.first, right.count, next_of(&left, false), false, false);
  if (!right.count || s->failed) return;
  if (left.count <= right.count) {
    merge_trimmed(s, left, right, true);
  } else {
    merge_trimmed(s, left, right, false);
  }
}

// How often the whole must be halved before a cut falls between the middles of two adjacent runs.
static int boundary_depth(int64_t start, int64_t left_count, int64_t right_count, int64_t total) {
  int64_t left_middle = 2 * start + left_count, right_middle = left_middle + left_count + right_count;
  int depth = 1;
  for (; (left_middle >= total) == (right_middle >= total); depth++) {
    int64_t half = left_middle >= total ? total : 0;
    left_middle = (left_middle - half) * 2;
    right_middle = (right_middle - half) * 2;
  }
  return depth;
}

bool ppy_merge_sort(entry *entries, int64_t count, entry *scratch) {
  sorter s = {scratch, GALLOP_PAYS_FROM, false};
  int halvings = 0;
  while (count >> halvings >= 64) halvings++;
  int64_t shortest = (count + ((int64_t)1 << halvings) - 1) >> halvings;

  stretch runs[66];
  int depths[66], height = 0;
  for (int64_t start = 0; start < count && !s.failed;) {
    int64_t remaining = count - start, wanted = remaining < shortest ? remaining : shortest;
    stretch run = {entries + start, find_run(&s, entries + start, remaining)};
    if (run.count < wanted) {
      insert_rest(&s, run.first, run.count, wanted);
      run.count = wanted;
    }
    if (height) {
      int depth = boundary_depth(runs[height - 1].first - entries, runs[height - 1].count, run.count, count);
      for (; height > 1 && depths[height - 2] > depth; height--) merge(&s, &runs[height - 2], runs[height - 1]);
      depths[height - 1] = depth;
    }
    runs[height++] = run;
    start += run.count;
  }
  for (; height > 1 && !s.failed; height--) {
    if (height > 2 && runs[height - 3].count < runs[height - 1].count) {
      merge(&s, &runs[height - 3], runs[height - 2]);
      runs[height - 2] = runs[height - 1];
    } else {
      merge(&s, &runs[height - 2], runs[height - 1]);
    }
  }
  return !s.failed;
}
