// Finding where a NaN comes from.
#ifndef COTAN_AUTODIFF_NANS_H
#define COTAN_AUTODIFF_NANS_H

#include "ir/pass.h"

// Differentiates, and follows each op with a ct.check that fails if it makes a NaN from none.
extern const ct_pass ct_pass_check_nans;

#endif
