// Helper threads for parallel loops.
#pragma once

#include "value.h"

// Starts the helpers if need be, and counts them and the caller.
int64_t ppy_pool_size(void);
// Runs each task from zero up to count, and starts them in that order.
void ppy_pool_run(void (*task)(int64_t), int64_t count);
