// What passes through the pipes between the harness and the emulated runner. Both are little-endian
// with 64-bit pointers, so structs cross as they are.
#ifndef COTAN_TEST_HARNESS_AARCH64_WIRE_H
#define COTAN_TEST_HARNESS_AARCH64_WIRE_H

#include "../array.h"

#include <stdio.h>

// A request is followed by its inputs, and a reply by its outputs.
typedef struct {
  int number; // of the kernel, which changes whenever its library does
  int threads, argument_count, result_count;
  bool strided;
  char name[256];
} wire_request;

typedef struct {
  ct_status status;
  ct_failure failure;
} wire_reply;

static inline void wire_send(FILE *pipe, const void *bytes, size_t size) {
  require(fwrite(bytes, 1, size, pipe) == size, "write to the other process");
}

static inline void wire_receive(FILE *pipe, void *bytes, size_t size) {
  require(fread(bytes, 1, size, pipe) == size, "read from the other process");
}

// Ends a message.
static inline void wire_send_arrays(FILE *pipe, const arrays *list) {
  wire_send(pipe, &list->count, sizeof list->count);
  for (int i = 0; i < list->count; i++) {
    const array *a = list->at[i];
    wire_send(pipe, &a->type, sizeof a->type);
    wire_send(pipe, a->data, (size_t)a->count * ct_dtype_size(a->type.dtype));
  }
  require(fflush(pipe) == 0, "write to the other process");
}

static inline arrays wire_receive_arrays(FILE *pipe) {
  arrays list = {0};
  int count;
  wire_receive(pipe, &count, sizeof count);
  while (list.count < count) {
    ct_type type;
    wire_receive(pipe, &type, sizeof type);
    array *a = array_new(type);
    wire_receive(pipe, a->data, (size_t)a->count * ct_dtype_size(type.dtype));
    arrays_add(&list, a);
  }
  return list;
}

#endif
