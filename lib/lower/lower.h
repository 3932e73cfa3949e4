// From ct to the form of docs/lowered-ir.md.
#ifndef COTAN_LOWER_LOWER_H
#define COTAN_LOWER_LOWER_H

#include "ir/pass.h"

extern const ct_pass ct_pass_to_linalg;

#endif
