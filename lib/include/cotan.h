// Cotan, a differentiable tensor compiler: everything that a host needs.
#ifndef COTAN_H
#define COTAN_H

#include "cotan/arrays.h"   // IWYU pragma: export
#include "cotan/bind.h"     // IWYU pragma: export
#include "cotan/bits.h"     // IWYU pragma: export
#include "cotan/build.h"    // IWYU pragma: export
#include "cotan/contract.h" // IWYU pragma: export
#include "cotan/control.h"  // IWYU pragma: export
#include "cotan/core.h"     // IWYU pragma: export
#include "cotan/extend.h"   // IWYU pragma: export
#include "cotan/host.h"     // IWYU pragma: export
#include "cotan/math.h"     // IWYU pragma: export
#include "cotan/names.h"    // IWYU pragma: export
#include "cotan/nn.h"       // IWYU pragma: export
#include "cotan/profile.h"  // IWYU pragma: export
#include "cotan/random.h"   // IWYU pragma: export
#include "cotan/run.h"      // IWYU pragma: export

#endif
