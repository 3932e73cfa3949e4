// A file is a magic string, a version, the header's length, the header, and the elements. The
// header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }
#include "io/npy.h"

#include "runtime/failure.h"
#include "runtime/tensor.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char MAGIC[] = "\x93NUMPY";
static const char HOST_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

enum {
  MAGIC_SIZE = sizeof MAGIC - 1,
  // NumPy's own reader stops here too.
  MAX_HEADER = 10000,
  DATA_ALIGNMENT = 64,
};

typedef struct {
  char descr[32];
  bool fortran_order;
  ct_type type;
} header;

// NumPy's code for a type, without the byte order: "f4". It has none for bf16, which JAX saves and
// loads as two raw bytes.
typedef struct {
  char text[8];
} type_code;

static type_code code_of(DLDataType type) {
  static const char kinds[] = {
      [kDLInt] = 'i', [kDLUInt] = 'u', [kDLFloat] = 'f', [kDLBfloat] = 'V', [DLPACK_BOOL] = 'b'};
  type_code code;
  (void)snprintf(code.text, sizeof code.text, "%c%d", kinds[type.code], type.bits / 8);
  return code;
}

// The header

static bool take(const char **at, const char *token) {
  *at += strspn(*at, " \t\r\n");
  size_t length = strlen(token);
  if (strncmp(*at, token, length) != 0)
    return false;
  *at += length;
  return true;
}

static bool take_string(const char **at, char *text, size_t size) {
  if (!take(at, "'") && !take(at, "\""))
    return false;
  const char *end = strchr(*at, (*at)[-1]);
  if (!end || (size_t)(end - *at) >= size)
    return false;
  (void)snprintf(text, size, "%.*s", (int)(end - *at), *at);
  *at = end + 1;
  return true;
}

// This and the next give the reason for a refusal, or null.
static const char *parse_shape(const char **at, ct_type *type) {
  static const char malformed[] = "its header's shape is not a tuple of extents";
  if (!take(at, "("))
    return malformed;
  for (type->rank = 0; !take(at, ")"); type->rank++) {
    if (!isdigit((unsigned char)**at))
      return malformed;
    if (type->rank == CT_MAX_RANK)
      return "it has more than 32 axes";
    char *end = NULL;
    type->extents[type->rank] = strtoll(*at, &end, 10);
    *at = end + (*end == 'L'); // Python 2 wrote 3L.
    if (!take(at, ",") && **at != ')')
      return malformed;
  }
  return NULL;
}

static const char *parse_header(const char *at, header *parsed) {
  static const char malformed[] = "its header is malformed";
  enum { DESCR = 1, ORDER = 2, SHAPE = 4 };
  unsigned seen = 0;
  if (!take(&at, "{"))
    return malformed;
  while (!take(&at, "}")) {
    char key[16];
    if (!take_string(&at, key, sizeof key) || !take(&at, ":"))
      return malformed;
    if (strcmp(key, "descr") == 0) {
      seen |= DESCR;
      if (!take_string(&at, parsed->descr, sizeof parsed->descr))
        return *at == '[' ? "it holds records, not numbers" : malformed;
    } else if (strcmp(key, "fortran_order") == 0) {
      seen |= ORDER;
      parsed->fortran_order = take(&at, "True");
      if (!parsed->fortran_order && !take(&at, "False"))
        return malformed;
    } else if (strcmp(key, "shape") == 0) {
      seen |= SHAPE;
      const char *refusal = parse_shape(&at, &parsed->type);
      if (refusal)
        return refusal;
    } else {
      return malformed;
    }
    if (!take(&at, ",") && *at != '}')
      return malformed;
  }
  return seen == (DESCR | ORDER | SHAPE) ? NULL : "its header lacks descr, fortran_order or shape";
}

static bool find_dtype(header *parsed, ct_failure *failure) {
  const char *code = parsed->descr + (strspn(parsed->descr, "<>|=") > 0);
  for (int dtype = 0; dtype < CT_DTYPE_COUNT; dtype++) {
    parsed->type.dtype = (ct_dtype)dtype;
    if (strcmp(code, code_of(dlpack_type(parsed->type.dtype)).text) == 0)
      return true;
  }
  failure_set(failure, "its dtype '%s' is not one of", parsed->descr);
  for (int dtype = 0; dtype < CT_DTYPE_COUNT; dtype++)
    failure_append(failure, "%s %s", dtype ? "," : "", ct_dtype_name((ct_dtype)dtype));
  return false;
}

static bool read_header_part(FILE *file, void *bytes, size_t size, ct_failure *failure) {
  if (fread(bytes, 1, size, file) == size)
    return true;
  return FAIL(failure, false, "%s", ferror(file) ? strerror(errno) : "it is cut off in its header");
}

static bool read_magic(FILE *file, ct_failure *failure) {
  char magic[MAGIC_SIZE] = {0};
  size_t size = fread(magic, 1, sizeof magic, file);
  if (ferror(file))
    return FAIL(failure, false, "%s", strerror(errno));
  if (!size)
    return FAIL(failure, false, "it is empty");
  if (memcmp(magic, "PK\3\4", 4) == 0)
    return FAIL(failure, false, "it is a zip archive, as .npz is; unzip it for its .npy files");
  if (memcmp(magic, MAGIC, size) != 0)
    return FAIL(failure, false, "it is not a .npy file");
  return size == MAGIC_SIZE || FAIL(failure, false, "it is cut off in its header");
}

static bool read_header(FILE *file, header *parsed, ct_failure *failure) {
  unsigned char version[2];
  if (!read_magic(file, failure) || !read_header_part(file, version, sizeof version, failure))
    return false;
  if (version[0] < 1 || version[0] > 3 || version[1])
    return FAIL(failure, false, "its version is %d.%d, not 1.0, 2.0 or 3.0", version[0],
                version[1]);
  unsigned char digits[4] = {0};
  if (!read_header_part(file, digits, version[0] == 1 ? 2 : 4, failure))
    return false;
  size_t length = 0;
  for (int i = 4; i-- > 0;)
    length = (length << 8) | digits[i];
  if (length > MAX_HEADER)
    return FAIL(failure, false, "its header has %zu bytes, and the limit is %d", length,
                MAX_HEADER);
  char text[MAX_HEADER + 1] = {0};
  if (!read_header_part(file, text, length, failure))
    return false;
  const char *refusal = parse_header(text, parsed);
  return refusal ? FAIL(failure, false, "%s", refusal) : find_dtype(parsed, failure);
}

// The elements

static ct_status cut_off(const DLTensor *tensor, size_t size, ct_failure *failure) {
  return FAIL(failure, CT_IO_ERROR, "it is cut off: %s needs %zu bytes of data, and it has %zu",
              tensor_type_name(tensor).text, tensor_size(tensor), size);
}

// Refuses a short file before allocating all that its header claims. A pipe's size is unknown.
static ct_status check_size(FILE *file, const ct_type *type, ct_failure *failure) {
  DLTensor claimed = ct_tensor(NULL, type->dtype, type->rank, type->extents);
  const char *defect = tensor_defect(&claimed);
  if (defect)
    return FAIL(failure, CT_IO_ERROR, "%s", defect);
  struct stat status;
  if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
    return CT_OK;
  size_t left = (size_t)(status.st_size - ftello(file));
  return left < tensor_size(&claimed) ? cut_off(&claimed, left, failure) : CT_OK;
}

static void make_native(const header *parsed, const DLTensor *tensor) {
  unsigned char *bytes = tensor->data;
  size_t size = tensor_size(tensor);
  size_t width = (size_t)tensor_element_size(tensor);
  if (parsed->type.dtype == CT_BOOL)
    for (size_t i = 0; i < size; i++)
      bytes[i] = bytes[i] != 0;
  if (parsed->descr[0] != (HOST_ORDER == '<' ? '>' : '<'))
    return;
  for (size_t start = 0; start < size; start += width) {
    for (size_t low = start, high = start + width - 1; low < high; low++, high--) {
      unsigned char moved = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = moved;
    }
  }
}

static ct_status make_row_major(const ct_type *type, DLTensor *tensor, ct_failure *failure) {
  int64_t strides[CT_MAX_RANK];
  DLTensor by_columns =
      ct_tensor_column_major(tensor->data, type->dtype, type->rank, type->extents, strides);
  ct_status status = ct_tensor_clone(tensor, &by_columns, failure);
  ct_tensor_free(&by_columns);
  return status;
}

static ct_status read_tensor(FILE *file, DLTensor *tensor, ct_failure *failure) {
  header parsed = {0};
  const ct_type *type = &parsed.type;
  ct_status status =
      read_header(file, &parsed, failure) ? check_size(file, type, failure) : CT_IO_ERROR;
  if (status == CT_OK)
    status = ct_tensor_allocate(tensor, type->dtype, type->rank, type->extents, failure);
  if (status != CT_OK)
    return status;
  size_t size = fread(tensor->data, 1, tensor_size(tensor), file);
  if (ferror(file))
    return FAIL(failure, CT_IO_ERROR, "%s", strerror(errno));
  if (size < tensor_size(tensor))
    return cut_off(tensor, size, failure);
  make_native(&parsed, tensor);
  return parsed.fortran_order ? make_row_major(type, tensor, failure) : CT_OK;
}

ct_status npy_read(const char *path, DLTensor *tensor, ct_failure *failure) {
  *tensor = (DLTensor){0};
  FILE *file = fopen(path, "rbe");
  if (!file)
    return FAIL(failure, CT_IO_ERROR, "%s: %s", path, strerror(errno));
  ct_failure cause;
  ct_status status = read_tensor(file, tensor, &cause);
  (void)fclose(file);
  if (status == CT_OK)
    return CT_OK;
  ct_tensor_free(tensor);
  return FAIL(failure, status, "%s: %s", path, cause.message);
}

bool npy_write(FILE *file, const DLTensor *tensor) {
  enum { PREFIX_SIZE = MAGIC_SIZE + 4 };
  char text[(CT_MAX_RANK * 22) + 128];
  int length = sprintf(text, "{'descr': '%c%s', 'fortran_order': %s, 'shape': (",
                       tensor->dtype.bits == 8 ? '|' : HOST_ORDER, code_of(tensor->dtype).text,
                       tensor_is_dense(tensor) ? "False" : "True");
  for (int axis = 0; axis < tensor->ndim; axis++)
    length += sprintf(text + length, "%s%" PRId64, axis ? ", " : "", tensor->shape[axis]);
  length += sprintf(text + length, "%s), }", tensor->ndim == 1 ? "," : "");
  int padded = length + DATA_ALIGNMENT - ((PREFIX_SIZE + length) % DATA_ALIGNMENT);
  return fprintf(file, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, padded % 256, padded / 256, padded - 1,
                 text) > 0 &&
         fwrite(tensor_data(tensor), 1, tensor_size(tensor), file) == tensor_size(tensor);
}
