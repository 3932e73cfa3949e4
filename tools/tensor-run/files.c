#include "files.h"

#include "io/npy.h"
#include "runtime/tensor.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const char *path;
  char *target; // With links followed, so that a link stays one. Null for a device or a pipe.
  char *draft;  // The template of the temporary file, and then its name.
  bool drafted;
  mode_t mode;
} output;

static bool complain_of_errno(const char *path) {
  return complain("cannot write %s: %s", path, strerror(errno));
}

static mode_t default_mode(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

static bool locate(arena *a, output *out) {
  char resolved[PATH_MAX];
  struct stat status;
  if (stat(out->path, &status) == 0) {
    if (!S_ISREG(status.st_mode))
      return true;
    if (access(out->path, W_OK) != 0 || !realpath(out->path, resolved))
      return complain_of_errno(out->path);
    out->target = text_format(a, "%s", resolved);
    out->mode = status.st_mode & 0777;
  } else {
    const char *slash = strrchr(out->path, '/');
    if (errno != ENOENT || !*out->path ||
        !realpath(dirname(text_format(a, "%s", out->path)), resolved))
      return complain_of_errno(out->path);
    out->target = text_format(a, "%s/%s", resolved, slash ? slash + 1 : out->path);
    out->mode = default_mode();
  }
  out->draft = text_format(a, "%s/.tensor-run-XXXXXX", dirname(text_format(a, "%s", out->target)));
  return true;
}

static FILE *open_draft(output *out) {
  int descriptor = mkstemp(out->draft);
  out->drafted = descriptor >= 0;
  if (!out->drafted)
    return NULL;
  // A file system without modes refuses this, which does no harm.
  (void)fchmod(descriptor, out->mode);
  return fdopen(descriptor, "wb");
}

bool has_extension(const char *path, const char *extension) {
  const char *last = strrchr(path, '.');
  return last && strcasecmp(last, extension) == 0;
}

// Bytes as they are, or else a .npy file.
static bool write_contents(output *out, const DLTensor *tensor, bool raw) {
  FILE *file = out->target ? open_draft(out) : fopen(out->path, "wb");
  if (!file)
    return complain_of_errno(out->path);
  bool written = raw ? fwrite(tensor->data, 1, tensor_size(tensor), file) == tensor_size(tensor)
                     : npy_write(file, tensor);
  return (fclose(file) == 0 && written) || complain_of_errno(out->path);
}

static bool write_output(output *out, const DLTensor *tensor, bool fortran_order) {
  DLTensor made = {0}, contents = *tensor;
  int64_t strides[CT_MAX_RANK];
  ct_dtype dtype = tensor_dtype(tensor);
  ct_failure failure;
  ct_status status = CT_OK;
  bool is_image = has_extension(out->path, ".png");
  if (is_image) {
    status = ct_encode_png(&made, tensor, &failure);
    contents = made;
  } else if (fortran_order) {
    status = ct_tensor_allocate(&made, dtype, tensor->ndim, tensor->shape, &failure);
    contents = ct_tensor_column_major(made.data, dtype, tensor->ndim, tensor->shape, strides);
    status = status == CT_OK ? ct_tensor_copy(&contents, tensor, &failure) : status;
  }
  bool written = status == CT_OK ? write_contents(out, &contents, is_image)
                                 : complain("cannot write %s: %s", out->path, failure.message);
  ct_tensor_free(&made);
  return written;
}

// Renames a draft into place if all is well, and else removes it.
static bool settle(const output *out, bool ok) {
  if (!out->drafted)
    return ok;
  ok = ok && (rename(out->draft, out->target) == 0 || complain_of_errno(out->path));
  if (!ok)
    unlink(out->draft);
  return ok;
}

bool write_outputs(arena *a, const request *asked, const DLTensor *tensors) {
  int count = asked->outputs.count;
  const char *const *paths = asked->outputs.at;
  output *outputs = NEW(a, output, count);
  for (int i = 0; i < count; i++) {
    outputs[i].path = paths[i];
    if (!locate(a, &outputs[i]))
      return false;
    for (int j = 0; j < i && outputs[i].target; j++)
      if (outputs[j].target && strcmp(outputs[i].target, outputs[j].target) == 0)
        return complain("outputs %d and %d are the same file, %s", j, i, paths[i]);
  }
  bool ok = true;
  for (int i = 0; i < count && ok; i++)
    ok = write_output(&outputs[i], &tensors[i], asked->fortran_order);
  for (int i = 0; i < count; i++)
    ok = settle(&outputs[i], ok);
  return ok;
}

bool write_bytes(arena *a, const char *path, const DLTensor *bytes) {
  output out = {path};
  return locate(a, &out) && settle(&out, write_contents(&out, bytes, true));
}

bool dump_folder_create(const dump_folder *folder) {
  return mkdir(folder->path, 0777) == 0 || errno == EEXIST || complain_of_errno(folder->path);
}

void dump_folder_add(void *folder, const char *name, const char *text) {
  dump_folder *self = folder;
  if (self->failed)
    return;
  char *path = NULL;
  if (asprintf(&path, "%s/%02d-%s", self->path, ++self->count, name) < 0) {
    self->failed = !complain("out of memory");
    return;
  }
  FILE *file = fopen(path, "w");
  bool written = file && fputs(text, file) >= 0;
  if (!file || fclose(file) != 0 || !written)
    self->failed = !complain_of_errno(path);
  free(path);
}
