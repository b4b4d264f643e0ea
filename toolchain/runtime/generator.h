// Generators and coroutines, which are state machines.
#pragma once

#include "heap.h"

typedef struct ppy_generator ppy_generator;

typedef struct {
  // Runs from a state to the next yield. `sent` is PPY_NULL to raise the pending exception there.
  // It gives the item, PPY_DONE with the result in the frame's first word, or PPY_NULL.
  ppy_value (*resume)(ppy_generator *self, int32_t state, ppy_value sent);
  ppy_value name, qualified_name;
  uint32_t frame_words;
  bool handles;  // whether closing it can run code
} ppy_generator_code;

enum { PPY_FINISHED = -2, PPY_RUNNING = -1, PPY_UNSTARTED = 0 };

struct ppy_generator {
  ppy_object head;
  int32_t state;  // one of the above, or the number of a yield
  int32_t owned;  // how many words at the start of the frame are references
  const ppy_generator_code *code;
  ppy_value frame[];
};

// How many are alive. With none, the end of a program need not search the heap for them.
extern int64_t ppy_generators_that_handle;

// The caller fills the first `owned` words of the frame.
PPY_INLINE ppy_generator *ppy_generator_new(uint32_t class_id, const ppy_generator_code *code, int32_t owned) {
  ppy_generator *self = ppy_new_traced(class_id, sizeof(ppy_generator) + code->frame_words * sizeof(ppy_value));
  self->state = PPY_UNSTARTED;
  self->owned = owned;
  self->code = code;
  if (code->handles) {
    ppy_finalisers_exist = true;
    ppy_generators_that_handle++;
  }
  return self;
}

// Resumes a generator that is neither running nor finished.
PPY_INLINE ppy_value ppy_generator_run(ppy_generator *self, ppy_value sent) {
  int32_t state = self->state;
  self->state = PPY_RUNNING;
  self->owned = 0;
  return self->code->resume(self, state, sent);
}

PPY_COLD void ppy_generator_failed(int64_t kind);

// These give the next item, or PPY_DONE with the result left for ppy_take_returned.
ppy_value ppy_send(ppy_value iterator, ppy_value sent);
ppy_value ppy_forward(ppy_value iterator, ppy_value exception);
ppy_value ppy_take_returned(void);

// ppy_step of an exact generator.
ppy_value ppy_generator_step(ppy_value generator);

ppy_value ppy_delegate(ppy_value iterable);
ppy_value ppy_awaitable(ppy_value v);
ppy_value ppy_async_item(ppy_value item);
