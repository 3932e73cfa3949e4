// An image is one header chunk, one chunk of deflated rows, and an end chunk.
#include "cotan/run.h"
#include "runtime/buffers.h"
#include "runtime/failure.h"
#include "runtime/tensor.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_OVERHEAD = 12, HEADER_SIZE = 13, MAX_ELEMENTS = 1 << 29 };

static unsigned char *put_word(unsigned char *at, uint64_t word) {
  for (int shift = 24; shift >= 0; shift -= 8)
    *at++ = (unsigned char)(word >> shift);
  return at;
}

// The contents are already in place, 8 bytes in.
static unsigned char *close_chunk(unsigned char *at, const char type[4], size_t size) {
  unsigned char *body = memcpy(put_word(at, size), type, 4);
  return put_word(body + 4 + size, crc32_z(0, body, 4 + size));
}

static unsigned char level_of(const DLTensor *image, ct_dtype dtype, int64_t index) {
  if (ct_is_float(dtype))
    return (unsigned char)lround(255 * fmin(fmax(tensor_get(image, index), 0), 1));
  return (unsigned char)(tensor_get_bits(image, index) * (dtype == CT_BOOL ? 255 : 1));
}

static const char *image_defect(const DLTensor *image) {
  ct_dtype dtype = tensor_dtype(image);
  if (image->ndim != 2 && !(image->ndim == 3 && image->shape[2] <= 4))
    return "height x width, or height x width x 1 to 4 channels";
  if (dtype != CT_U8 && dtype != CT_BOOL && !ct_is_float(dtype))
    return "floats from 0 to 1, ui8 or bool";
  int64_t count = tensor_element_count(image);
  return count && count <= MAX_ELEMENTS ? NULL : "from 1 to 2^29 elements";
}

static ct_status encode(const DLTensor *image, DLTensor *png, ct_failure *failure) {
  static const unsigned char signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
  // Grey, grey with alpha, RGB and RGBA.
  static const unsigned char color_types[] = {0, 4, 2, 6};
  int64_t count = tensor_element_count(image), row = count / image->shape[0];
  uLong size = (uLong)(count + image->shape[0]), deflated = compressBound(size);
  int64_t room = (int64_t)(sizeof signature + deflated) + HEADER_SIZE + (3L * CHUNK_OVERHEAD);
  ct_status status = ct_tensor_allocate(png, CT_U8, 1, &room, failure);
  unsigned char *rows = status == CT_OK ? buffer_acquire(size) : NULL, *at = rows;
  if (!rows)
    return FAIL(failure, CT_OUT_OF_MEMORY, "out of memory");
  ct_dtype dtype = tensor_dtype(image);
  for (int64_t i = 0; i < count; i++) {
    if (i % row == 0)
      *at++ = 0; // no filter
    *at++ = level_of(image, dtype, i);
  }

  at = mempcpy(png->data, signature, sizeof signature);
  memcpy(put_word(put_word(at + 8, (uint64_t)image->shape[1]), (uint64_t)image->shape[0]),
         (unsigned char[]){8, color_types[(row / image->shape[1]) - 1], 0, 0, 0}, 5);
  at = close_chunk(at, "IHDR", HEADER_SIZE);
  int outcome = compress(at + 8, &deflated, rows, size);
  buffer_release(rows);
  if (outcome != Z_OK)
    return FAIL(failure, CT_OUT_OF_MEMORY, "out of memory");
  at = close_chunk(close_chunk(at, "IDAT", deflated), "IEND", 0);
  png->shape[0] = at - (unsigned char *)png->data;
  return CT_OK;
}

ct_status ct_encode_png(DLTensor *png, const DLTensor *image, ct_failure *failure) {
  *png = (DLTensor){0};
  DLTensor dense;
  ct_status status = ct_tensor_clone(&dense, image, failure);
  if (status != CT_OK)
    return status;
  const char *wanted = image_defect(&dense);
  status = wanted ? FAIL(failure, CT_INVALID_ARGUMENT, "%s is not an image, which has %s",
                         tensor_type_name(&dense).text, wanted)
                  : encode(&dense, png, failure);
  ct_tensor_free(&dense);
  if (status != CT_OK)
    ct_tensor_free(png);
  return status;
}
