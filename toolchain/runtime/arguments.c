// Binding arguments to a function's parameters, and entering its code.
#include "core.h"

typedef ppy_value w;

static ppy_value enter(ppy_value f, int64_t count, const ppy_value *a) {
  switch (count) {
    case 0: return ((w(*)(w))PPY_AS(ppy_function, f)->entry)(f);
    case 1: return PPY_ENTRY(f, w)(f, a[0]);
    case 2: return PPY_ENTRY(f, w, w)(f, a[0], a[1]);
    case 3: return PPY_ENTRY(f, w, w, w)(f, a[0], a[1], a[2]);
    case 4: return PPY_ENTRY(f, w, w, w, w)(f, a[0], a[1], a[2], a[3]);
    case 5: return PPY_ENTRY(f, w, w, w, w, w)(f, a[0], a[1], a[2], a[3], a[4]);
    case 6: return PPY_ENTRY(f, w, w, w, w, w, w)(f, a[0], a[1], a[2], a[3], a[4], a[5]);
    case 7: return PPY_ENTRY(f, w, w, w, w, w, w, w)(f, a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    case 8: return PPY_ENTRY(f, w, w, w, w, w, w, w, w)(f, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    default: return PPY_ENTRY(f, const w *)(f, a);
  }
}

static int64_t keyword_position(const ppy_code *code, ppy_value name) {
  for (int64_t i = code->positional_only; i < code->positional + code->keyword_only; i++) {
    if (ppy_str_equal(PPY_ITEMS(code->names)[i], name)) return i;
  }
  return -1;
}

// Fills the named parameters with borrowed values, and reports whether the arguments fit.
static bool bind(const ppy_function *function, ppy_value names, int64_t positional, const ppy_value *arguments, ppy_value *bound,
                 ppy_value extra_keywords) {
  const ppy_code *code = function->code;
  int64_t named = code->positional + code->keyword_only;
  if (positional > code->positional && !(code->flags & PPY_CODE_VAR_POSITIONAL)) return false;
  for (int64_t i = 0; i < named; i++) bound[i] = i < positional && i < code->positional ? arguments[i] : PPY_NULL;
  for (int64_t k = 0; names && k < ppy_tuple_length(names); k++) {
    int64_t i = keyword_position(code, PPY_ITEMS(names)[k]);
    if (i < 0 ? !extra_keywords : bound[i] != PPY_NULL) return false;
    if (i < 0) {
      ppy_dict_set(extra_keywords, PPY_ITEMS(names)[k], arguments[positional + k]);
    } else {
      bound[i] = arguments[positional + k];
    }
  }
  for (int64_t i = 0; i < named; i++) {
    if (bound[i]) continue;
    if (!function->defaults || (bound[i] = PPY_ITEMS(function->defaults)[i]) == PPY_DONE) return false;
  }
  return true;
}

static __attribute__((noinline)) ppy_value bind_and_enter(ppy_value f, ppy_value names, int64_t count, const ppy_value *arguments) {
  const ppy_code *code = PPY_AS(ppy_function, f)->code;
  int64_t positional = count - (names ? ppy_tuple_length(names) : 0), total = code->positional + code->keyword_only;
  ppy_value bound[total + 2], rest = PPY_NULL, keywords = code->flags & PPY_CODE_VAR_KEYWORD ? ppy_dict_new() : PPY_NULL;
  ppy_value result = PPY_NULL;
  if (!bind(PPY_AS(ppy_function, f), names, positional, arguments, bound, keywords)) {
    if (!ppy_failed()) result = PPY_SUPPORT("refuse_arguments", f, ppy_small(positional), names ? names : PPY_EMPTY_TUPLE);
  } else {
    if (code->flags & PPY_CODE_VAR_POSITIONAL) {
      int64_t extra = positional > code->positional ? positional - code->positional : 0;
      bound[total++] = rest = ppy_tuple_from(extra, arguments + positional - extra);
    }
    if (keywords) bound[total++] = keywords;
    if (rest || !(code->flags & PPY_CODE_VAR_POSITIONAL)) result = enter(f, total, bound);
  }
  ppy_release_nullable(rest);
  ppy_release_nullable(keywords);
  return result;
}

ppy_value ppy_call_function(ppy_value function, ppy_value names, int64_t count, const ppy_value *arguments) {
  if (PPY_LIKELY(!names && PPY_AS(ppy_function, function)->arity == count)) return enter(function, count, arguments);
  return bind_and_enter(function, names, count, arguments);
}
