// Running the kernel of a parallel loop. The range goes in waves, and a wave in chunks. A wave counts only if
// all its chunks succeed; otherwise its stores are undone, and the ordinary loop takes over.
//
// Inputs:  i f b  int, float, bool     r w  a buffer, read or stored into     R W  the same for a list of lists
//          p      anything but None
// Outputs: i f b  as above             l    a row of a list of lists          p    never set
//          + *    a sum or product of ints                                    s m  the same of floats
#include "core.h"
#include "kernel.h"
#include "thread_pool.h"

#include <stdlib.h>
#include <string.h>

#define CHUNKS_PER_THREAD 32
// These bound the memory that a wave takes for undoing and for terms.
#define LONGEST_WAVE ((int64_t)1 << 20)
#define TERMS_PER_WAVE ((int64_t)1 << 21)
#define MOST_TERMS_PER_CHUNK ((int64_t)1 << 22)
// Waking a helper costs as much as this many plain iterations.
#define LEAST_PLAIN_CHUNK 4096

typedef struct {
  ppy_chunk chunk;
  char *saved;  // what its windows held
} piece;

// The lock is held throughout, so there is one loop at a time.
static struct {
  ppy_value kernel;
  const char *input_codes, *output_codes;
  int64_t input_count, output_count;
  ppy_kernel_input *inputs;
  ppy_kernel_output *totals;
  piece *pieces;
  bool gave_up;
} loop;

bool ppy_kernel_must_stop(void) {
  bool is_signalled = ppy_running_thread == &ppy_main_thread && ppy_is_requested(PPY_WANT_KEYBOARD_INTERRUPT | PPY_WANT_SIGNAL_HANDLERS);
  return is_signalled || __atomic_load_n(&loop.gave_up, __ATOMIC_RELAXED);
}

bool ppy_kernel_grow_terms(ppy_kernel_output *output) {
  int64_t capacity = output->capacity ? 2 * output->capacity : 512;
  double *terms = capacity <= MOST_TERMS_PER_CHUNK ? realloc(output->terms, capacity * sizeof *terms) : NULL;
  if (!terms) return false;
  output->terms = terms;
  output->capacity = capacity;
  return true;
}

static bool is_stored_into(char code) { return code == 'w' || code == 'W'; }
static bool is_grid(char code) { return code == 'R' || code == 'W'; }
static int64_t item_size(int64_t format) { return !format || strchr("qd", format) ? 8 : strchr("iIf", format) ? 4 : strchr("hH", format) ? 2 : 1; }

static bool read_buffer(ppy_kernel_input *input, char code, ppy_value v, int64_t format) {
  bool is_list = ppy_is_exactly(v, PPY_CLASS_list), may_be_frozen = !is_stored_into(code);
  if (is_list || (ppy_is_exactly(v, PPY_CLASS_tuple) && (may_be_frozen || is_grid(code)))) {
    ppy_value *items = is_list ? PPY_AS(ppy_list, v)->items : PPY_ITEMS(v);
    *input = (ppy_kernel_input){{(int64_t)items}, 0, is_list ? ppy_list_length(v) : ppy_tuple_length(v)};
    for (int64_t i = 0; is_grid(code) && i < input->length; i++) {
      if (!ppy_is_exactly(items[i], PPY_CLASS_list)) return false;
    }
    return true;
  }
  bool has_bytes = ppy_is_exactly(v, PPY_CLASS_bytearray) || (ppy_is_exactly(v, PPY_CLASS_bytes) && may_be_frozen);
  if (!has_bytes || is_grid(code) || !format || !strchr("bBhHiIqfd", format)) return false;
  *input = (ppy_kernel_input){{(int64_t)ppy_bytes_data(v)}, format, ppy_bytes_length(v) / item_size(format)};
  return true;
}

static bool read_input(ppy_kernel_input *input, char code, ppy_value v, int64_t format) {
  switch (code) {
    case 'i': return input->value.whole = ppy_small_value(v), ppy_is_small(v);
    case 'b': return input->value.whole = v == PPY_TRUE, ppy_is_bool(v);
    case 'f': return ppy_is_exact_float(v) && (input->value.real = ppy_float_value(v), true);
    case 'p': return v != PPY_NONE;
    default: return read_buffer(input, code, v, format);
  }
}

static bool read_total(ppy_kernel_output *total, char code, ppy_value v) {
  if (code == '+' || code == '*') return total->value.whole = ppy_small_value(v), ppy_is_small(v);
  if (code != 's' && code != 'm') return true;
  return (ppy_is_small(v) || ppy_is_exact_float(v)) && (total->value.real = ppy_real_value(v), true);
}

static int by_value(const void *a, const void *b) { return (*(uint64_t *)a > *(uint64_t *)b) - (*(uint64_t *)a < *(uint64_t *)b); }

// Whether a list or array that is stored into can be reached in a second way.
static bool has_alias(const ppy_value *values) {
  int64_t count = 0;
  bool stores = false;
  for (int64_t i = 0; i < loop.input_count; i++) {
    count += is_grid(loop.input_codes[i]) ? loop.inputs[i].length : 1;
    stores |= is_stored_into(loop.input_codes[i]);
  }
  if (!stores) return false;
  uint64_t *leaves = malloc((count + 1) * sizeof *leaves), *end = leaves;  // addresses, plus one if stored into
  if (!leaves) return true;
  for (int64_t i = 0; i < loop.input_count; i++) {
    char code = loop.input_codes[i];
    for (int64_t k = 0; is_grid(code) && k < loop.inputs[i].length; k++) *end++ = ppy_kernel_load_row(loop.inputs[i].value.whole, k) + is_stored_into(code);
    if (code == 'r' || code == 'w') *end++ = values[i] + is_stored_into(code);
  }
  qsort(leaves, end - leaves, sizeof *leaves, by_value);
  bool found = false;
  for (uint64_t *leaf = leaves + 1; leaf < end; leaf++) found |= *leaf & 1 && (leaf[-1] | 1) == *leaf;
  free(leaves);
  return found;
}

static int64_t clamp(__int128 position, int64_t length) { return position < 0 ? 0 : position > length ? length : position; }

static void place_windows(ppy_chunk *chunk) {
  for (int64_t i = 0; i < loop.input_count; i++) {
    ppy_kernel_input *input = &chunk->inputs[i];
    *input = loop.inputs[i];
    input->high = input->length;
    if (!is_stored_into(loop.input_codes[i])) continue;
    __int128 scale = input->scale, first = scale * chunk->first + input->offset;
    __int128 last = scale * (chunk->first + (chunk->count - 1) * chunk->step) + input->offset;
    input->low = clamp(first < last ? first : last, input->length);
    input->high = clamp((first < last ? last : first) + (scale < 0 ? -scale : scale), input->length);
  }
}

typedef enum { MEASURE, SAVE, RESTORE } transfer;

static size_t move_span(transfer how, char *saved, size_t done, void *span, size_t size) {
  if (how == SAVE && size) memcpy(saved + done, span, size);
  if (how == RESTORE && size) memcpy(span, saved + done, size);
  return done + size;
}

// Copies between a chunk's windows and its saved bytes, and gives their number.
static size_t move_windows(const piece *p, transfer how) {
  size_t done = 0;
  for (int64_t i = 0; i < loop.input_count; i++) {
    const ppy_kernel_input *input = &p->chunk.inputs[i];
    int64_t size = item_size(input->format);
    if (loop.input_codes[i] == 'w' && input->high > input->low) {
      done = move_span(how, p->saved, done, (char *)input->value.whole + input->low * size, (input->high - input->low) * size);
    }
    for (int64_t k = input->low; loop.input_codes[i] == 'W' && k < input->high; k++) {
      ppy_list *row = PPY_AS(ppy_list, ppy_kernel_load_row(input->value.whole, k));
      done = move_span(how, p->saved, done, row->items, row->length * size);
    }
  }
  return done;
}

static bool enter(ppy_chunk *chunk) { return PPY_ENTRY(loop.kernel, ppy_value)(loop.kernel, (ppy_value)chunk) == PPY_TRUE; }

static void run_piece(int64_t number) {
  piece *p = &loop.pieces[number];
  if (__atomic_load_n(&loop.gave_up, __ATOMIC_RELAXED)) return;
  place_windows(&p->chunk);
  if ((p->saved = malloc(move_windows(p, MEASURE) + 1))) {
    move_windows(p, SAVE);
    if (enter(&p->chunk)) return;
  }
  __atomic_store_n(&loop.gave_up, true, __ATOMIC_SEQ_CST);
  ppy_stack_limit = (char *)-1;
}

// Gives false if an int overflows.
static bool absorb(ppy_kernel_output *total, char code, const ppy_kernel_output *part) {
  total->is_set |= part->is_set || part->count;
  double real = total->value.real;
  for (int64_t i = 0; i < part->count; i++) real = code == 's' ? real + part->terms[i] : real * part->terms[i];
  if (part->count) total->value.real = real;
  if (!part->is_set) return true;
  switch (code) {
    case '+': return !__builtin_add_overflow(total->value.whole, part->value.whole, &total->value.whole);
    case '*': return !__builtin_mul_overflow(total->value.whole, part->value.whole, &total->value.whole);
    case 's': return total->value.real += part->value.real, true;
    default: return total->value = part->value, true;
  }
}

// Gives the number of terms that the wave made, or -1 if it came to nothing.
static int64_t run_wave(int64_t first, int64_t step, int64_t count, int64_t least_chunk) {
  int64_t pieces = count / least_chunk < 2 ? 1 : count / least_chunk, terms = 0;
  if (pieces > 1 && pieces > CHUNKS_PER_THREAD * ppy_pool_size()) pieces = CHUNKS_PER_THREAD * ppy_pool_size();
  size_t inputs_size = loop.input_count * sizeof(ppy_kernel_input), outputs_size = loop.output_count * sizeof(ppy_kernel_output);
  enum { CACHE_LINE = 128 };
  size_t stride = inputs_size + outputs_size + CACHE_LINE;
  if (!(loop.pieces = calloc(pieces, sizeof(piece) + stride))) return -1;
  for (int64_t i = 0; i < pieces; i++) {
    int64_t from = count * i / pieces, to = count * (i + 1) / pieces;
    char *own = (char *)(loop.pieces + pieces) + i * stride;
    loop.pieces[i].chunk = (ppy_chunk){first + from * step, step, to - from, (ppy_kernel_input *)own, (ppy_kernel_output *)(own + inputs_size)};
  }
  if (pieces > 1) ppy_pool_run(run_piece, pieces);
  else run_piece(0);

  ppy_kernel_output totals[loop.output_count];
  memcpy(totals, loop.totals, outputs_size);
  for (piece *p = loop.pieces; p < loop.pieces + pieces; p++) {
    for (int64_t i = 0; i < loop.output_count; i++) {
      loop.gave_up = loop.gave_up || !absorb(&totals[i], loop.output_codes[i], &p->chunk.outputs[i]);
      terms += p->chunk.outputs[i].count;
      free(p->chunk.outputs[i].terms);
    }
  }
  for (piece *p = loop.pieces; p < loop.pieces + pieces; p++) {
    if (loop.gave_up && p->saved) move_windows(p, RESTORE);
    free(p->saved);
  }
  free(loop.pieces);
  if (loop.gave_up) return -1;
  memcpy(loop.totals, totals, outputs_size);
  return terms;
}

static int64_t run_waves(int64_t start, int64_t step, int64_t count, bool is_nested) {
  ppy_kernel_output unused[loop.output_count];
  // An empty chunk only describes the windows.
  if (!enter(&(ppy_chunk){0, 1, 0, loop.inputs, unused})) return 0;
  // An inner loop can make any number of terms, so a short wave finds out.
  int64_t least = is_nested && strpbrk(loop.output_codes, "sm") ? 4 * ppy_pool_size() : LONGEST_WAVE, done = 0;
  for (int64_t wave = least; done < count;) {
    if (wave > count - done) wave = count - done;
    int64_t terms = run_wave(start + done * step, step, wave, is_nested ? 1 : LEAST_PLAIN_CHUNK);
    if (terms < 0) break;
    done += wave;
    wave = terms > TERMS_PER_WAVE / 8 ? wave * TERMS_PER_WAVE / terms : 8 * wave;
    wave = wave < least ? least : wave > LONGEST_WAVE ? LONGEST_WAVE : wave;
  }
  return done;
}

static ppy_value box_total(const ppy_kernel_output *total, char code) {
  if (!total->is_set) return PPY_NONE;
  if (strchr("fsm", code)) return ppy_float(total->value.real);
  return code == 'l' ? ppy_retain(total->value.whole) : code == 'b' ? ppy_bool(total->value.whole) : ppy_int_from_i64(total->value.whole);
}

// Takes the inputs and then the present values of the outputs, and for each input its format if it holds bytes.
// Gives the number of iterations done, and then each output, or None if they did not set it.
ppy_value ppy_parallel_run(ppy_value kernel, ppy_value input_codes, ppy_value output_codes, int is_nested, int64_t start, int64_t step,
                           int64_t count, ppy_value values, ppy_value formats) {
  int64_t input_count = ppy_str_length(input_codes), output_count = ppy_str_length(output_codes);
  ppy_kernel_input inputs[input_count + 1];
  ppy_kernel_output totals[output_count];
  memset(inputs, 0, sizeof inputs);
  memset(totals, 0, sizeof totals);
  const char *in = (const char *)PPY_AS(ppy_str, input_codes)->data, *out = (const char *)PPY_AS(ppy_str, output_codes)->data;
  loop = (__typeof__(loop)){kernel, in, out, input_count, output_count, inputs, totals};
  const ppy_value *given = PPY_AS(ppy_list, values)->items;
  bool fits = true;
  for (int64_t i = 0; i < input_count; i++) fits &= read_input(&inputs[i], in[i], given[i], ppy_small_value(ppy_list_item(formats, i)));
  for (int64_t i = 0; i < output_count; i++) fits &= read_total(&totals[i], out[i], given[input_count + i]);
  int64_t done = fits && !has_alias(given) ? run_waves(start, step, count, is_nested) : 0;
  ppy_value results = ppy_list_from(1, (ppy_value[]){ppy_small(done)});
  for (int64_t i = 0; i < output_count; i++) ppy_list_append(results, box_total(&totals[i], out[i]));
  return results;
}

// An attribute, if reading it runs no code, or else None. Borrowed.
ppy_value ppy_plain_field(ppy_value object, ppy_value name) {
  const ppy_class *cls = ppy_class_of(object);
  uint16_t field = ppy_find_member(cls, name)->field;
  return field && PPY_FIELD(object, field) && !cls->slots[PPY_SLOT_getattribute] ? PPY_FIELD(object, field) : PPY_NONE;
}
