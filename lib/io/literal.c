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

// An f32 is read directly, as reading an f64 first would round twice.
static double read_float(const char *word, char **end, ct_dtype dtype) {
  return dtype == CT_F32 ? strtof(word, end) : strtod(word, end);
}

// Gives what is wrong with the word, or null.
static const char *store_element(const parser *p, const char *word, size_t length) {
  ct_dtype dtype = p->type.dtype;
  if (dtype == CT_BOOL) {
    bool truth = is_word(word, length, "true") || is_word(word, length, "1");
    tensor_set_bits(p->tensor, p->count, truth);
    return truth || is_word(word, length, "false") || is_word(word, length, "0") ? NULL : "is not";
  }
  char *end = NULL;
  bool fits = false;
  errno = 0;
  if (ct_is_float(dtype)) {
    double value = read_float(word, &end, dtype);
    fits = isinf(value) ? errno != ERANGE : !isinf(dtype_round(dtype, value));
    tensor_set(p->tensor, p->count, value);
  } else {
    bool may_pass_i64 = dtype == CT_U64 && *word != '-';
    int64_t value = may_pass_i64 ? (int64_t)strtoull(word, &end, 10) : strtoll(word, &end, 10);
    fits = errno != ERANGE && (may_pass_i64 || dtype_holds(dtype, value));
    tensor_set_bits(p->tensor, p->count, (uint64_t)value);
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
                strchr("if", *ct_dtype_name(p->type.dtype)) ? "an" : "a",
                ct_dtype_name(p->type.dtype));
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
static void print_float(FILE *file, double value, ct_dtype dtype) {
  char text[32] = "nan";
  int digits = (int)(dtype_fraction_bits(dtype) * log10(2));
  for (; !isnan(value); digits++) {
    (void)snprintf(text, sizeof text, "%.*g", digits, value);
    if (dtype_round(dtype, read_float(text, NULL, dtype)) == value)
      break;
  }
  if (digits < FLT_DIG) // 100, and not 1e+02
    (void)fprintf(file, "%g", strtod(text, NULL));
  else
    (void)fputs(text, file);
}

static void print_element(FILE *file, const DLTensor *tensor, int64_t index) {
  ct_dtype dtype = tensor_dtype(tensor);
  uint64_t bits = tensor_get_bits(tensor, index);
  if (dtype == CT_BOOL)
    (void)fputs(bits ? "true" : "false", file);
  else if (ct_is_float(dtype))
    print_float(file, dtype_decode(dtype, bits), dtype);
  else if (ct_is_signed(dtype))
    (void)fprintf(file, "%" PRId64, dtype_wrap(dtype, (int64_t)bits));
  else
    (void)fprintf(file, "%" PRIu64, bits);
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
