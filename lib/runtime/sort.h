// The sort that compiled code calls.
#ifndef COTAN_RUNTIME_SORT_H
#define COTAN_RUNTIME_SORT_H

#include "runtime/abi.h"

sort_function sort_row;

#endif
