// The files that tensor-run writes. Each function returns false after complaining.
#ifndef COTAN_TENSOR_RUN_FILES_H
#define COTAN_TENSOR_RUN_FILES_H

#include "request.h"

// Writes each tensor beside its path, and renames them into place only when all are written. A
// device or a pipe is written directly.
bool write_outputs(arena *a, const request *asked, const DLTensor *tensors);
// The same for a vector of bytes.
bool write_bytes(arena *a, const char *path, const DLTensor *bytes);
bool has_extension(const char *path, const char *extension);

typedef struct {
  const char *path;
  int count;
  bool failed;
} dump_folder;

bool dump_folder_create(const dump_folder *folder);
// The `dump` of ct_options: writes numbered files into a dump_folder.
void dump_folder_add(void *folder, const char *name, const char *text);

#endif
