// How compiled code is called, and how it calls back. It refers to no symbol of the runtime, so the
// same code serves the JIT and an object file.
//
// A function @f compiles to two symbols: `f.plan`, a plan_function, and `f.run`, a run_function.
#ifndef COTAN_RUNTIME_ABI_H
#define COTAN_RUNTIME_ABI_H

#include <signal.h>
#include <stdint.h>

enum { WORKSPACE_ALIGNMENT = 64 };

// The name in a call of the host also describes its tensors: "INPUTS NAME PLACE TYPES TEXT". The
// numbers count its operands, and the bytes of the name and the place that start the text; the rest
// of that is a message. A tensor's type is two bytes: CALL_TYPE_BASE plus its dtype, and its rank.
enum { CALL_TYPE_BASE = '0', CALL_MAX_TENSORS = 128, CALL_MAX_NAME = 256 };

typedef struct call_frame call_frame;
typedef void task_function(void *captures, int64_t task);

// Writes the positions of the `wanted` least of `count` signed keys of 4 or 8 bytes, in order, and
// equal keys by position. The scratch has SORT_SCRATCH_BYTES for each key.
typedef void sort_function(const void *keys, int64_t key_bytes, int64_t count, int64_t *order,
                           int64_t wanted, void *scratch);
enum { SORT_SCRATCH_BYTES = 32 };

// What timed code says of a group of fused ops that has just run. Each field has 8 bytes.
typedef struct {
  int64_t group;
  const char *name, *lines;
  int64_t flops, float_bytes; // the second is the sum of the sizes of the flops' results
  int64_t bytes;
} frame_lap;
typedef void lap_function(call_frame *frame, const frame_lap *lap);

// One for each call in flight. Every field is a pointer, so code reads it as an array of them.
struct call_frame {
  // The arguments, then the results: row-major, aligned to their element, and never null. No result
  // overlaps another buffer.
  void *const *buffers;
  // Every extent of every argument, static ones too, in order.
  const int64_t *extents;
  // As many bytes as the plan asked for, aligned to WORKSPACE_ALIGNMENT, with any contents.
  void *workspace;
  // Runs tasks 0 to count - 1, on any threads, and returns when all have finished.
  void (*parallel)(task_function *task, void *captures, int64_t count);
  // Records an error, from any thread. The call reports the lowest site. Each `{}` in the message
  // stands for the next detail; `place` is plain text, and is empty when unknown.
  void (*fail)(call_frame *frame, int64_t site, const char *place, const char *message,
               const int64_t *details);
  sort_function *sort;
  // Calls the host's function of this name, on the caller's thread. The buffers are its operands,
  // then its results, and `extents` holds every extent of each.
  void (*call)(call_frame *frame, const char *name, void *const *buffers, const int64_t *extents);
  // Never null. While it is not 0, loops take no further step.
  const volatile sig_atomic_t *stop;
  // Only timed code calls this, on the caller's thread.
  lap_function *lap;
};

enum {
  FRAME_BUFFERS,
  FRAME_EXTENTS,
  FRAME_WORKSPACE,
  FRAME_PARALLEL,
  FRAME_FAIL,
  FRAME_SORT,
  FRAME_CALL,
  FRAME_STOP,
  FRAME_LAP
};

// Checks the arguments' extents, writes every extent of every result, and returns the workspace's
// size in bytes, which is INT64_MAX when too large to count. It uses only `extents` and `fail`.
// After a failure, what it wrote and returned means nothing.
typedef int64_t plan_function(call_frame *frame, int64_t *result_extents);

// Computes the results. Call it only with extents that the plan accepted.
typedef void run_function(call_frame *frame);

#endif
