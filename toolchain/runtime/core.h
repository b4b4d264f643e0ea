// What the files of the object model share among themselves.
#pragma once

#include "ppy.h"
#include "threads.h"

#include <stddef.h>

#define PPY_CLASS(v) PPY_AS(ppy_class, v)
#define PPY_ITEMS(tuple) (PPY_AS(ppy_tuple, tuple)->items)
#define PPY_EMPTY_TUPLE ((ppy_value)&ppy_empty_tuple)

PPY_INLINE bool ppy_is_static(ppy_value object) { return PPY_HEAD(object)->count >= PPY_STATIC_COUNT / 2; }
PPY_INLINE bool ppy_is_class(ppy_value v) { return ppy_has_layout(v, PPY_CLASS_type); }
PPY_INLINE bool ppy_is_exact_int(ppy_value v) { return ppy_is_small(v) || ppy_is_exactly(v, PPY_CLASS_int); }

// What the core knows of an embedded interpreter. All is zero without one. See hosted.h.
extern struct ppy_bridge {
  ppy_module *module;  // loads before the main module
  const char *settings;
  size_t settings_size;
  ppy_value (*call)(ppy_value proxy, ppy_value method_name, ppy_value names, int64_t count, const ppy_value *arguments);
  ppy_value import_watcher;
  // Calls a function, or runs the main module for None, under a frame: libraries look at their callers.
  ppy_value in_frame;
  void (*end)(void);
} ppy_bridge;
// A class's flag: its instances stand for objects of the interpreter.
enum { PPY_HOSTED_CLASS = 128 };

// os_startup.c
void *ppy_map_pages(size_t size);
void ppy_unmap_pages(void *start, size_t size);
// Tells the system that a block from malloc will be filled.
void ppy_expect_filling(void *block, size_t size);
void ppy_run_on_own_stack(void (*body)(void));
void ppy_catch_interrupts(void);
void ppy_die_of_interrupt(void);
__attribute__((noreturn)) void ppy_fatal(const char *message);

// poll.c
void ppy_set_stack(char *top, size_t size);

// heap.c
// Visits each object of the traced pool. Nothing may be allocated or freed meanwhile.
void ppy_begin_heap_walk(void);
void ppy_walk_heap(ppy_visitor visit);
void ppy_end_heap_walk(void);
// Gives back empty pages, and sets when the next cycle pass runs.
void ppy_tidy_heap(size_t examined, size_t freed);
int64_t ppy_report_leaks(void);

// destroy.c
void ppy_traverse(ppy_value object, ppy_visitor visit);
void ppy_clear(ppy_value object);
// Runs an object's finaliser, unless it has none or that has run. Reports whether it ran.
bool ppy_finalise(ppy_value object);
extern bool ppy_finalisers_stopped;
bool ppy_is_destroying(void);

// cycles.c
void ppy_finalise_all(void);

// side_table.c
typedef struct {
  ppy_value object;
  ppy_value attributes;  // dict, or PPY_NULL
  bool finalised;
  bool is_awaiting;  // an asynchronous generator, between two yields
} ppy_side_entry;
// The attribute that stands for an object's weak references.
#define PPY_WATCHER_NAME PPY_STR("<weak>")

// An entry is valid until the next change to the table.
ppy_side_entry *ppy_side_find(ppy_value object);
ppy_side_entry *ppy_side_add(ppy_value object);
void ppy_side_remove(ppy_value object);
void ppy_side_clear_all(void);
void ppy_walk_side_table(ppy_visitor visit);
// Borrowed, or PPY_MISSING.
ppy_value ppy_side_attribute(ppy_value object, ppy_value name);

// class.c
extern uint32_t ppy_class_count;
void ppy_start_classes(uint32_t numbered);
void ppy_register_class(ppy_class *cls);

// class_members.c
typedef enum { PPY_NO_MEMBER, PPY_PLAIN_MEMBER, PPY_METHOD_MEMBER, PPY_DESCRIPTOR, PPY_DATA_DESCRIPTOR } ppy_member_kind;
typedef struct {
  ppy_value name;
  ppy_value value;  // what the class gives the name, borrowed
  uint32_t class_id, epoch;
  uint16_t field;  // the word of an instance that holds the name, or zero
  uint8_t kind;
} ppy_member;
#define PPY_MEMBER_CACHE_SIZE 2048
extern ppy_member ppy_member_cache[PPY_MEMBER_CACHE_SIZE];
const ppy_member *ppy_find_member_slowly(const ppy_class *cls, ppy_value name, ppy_member *entry);
// The result is valid until the next look-up.
PPY_INLINE const ppy_member *ppy_find_member(const ppy_class *cls, ppy_value name) {
  ppy_member *entry = &ppy_member_cache[(name >> 3 ^ cls->id * 37) % PPY_MEMBER_CACHE_SIZE];
  if (PPY_LIKELY(entry->name == name && entry->class_id == cls->id && entry->epoch == ppy_member_epoch)) return entry;
  return ppy_find_member_slowly(cls, name, entry);
}
void ppy_update_slots(ppy_class *cls);
// Stores v, or deletes for PPY_NULL.
void ppy_set_class_attribute(ppy_class *cls, ppy_value name, ppy_value v);
// What a class's member is when it is read from an instance, or for PPY_NULL from the class.
ppy_value ppy_bind(ppy_value member, ppy_value instance, const ppy_class *owner);

// call.c
ppy_value ppy_call_bound(ppy_value callee, ppy_value self, ppy_value names, int64_t count, const ppy_value *arguments);
ppy_value ppy_call_slot_slowly(ppy_value member, int64_t count, const ppy_value *arguments);
// Calls a special method with its receiver and any further arguments.
#define PPY_TAKES(member, count) (ppy_is_exactly(member, PPY_CLASS_function) && PPY_AS(ppy_function, member)->arity == (count) && \
                                  !(PPY_AS(ppy_function, member)->code->flags & PPY_CODE_BUILTIN))
PPY_INLINE ppy_value ppy_call_slot1(ppy_value member, ppy_value self) {
  if (PPY_LIKELY(PPY_TAKES(member, 1))) return PPY_ENTRY(member, ppy_value)(member, self);
  return ppy_call_slot_slowly(member, 1, (ppy_value[]){self});
}
PPY_INLINE ppy_value ppy_call_slot2(ppy_value member, ppy_value self, ppy_value a) {
  if (PPY_LIKELY(PPY_TAKES(member, 2))) return PPY_ENTRY(member, ppy_value, ppy_value)(member, self, a);
  return ppy_call_slot_slowly(member, 2, (ppy_value[]){self, a});
}
PPY_INLINE ppy_value ppy_call_slot3(ppy_value member, ppy_value self, ppy_value a, ppy_value b) {
  if (PPY_LIKELY(PPY_TAKES(member, 3))) return PPY_ENTRY(member, ppy_value, ppy_value, ppy_value)(member, self, a, b);
  return ppy_call_slot_slowly(member, 3, (ppy_value[]){self, a, b});
}

// containers.c
void ppy_choose_step(ppy_class *cls);

// compare.c
// Whether any class of the program has a __class__ of its own.
extern bool ppy_classes_can_pose;

// arguments.c
ppy_value ppy_call_function(ppy_value function, ppy_value names, int64_t count, const ppy_value *arguments);

// function.c
extern const ppy_layout ppy_function_layout, ppy_method_layout;
extern ppy_value ppy_functions_with_defaults;
ppy_value ppy_method_new(ppy_value function, ppy_value self);

// generator.c
extern const ppy_layout ppy_generator_layout;
void ppy_generator_drop_frame(ppy_generator *self);

// module.c
// These are the symbols that emitted C gives builtins and _builtins.support.
extern ppy_module ppy_module_builtins, ppy_module__0builtins_1support;
extern ppy_module *ppy_main_module, *ppy_last_loaded;
void ppy_run_module(ppy_module *module, ppy_value name);
// A module's global, or NULL.
ppy_value *ppy_module_slot(ppy_module *module, ppy_value name);
// Calls a function of _builtins.support.
#define PPY_SUPPORT(name, ...) \
  ppy_call_support(PPY_STR(name), sizeof((ppy_value[]){__VA_ARGS__}) / sizeof(ppy_value), (ppy_value[]){__VA_ARGS__})
ppy_value ppy_call_support(ppy_value name, int64_t count, const ppy_value *arguments);

// The clear hook of str.
void ppy_str_free(ppy_value s);
