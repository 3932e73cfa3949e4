// Tensors as text: `2.5`, `[true, false]`, `[[1, 2], [nan, -inf]]`.
#ifndef COTAN_IO_LITERAL_H
#define COTAN_IO_LITERAL_H

#include "cotan/run.h"

#include <stdio.h>

// Makes a row-major tensor that ct_tensor_free frees, or zeroes it on failure. `wanted` gives the
// dtype, and the extents that an empty list hides; the caller checks the others.
ct_status literal_parse(const char *text, const ct_type *wanted, DLTensor *tensor,
                        ct_failure *failure);

// Prints a dense tensor on one line, with the fewest digits that read back as the same values.
void literal_print(FILE *file, const DLTensor *tensor);

#endif
