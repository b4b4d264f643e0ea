// Runs the programs that re/_compiler.ppy makes. It backtracks on the heap, never on the C stack.
#include "ppy.h"

#include "text.h"

#include <stdlib.h>

// The instructions, as re/_compiler.ppy numbers and describes them.
enum { MATCH, FAIL, CHAR, SET, RUN, SPLIT, JUMP, OPEN, CLOSE, RESET, LOOP, ENTER, MARK, CUT, BACK, AT, REFERENCE, IF_GROUP };
enum { GREEDY, LAZY, POSSESSIVE };
enum { TEXT_START, LINE_START, TEXT_END, LAST_LINE_END, LINE_END, ASCII_EDGE, ASCII_NON_EDGE, EDGE, NON_EDGE };
enum { EXACT_CASE, ASCII_CASE, UNICODE_CASE };
enum { SEARCH = 1, WHOLE = 2, MUST_ADVANCE = 4 };
// A program's first words.
enum { GROUP_COUNT, REGISTER_COUNT, FIRST_SET, FIRST_CHAR, ENTRY };
// A set's words: a bit for each code below 256, and how to decide the rest.
enum { SET_NEGATED = 8, SET_FOLDS, SET_CLASSES, SET_RANGE_COUNT, SET_RANGES };

#define UNBOUNDED 0xffffffffu

typedef enum { RESUME, SHORTEN_RUN, LENGTHEN_RUN, RESTORE_PAIR, RESTORE_END } frame_kind;

typedef struct {
  frame_kind kind;
  uint32_t place;  // an instruction or a register
  int64_t first, second;
} frame;

typedef struct {
  const uint32_t *program;
  const uint8_t *data;
  int64_t start, end, mode;
  int64_t *registers;  // two per group, then the last group closed, then pairs for loops and marks
  frame *stack;
  int64_t capacity;
  uint32_t backtracks;
  frame first_frames[64];
} matcher;

// The same number for characters that differ in case alone.
int64_t ppy_regex_fold(int64_t code) {
  uint32_t mapped[3];
  if (code < 0x80) return (uint32_t)(code - 'A') < 26 ? code + 32 : code;
  if (ppy_map_case(code, PPY_TO_UPPER, mapped) == 1) code = mapped[0];
  ppy_map_case(code, PPY_TO_LOWER, mapped);
  return mapped[0];
}

static bool is_word(uint32_t code) {
  return code == '_' || ppy_char_flags(code) & (PPY_CHAR_ALPHA | PPY_CHAR_DECIMAL | PPY_CHAR_DIGIT | PPY_CHAR_NUMERIC);
}

static bool in_ranges(const uint32_t *set, uint32_t code) {
  uint32_t low = 0, high = set[SET_RANGE_COUNT];
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    const uint32_t *range = set + SET_RANGES + 2 * middle;
    if (code < range[0]) high = middle;
    else if (code > range[1]) low = middle + 1;
    else return true;
  }
  return false;
}

static bool has_wide(const uint32_t *set, uint32_t code) {
  bool found = in_ranges(set, code) || (set[SET_FOLDS] && in_ranges(set, ppy_regex_fold(code)));
  if (!found && set[SET_CLASSES]) {
    // The bits are for \d \D \s \S \w \W.
    int flags = ppy_char_flags(code);
    found = set[SET_CLASSES] & ((flags & PPY_CHAR_DECIMAL ? 1 : 2) | (flags & PPY_CHAR_SPACE ? 4 : 8) | (is_word(code) ? 16 : 32));
  }
  return found != set[SET_NEGATED];
}

PPY_INLINE bool has(const uint32_t *set, uint32_t code) { return code < 256 ? set[code >> 5] >> (code & 31) & 1 : has_wide(set, code); }

// Whether something that starts with one of a set's characters can match here. Set zero allows all.
PPY_INLINE bool may_start(const matcher *m, int width, uint32_t set, int64_t position) {
  return set == 0 || (position < m->end && has(m->program + set, ppy_code_at(m->data, width, position)));
}

PPY_INLINE bool holds_at(const matcher *m, int width, uint32_t anchor, int64_t position) {
  uint32_t before = position > 0 ? ppy_code_at(m->data, width, position - 1) : '\n';
  uint32_t after = position < m->end ? ppy_code_at(m->data, width, position) : '\n';
  switch (anchor) {
    case TEXT_START: return position == 0;
    case LINE_START: return before == '\n';
    case TEXT_END: return position == m->end;
    case LAST_LINE_END: return position + 1 >= m->end && after == '\n';
    case LINE_END: return after == '\n';
  }
  uint32_t limit = anchor < EDGE ? 0x80 : UNBOUNDED;
  bool edge = (before < limit && is_word(before)) != (after < limit && is_word(after));
  return edge == (anchor == EDGE || anchor == ASCII_EDGE);
}

static bool repeats(const matcher *m, int width, int64_t from, int64_t position, int64_t length, uint32_t rule) {
  if (from < 0 || length < 0 || length > m->end - position) return false;
  for (int64_t i = 0; i < length; i++) {
    uint32_t a = ppy_code_at(m->data, width, from + i), b = ppy_code_at(m->data, width, position + i);
    if (a == b) continue;
    if (rule == EXACT_CASE || (rule == ASCII_CASE && (a | b) >= 0x80) || ppy_regex_fold(a) != ppy_regex_fold(b)) return false;
  }
  return true;
}

static bool grow_stack(matcher *m) {
  bool first = m->stack == m->first_frames;
  frame *stack = realloc(first ? 0 : m->stack, 2 * m->capacity * sizeof(frame));
  if (!stack) return ppy_raise_no_memory();
  if (first) memcpy(stack, m->stack, sizeof m->first_frames);
  m->stack = stack;
  m->capacity *= 2;
  return true;
}

// Forgets the choices above a height, but not how to restore the registers.
static int64_t cut(frame *stack, int64_t height, int64_t top) {
  for (int64_t i = height; i < top; i++) {
    if (stack[i].kind >= RESTORE_PAIR) stack[height++] = stack[i];
  }
  return height;
}

#define PUSH(...)                                                     \
  do {                                                                \
    if (PPY_UNLIKELY(top == m->capacity) && !grow_stack(m)) return -2; \
    m->stack[top++] = (frame){__VA_ARGS__};                           \
  } while (0)
#define SAVE_PAIR(r) PUSH(RESTORE_PAIR, r, registers[r], registers[(r) + 1])

// Gives the end of a match at a position, -1 if there is none, or -2 after raising. Failing restores the registers.
PPY_INLINE int64_t run(matcher *m, int width, int64_t position) {
  const uint32_t *program = m->program, *pc = program + ENTRY;
  const uint8_t *data = m->data;
  int64_t *registers = m->registers, *last_group = registers + 2 * program[GROUP_COUNT];
  int64_t end = m->end, top = 0, limit;
  for (;;) {
    switch (pc[0]) {
      case MATCH:
        if ((m->mode & WHOLE && position != end) || (m->mode & MUST_ADVANCE && position == m->start)) break;
        return position;
      case FAIL: break;
      case CHAR:
        if (position >= end || ppy_code_at(data, width, position) != pc[1]) break;
        position++, pc += 2;
        continue;
      case SET:
        if (!may_start(m, width, pc[1], position)) break;
        position++, pc += 2;
        continue;
      case RUN: {
        const uint32_t *set = program + pc[1];
        int64_t least = position + pc[2];
        limit = pc[3] == UNBOUNDED || position + pc[3] > end ? end : position + pc[3];
        if (least > limit) break;
        for (int64_t stop = pc[4] == LAZY ? least : limit; position < stop && has(set, ppy_code_at(data, width, position));) position++;
        if (position < least) break;
        if (pc[4] == GREEDY && position > least) PUSH(SHORTEN_RUN, pc - program, position, least);
        if (pc[4] == LAZY && position < limit) PUSH(LENGTHEN_RUN, pc - program, position, limit);
        pc += 6;
        continue;
      }
      case SPLIT:
        if (!may_start(m, width, pc[2], position)) {
          pc = program + pc[1];
          continue;
        }
        if (may_start(m, width, pc[3], position)) PUSH(RESUME, pc[1], position);
        pc += 4;
        continue;
      case JUMP: pc = program + pc[1]; continue;
      case OPEN:
        SAVE_PAIR(pc[1]);
        registers[pc[1]] = position, pc += 2;
        continue;
      case CLOSE:
        PUSH(RESTORE_END, pc[1] + 1, registers[pc[1] + 1], *last_group);
        registers[pc[1] + 1] = position, *last_group = pc[1] / 2, pc += 2;
        continue;
      case RESET:
        SAVE_PAIR(pc[1]);
        registers[pc[1]] = 0, registers[pc[1] + 1] = -1, pc += 2;
        continue;
      case LOOP: {
        int64_t count = registers[pc[1]];
        const uint32_t *enter = pc + 7, *after = program + pc[5];
        if (count < pc[2]) {
          SAVE_PAIR(pc[1]);
          registers[pc[1]]++, pc = enter + 2;
        } else if ((pc[3] != UNBOUNDED && count >= pc[3]) || registers[pc[1] + 1] == position || !may_start(m, width, pc[6], position)) {
          pc = after;
        } else {
          PUSH(RESUME, (pc[4] == LAZY ? enter : after) - program, position);
          pc = pc[4] == LAZY ? after : enter;
        }
        continue;
      }
      case ENTER:
        SAVE_PAIR(pc[1]);
        registers[pc[1]]++, registers[pc[1] + 1] = position, pc += 2;
        continue;
      case MARK:
        SAVE_PAIR(pc[1]);
        registers[pc[1]] = top, registers[pc[1] + 1] = position, pc += 2;
        continue;
      case CUT:
        top = cut(m->stack, registers[pc[1]], top);
        if (pc[2]) position = registers[pc[1] + 1];
        pc += 3;
        continue;
      case BACK:
        if (position < pc[1]) break;
        position -= pc[1], pc += 2;
        continue;
      case AT:
        if (!holds_at(m, width, pc[1], position)) break;
        pc += 2;
        continue;
      case REFERENCE:
        limit = registers[pc[1] + 1] - registers[pc[1]];
        if (!repeats(m, width, registers[pc[1]], position, limit, pc[2])) break;
        position += limit, pc += 3;
        continue;
      case IF_GROUP: pc = registers[pc[1] + 1] >= 0 && registers[pc[1] + 1] >= registers[pc[1]] ? pc + 3 : program + pc[2]; continue;
    }
    for (pc = 0; !pc;) {
      if (top == 0) return -1;
      if (PPY_UNLIKELY(++m->backtracks % 65536 == 0) && ppy_poll() < 0) return -2;
      frame *f = &m->stack[--top];
      const uint32_t *origin = program + f->place;
      position = f->first, limit = f->second;
      switch (f->kind) {
        case RESUME: pc = origin; break;
        case RESTORE_PAIR: registers[f->place] = position, registers[f->place + 1] = limit; break;
        case RESTORE_END: registers[f->place] = position, *last_group = limit; break;
        case SHORTEN_RUN:
          do position--;
          while (position >= limit && !may_start(m, width, origin[5], position));
          if (position < limit) break;
          f->first = position, top += position > limit, pc = origin + 6;
          break;
        case LENGTHEN_RUN:
          while (!pc && position < limit && has(program + origin[1], ppy_code_at(data, width, position))) {
            if (may_start(m, width, origin[5], ++position)) f->first = position, top++, pc = origin + 6;
          }
          break;
      }
    }
  }
}

static int64_t run_narrow(matcher *m, int64_t position) { return run(m, 1, position); }
static int64_t run_wide(matcher *m, int width, int64_t position) { return run(m, width, position); }

PPY_INLINE int64_t next_candidate(const matcher *m, int width, int64_t position) {
  uint32_t set = m->program[FIRST_SET], only = m->program[FIRST_CHAR];
  if (width == 1 && only < 256) {
    const uint8_t *found = memchr(m->data + position, only, m->end - position);
    return found ? found - m->data : m->end + 1;
  }
  while (position <= m->end && !may_start(m, width, set, position)) position++;
  return position;
}

static bool find_match(matcher *m, int width) {
  bool searches = m->mode & SEARCH && !(m->program[ENTRY] == AT && m->program[ENTRY + 1] == TEXT_START);
  for (int64_t position = m->start; position <= m->end; position++) {
    if (searches) position = width == 1 ? next_candidate(m, 1, position) : next_candidate(m, width, position);
    if (position > m->end) break;
    int64_t end = width == 1 ? run_narrow(m, position) : run_wide(m, width, position);
    if (end >= 0) m->registers[0] = position, m->registers[1] = end;
    if (end != -1 || !searches) return end >= 0;
  }
  return false;
}

// Matches a str or bytes between two positions in range. Gives None, or a tuple of each group's start and end
// and then the last group closed.
ppy_value ppy_regex_match(ppy_value program, ppy_value subject, int64_t start, int64_t end, int64_t mode) {
  ppy_text text = ppy_view(subject);
  matcher m;
  int64_t few_registers[64];
  m.program = (const uint32_t *)PPY_AS(ppy_bytes, program)->data;
  int64_t count = m.program[REGISTER_COUNT], results = 2 * m.program[GROUP_COUNT] + 1;
  m.registers = count <= 64 ? few_registers : malloc(count * sizeof(int64_t));
  if (!m.registers) return ppy_raise_no_memory();
  for (int64_t i = 0; i < count; i++) m.registers[i] = -1;
  m.data = text.data, m.start = start, m.end = end, m.mode = mode;
  m.stack = m.first_frames, m.capacity = 64, m.backtracks = 0;
  ppy_tuple *spans = find_match(&m, text.width) ? ppy_tuple_alloc(PPY_CLASS_tuple, results) : 0;
  for (int64_t i = 0; spans && i < results; i++) spans->items[i] = ppy_small(m.registers[i]);
  if (m.stack != m.first_frames) free(m.stack);
  if (m.registers != few_registers) free(m.registers);
  return spans ? (ppy_value)spans : ppy_failed() ? PPY_NULL : PPY_NONE;
}
