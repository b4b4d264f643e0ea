// All that emitted C sees. Nothing here may include a libc header.
#pragma once

#include "value.h"

#include "class.h"
#include "heap.h"

#include "call.h"
#include "errors.h"
#include "generator.h"
#include "module.h"
#include "protocol.h"

#include "bytes.h"
#include "deque.h"
#include "dict.h"
#include "floats.h"
#include "ints.h"
#include "list.h"
#include "packed.h"
#include "set.h"
#include "str.h"
#include "tuple.h"

#include "arithmetic.h"
