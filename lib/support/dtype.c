#include "cotan/core.h"

static const struct {
  const char *name;
  size_t size;
} dtypes[CT_DTYPE_COUNT + 1] = {
    [CT_BOOL] = {"bool", 1}, [CT_I32] = {"i32", 4}, [CT_I64] = {"i64", 8},
    [CT_F32] = {"f32", 4},   [CT_F64] = {"f64", 8}, [CT_DTYPE_COUNT] = {"unknown", 0},
};

static ct_dtype known(ct_dtype dtype) {
  return (unsigned)dtype < CT_DTYPE_COUNT ? dtype : CT_DTYPE_COUNT;
}

const char *ct_dtype_name(ct_dtype dtype) {
  return dtypes[known(dtype)].name;
}

size_t ct_dtype_size(ct_dtype dtype) {
  return dtypes[known(dtype)].size;
}
