// Runs kernels as AArch64 code under qemu, when COTAN_HARNESS_RUNNER names the program that
// `make test-aarch64` builds.
#ifndef COTAN_TEST_HARNESS_EMULATOR_H
#define COTAN_TEST_HARNESS_EMULATOR_H

#include "array.h"

bool emulator_is_wanted(void);
// Makes this the emulator's one kernel. False if it does not compile.
bool emulator_load(ct_function *function, ct_options options);
// Calls that kernel, which has this signature.
ct_status emulator_call(const ct_signature *signature, const arrays *inputs, bool strided,
                        arrays *outputs, ct_failure *failure);

#endif
