#include "io/literal.h"

#include "runtime/failure.h"
#include "runtime/tensor.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

// Text is read twice: for its shape, and then for its elements.
typedef struct {
  const char *text, *at;
  ct_type type;     // The rank is -1, and an extent CT_DYNAMIC, until the text has shown it.
  DLTensor *tensor; // Null on the first reading.
  int64_t count;
  ct_failure *failure;
} parser;

static bool refuse(const parser *p, const char *where, const char *problem) {
  return FAIL(p->failure, false, "at character %td: %s", where - p->text + 1, problem);
}

static bool take(parser *p, char token) {
  p->at += strspn(p->at, SPACES);
  bool found = *p->at == token;
  p->at += found && token;
  return found;
}

static bool is_word(const char *word, size_t length, const char *name) {
  return length == strlen(name) && strncasecmp(word, name, length) == 0;
}

// Gives what is wrong with the word, or null.
static const char *store_element(const parser *p, const char *word, size_t length) {
  void *data = p->tensor->data;
  DLDataType type = p->tensor->dtype;
  if (type.code == DLPACK_BOOL) {
    bool truth = is_word(word, length, "true") || is_word(word, length, "1");
    ((bool *)data)[p->count] = truth;
    return truth || is_word(word, length, "false") || is_word(word, length, "0") ? NULL : "is not";
  }
  char *end = NULL;
  bool fits = false;
  errno = 0;
  if (type.code == kDLFloat) {
    double value = type.bits == 32 ? strtof(word, &end) : strtod(word, &end);
    fits = errno != ERANGE || !isinf(value);
    tensor_set(p->tensor, p->count, value);
  } else {
    int64_t value = strtoll(word, &end, 10);
    fits = errno != ERANGE && (type.bits == 64 || value == (int32_t)value);
    if (type.bits == 64)
      ((int64_t *)data)[p->count] = value;
    else
      ((int32_t *)data)[p->count] = (int32_t)value;
  }
  if (end != word + length)
    return "is not";
  return fits ? NULL : "does not fit in";
}

// Elements, and empty lists, all lie at one depth.
static bool reach_bottom(parser *p, int rank) {
  if (p->type.rank < 0)
    p->type.rank = rank;
  return p->type.rank == rank || refuse(p, p->at, "the lists are not all nested to one depth");
}

static bool parse_element(parser *p, int depth) {
  size_t length = strcspn(p->at, ",[]" SPACES);
  if (!length)
    return refuse(p, p->at, "expected a number or '['");
  if (!reach_bottom(p, depth))
    return false;
  const char *problem = p->tensor ? store_element(p, p->at, length) : NULL;
  if (problem)
    return FAIL(p->failure, false, "at character %td: '%.*s' %s %s %s", p->at - p->text + 1,
                length < 40 ? (int)length : 40, p->at, problem,
                p->type.dtype == CT_BOOL ? "a" : "an", ct_dtype_name(p->type.dtype));
  p->at += length;
  p->count++;
  return true;
}

static bool parse_item(parser *p, int depth) {
  if (!take(p, '['))
    return parse_element(p, depth);
  const char *start = p->at - 1;
  if (depth == CT_MAX_RANK)
    return refuse(p, start, "a tensor has at most 32 axes");
  int64_t length = 0;
  for (; !take(p, ']'); length++) {
    if (!parse_item(p, depth + 1))
      return false;
    if (!take(p, ',') && *p->at != ']')
      return refuse(p, p->at, "expected ',' or ']'");
  }
  int64_t *extent = &p->type.extents[depth];
  if (*extent != CT_DYNAMIC && *extent != length)
    return FAIL(p->failure, false,
                "at character %td: this list has length %" PRId64 ", and an earlier one %" PRId64,
                start - p->text + 1, length, *extent);
  *extent = length;
  return length || reach_bottom(p, depth + 1);
}

static bool parse_text(parser *p) {
  p->at = p->text;
  p->count = 0;
  return parse_item(p, 0) && (take(p, '\0') || refuse(p, p->at, "expected the end"));
}

ct_status literal_parse(const char *text, const ct_type *wanted, DLTensor *tensor,
                        ct_failure *failure) {
  *tensor = (DLTensor){0};
  parser p = {.text = text, .type = {wanted->dtype, -1}, .failure = failure};
  for (int axis = 0; axis < CT_MAX_RANK; axis++)
    p.type.extents[axis] = CT_DYNAMIC;
  if (!parse_text(&p))
    return CT_INVALID_ARGUMENT;
  ct_type type = p.type;
  for (; !p.count && type.rank < wanted->rank; type.rank++) {
    int64_t hidden = wanted->extents[type.rank];
    type.extents[type.rank] = hidden == CT_DYNAMIC ? 0 : hidden;
  }
  ct_status status = ct_tensor_allocate(tensor, type.dtype, type.rank, type.extents, failure);
  p.tensor = tensor;
  if (status != CT_OK || parse_text(&p))
    return status;
  ct_tensor_free(tensor);
  return CT_INVALID_ARGUMENT;
}

// A normal number of FLT_DIG or DBL_DIG digits reads back as itself, and %g drops trailing zeros,
// so the search starts there.
static void print_float(FILE *file, double value, bool single) {
  char text[32] = "nan";
  for (int digits = single ? FLT_DIG : DBL_DIG; !isnan(value); digits++) {
    (void)snprintf(text, sizeof text, "%.*g", digits, value);
    if ((single ? strtof(text, NULL) : strtod(text, NULL)) == value)
      break;
  }
  (void)fputs(text, file);
}

static void print_element(FILE *file, const DLTensor *tensor, int64_t index) {
  const void *data = tensor_data(tensor);
  if (tensor->dtype.code == DLPACK_BOOL)
    (void)fputs(((const bool *)data)[index] ? "true" : "false", file);
  else if (tensor->dtype.code == kDLFloat)
    print_float(file, tensor_get(tensor, index), tensor->dtype.bits == 32);
  else if (tensor->dtype.bits == 32)
    (void)fprintf(file, "%" PRId32, ((const int32_t *)data)[index]);
  else
    (void)fprintf(file, "%" PRId64, ((const int64_t *)data)[index]);
}

static void print_item(FILE *file, const DLTensor *tensor, int axis, int64_t index) {
  if (axis == tensor->ndim) {
    print_element(file, tensor, index);
    return;
  }
  (void)fputc('[', file);
  for (int64_t i = 0; i < tensor->shape[axis]; i++) {
    (void)fputs(i ? ", " : "", file);
    print_item(file, tensor, axis + 1, (index * tensor->shape[axis]) + i);
  }
  (void)fputc(']', file);
}

void literal_print(FILE *file, const DLTensor *tensor) {
  print_item(file, tensor, 0, 0);
  (void)fputc('\n', file);
}
