// Resuming generators and coroutines, and delegating to them.
#include "core.h"

static ppy_value returned;

static void traverse(ppy_value v, ppy_visitor visit) {
  const ppy_generator *self = PPY_AS(ppy_generator, v);
  for (int32_t i = 0; i < self->owned; i++) visit(self->frame[i]);
}

void ppy_generator_drop_frame(ppy_generator *self) {
  int32_t owned = self->owned;
  self->state = PPY_FINISHED;
  self->owned = 0;
  for (int32_t i = 0; i < owned; i++) ppy_release_nullable(self->frame[i]);
}

int64_t ppy_generators_that_handle;

static void free_generator(ppy_value v) {
  ppy_generator *self = PPY_AS(ppy_generator, v);
  ppy_generators_that_handle -= self->code->handles;
  ppy_generator_drop_frame(self);
  ppy_free_traced(self, sizeof *self + self->code->frame_words * sizeof(ppy_value));
}

const ppy_layout ppy_generator_layout = {.clear = free_generator, .traverse = traverse};

static const char *noun(ppy_value v) {
  uint32_t id = ppy_class_id(v);
  return id == PPY_CLASS_generator ? "generator" : id == PPY_CLASS_coroutine ? "coroutine" : "async generator";
}

PPY_INLINE ppy_value run(ppy_generator *self, ppy_value sent) {
  ppy_value item = ppy_generator_run(self, ppy_retain_nullable(sent));  // the code owns what it is sent
  if (PPY_UNLIKELY(self->state == PPY_RUNNING)) {
    self->state = PPY_FINISHED;
    if (item) ppy_replace(&returned, self->frame[0]);
  }
  return item;
}

// `sent` is PPY_NULL to throw the pending exception in.
static ppy_value resume(ppy_value v, ppy_value sent) {
  ppy_generator *self = PPY_AS(ppy_generator, v);
  if (self->state == PPY_RUNNING) {
    ppy_replace(&ppy_pending, PPY_NULL);
    return ppy_raise(PPY_CLASS_ValueError, "%s already executing", noun(v));
  }
  if (self->state == PPY_FINISHED && ppy_class_id(v) == PPY_CLASS_coroutine) {
    ppy_replace(&ppy_pending, PPY_NULL);
    return ppy_raise(PPY_CLASS_RuntimeError, "cannot reuse already awaited coroutine");
  }
  if (self->state == PPY_UNSTARTED && !sent) ppy_generator_drop_frame(self);
  if (self->state == PPY_FINISHED) {
    if (!sent) return PPY_NULL;
    ppy_replace(&returned, PPY_NONE);
    return PPY_DONE;
  }
  if (self->state == PPY_UNSTARTED && sent != PPY_NONE) {
    return ppy_raise(PPY_CLASS_TypeError, "can't send non-None value to a just-started %s", noun(v));
  }
  // The code of a generator does not check the stack, since it has its frame to hand back.
  if (ppy_poll()) return PPY_NULL;
  if (self->state < PPY_UNSTARTED) return resume(v, sent);
  return run(self, sent);
}

static __attribute__((noinline)) ppy_value step_slowly(ppy_value generator) {
  ppy_value item = resume(generator, PPY_NONE);
  if (item == PPY_DONE) ppy_replace(&returned, PPY_NULL);
  return item;
}

ppy_value ppy_generator_step(ppy_value generator) {
  ppy_generator *self = PPY_AS(ppy_generator, generator);
  if (PPY_UNLIKELY(self->state < PPY_UNSTARTED || (char *)__builtin_frame_address(0) < ppy_stack_limit)) return step_slowly(generator);
  ppy_value item = ppy_generator_run(self, PPY_NONE);
  if (PPY_UNLIKELY(self->state == PPY_RUNNING)) {
    self->state = PPY_FINISHED;
    if (item) ppy_release(self->frame[0]);
  }
  return item;
}

ppy_value ppy_take_returned(void) {
  ppy_value result = returned ? returned : PPY_NONE;
  returned = PPY_NULL;
  return result;
}

// Lets library code end as a generator does.
ppy_value ppy_finish_with(ppy_value result) {
  ppy_replace(&returned, ppy_retain(result));
  return PPY_DONE;
}

static bool is_resumable(ppy_value v) { return ppy_class_of(v)->layout == &ppy_generator_layout; }

ppy_value ppy_send(ppy_value iterator, ppy_value sent) {
  if (is_resumable(iterator)) {
    ppy_generator *self = PPY_AS(ppy_generator, iterator);
    return PPY_LIKELY(self->state > PPY_UNSTARTED && !ppy_must_interrupt()) ? run(self, sent) : resume(iterator, sent);
  }
  if (sent != PPY_NONE || !ppy_class_of(iterator)->slots[PPY_SLOT_step]) return PPY_SUPPORT("send", iterator, sent);
  ppy_value item = ppy_step(iterator);
  return item == PPY_DONE ? ppy_finish_with(PPY_NONE) : item;
}

ppy_value ppy_forward(ppy_value iterator, ppy_value exception) { return PPY_SUPPORT("forward", iterator, exception); }

ppy_value ppy_throw_into(ppy_value generator, ppy_value exception) {
  ppy_expect_layout(exception, PPY_CLASS_BaseException);
  if (ppy_failed()) return PPY_NULL;
  if (!is_resumable(generator)) return ppy_raise(PPY_CLASS_TypeError, "expected generator, not %T", generator);
  ppy_rethrow(ppy_retain(exception));
  return resume(generator, PPY_NULL);
}

ppy_value ppy_generator_part(ppy_value v, int64_t which) {
  if (!is_resumable(v)) return ppy_raise(PPY_CLASS_TypeError, "expected generator, not %T", v);
  const ppy_generator *self = PPY_AS(ppy_generator, v);
  return ppy_retain((ppy_value[]){self->code->name, self->code->qualified_name, ppy_small(self->state)}[which]);
}

int ppy_generator_is_awaiting(ppy_value generator) {
  const ppy_side_entry *side = ppy_side_find(generator);
  return side && side->is_awaiting;
}

void ppy_generator_set_awaiting(ppy_value generator, int awaits) {
  ppy_side_entry *side = awaits ? ppy_side_add(generator) : ppy_side_find(generator);
  if (side) side->is_awaiting = awaits;
}

// A StopIteration must not end the caller's loop in silence.
void ppy_generator_failed(int64_t kind) {
  bool stops_async = kind == 2 && ppy_is_derived(ppy_pending, PPY_NATIVE_CLASS(StopAsyncIteration));
  if (!stops_async && !ppy_is_derived(ppy_pending, PPY_NATIVE_CLASS(StopIteration))) return;
  ppy_value stop = ppy_catch();
  ppy_release_nullable(PPY_SUPPORT("refuse_stop", stop, ppy_small(kind)));
  ppy_release(stop);
}

ppy_value ppy_delegate(ppy_value iterable) {
  return ppy_is_exactly(iterable, PPY_CLASS_coroutine) ? ppy_retain(iterable) : ppy_iter(iterable);
}

ppy_value ppy_awaitable(ppy_value v) {
  if (!ppy_is_exactly(v, PPY_CLASS_coroutine)) return PPY_SUPPORT("awaitable", v);
  return PPY_AS(ppy_generator, v)->state > PPY_UNSTARTED ? ppy_raise(PPY_CLASS_RuntimeError, "coroutine is being awaited already") : ppy_retain(v);
}

// Nothing that a program awaits can yield a cell.
ppy_value ppy_async_item(ppy_value item) {
  ppy_value cell = ppy_instance_alloc(&ppy_native_classes[PPY_CLASS_cell]);
  PPY_FIELD(cell, 1) = ppy_retain(item);
  return cell;
}
