#include "array.h"

#include "runtime/tensor.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void require(bool holds, const char *what) {
  if (holds)
    return;
  (void)fprintf(stderr, "the harness cannot %s\n", what);
  abort();
}

void arrays_add(arrays *list, const array *item) {
  require(list->count < MAX_ARRAYS, "hold so many arrays");
  list->at[list->count++] = item;
}

arrays arrays_join(arrays first, const arrays *second) {
  for (int i = 0; i < second->count; i++)
    arrays_add(&first, second->at[i]);
  return first;
}

typedef struct mapping {
  char *start;
  size_t size;
  array owner;
  struct mapping *next;
} mapping;

static mapping *mappings;
static unsigned mapping_count;

void *guarded_memory(size_t size) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), inner = (size + page - 1) / page * page;
  mapping *m = calloc(1, sizeof *m);
  require(m, "allocate");
  *m = (mapping){.size = inner + 2 * page, .next = mappings};
  mappings = m;
  m->start = mmap(NULL, m->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(m->start != MAP_FAILED &&
              (!inner || !mprotect(m->start + page, inner, PROT_READ | PROT_WRITE)),
          "map memory");
  memset(m->start + page, 0xff, inner);
  return m->start + page + (++mapping_count % 4 ? inner - size : 0);
}

void release_guarded_memory(void) {
  while (mappings) {
    mapping *m = mappings;
    mappings = m->next;
    munmap(m->start, m->size);
    free(m);
  }
  mapping_count = 0;
}

array *array_new(ct_type type) {
  int64_t count = 1;
  for (int axis = 0; axis < type.rank; axis++)
    count *= type.extents[axis];
  void *data = guarded_memory((size_t)count * ct_dtype_size(type.dtype));
  mappings->owner = (array){type, count, data};
  return &mappings->owner;
}

// Elements are little-endian, so a narrow one is the first bytes of a 64-bit word.
double array_get(const array *a, int64_t i) {
  ct_dtype dtype = a->type.dtype;
  if (dtype == CT_F32 || dtype == CT_F64)
    return dtype == CT_F32 ? ((const float *)a->data)[i] : ((const double *)a->data)[i];
  uint64_t bits = 0;
  memcpy(&bits, (const char *)a->data + i * ct_dtype_size(dtype), ct_dtype_size(dtype));
  if (ct_is_float(dtype))
    return dtype_decode(dtype, bits);
  return ct_is_signed(dtype) ? (double)dtype_wrap(dtype, (int64_t)bits) : (double)bits;
}

void array_set(array *a, int64_t i, double value) {
  ct_dtype dtype = a->type.dtype;
  uint64_t bits = value != 0;
  if (dtype != CT_BOOL)
    bits = ct_is_float(dtype) ? dtype_encode(dtype, value) : (uint64_t)(int64_t)value;
  memcpy((char *)a->data + i * ct_dtype_size(dtype), &bits, ct_dtype_size(dtype));
}

array *array_random(rng *r, ct_type type, double least, double most) {
  array *a = array_new(type);
  for (int64_t i = 0; i < a->count; i++) {
    double value = type.dtype == CT_BOOL ? random_real(r, 0, 2) : random_real(r, least, most);
    array_set(a, i, ct_is_float(type.dtype) ? value : floor(value));
  }
  return a;
}

array *array_moved(const array *x, double step, const array *direction) {
  array *moved = array_new(x->type);
  for (int64_t i = 0; i < x->count; i++)
    array_set(moved, i, array_get(x, i) + step * array_get(direction, i));
  return moved;
}

double array_scale(const array *a) {
  double scale = 0;
  for (int64_t i = 0; i < a->count; i++) {
    double magnitude = fabs(array_get(a, i));
    if (isfinite(magnitude) && magnitude > scale)
      scale = magnitude;
  }
  return scale;
}

DLTensor array_tensor(const array *a) {
  return ct_tensor(a->data, a->type.dtype, a->type.rank, a->type.extents);
}

DLTensor array_strided(const array *a) {
  size_t size = ct_dtype_size(a->type.dtype);
  DLTensor dense = array_tensor(a), strided = dense;
  strided.data = guarded_memory(2 * (size_t)a->count * size);
  strided.strides = guarded_memory((size_t)a->type.rank * sizeof(int64_t));
  for (int axis = 0; axis < a->type.rank; axis++)
    strided.strides[axis] = axis ? strided.strides[axis - 1] * a->type.extents[axis - 1] : 2;
  tensor_copy(&strided, &dense);
  return strided;
}

bool same_type(const ct_type *x, const ct_type *y) {
  return x->dtype == y->dtype && x->rank == y->rank &&
         !memcmp(x->extents, y->extents, (size_t)x->rank * sizeof x->extents[0]);
}

const char *type_text(const ct_type *type) {
  static char texts[4][CT_MAX_RANK * 21 + 8];
  static unsigned turn;
  char *text = texts[turn++ % 4], *end = text;
  for (int axis = 0; axis < type->rank; axis++)
    end += sprintf(end, "%lldx", (long long)type->extents[axis]);
  (void)sprintf(end, "%s", ct_dtype_name(type->dtype));
  return text;
}
