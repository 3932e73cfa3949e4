// Compiling a function to a kernel, and calling it on tensors in the host's memory.
//
// A tensor is a DLPack descriptor on the CPU, with any strides. A bool is one byte holding 0 or 1.
// A kernel never changes once compiled: any number of threads may call it at once.
#ifndef COTAN_RUN_H
#define COTAN_RUN_H

#include "cotan/core.h"

#include <dlpack/dlpack.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Errors

// Where a call explains a status other than CT_OK. Every `failure` parameter may be null.
typedef struct {
  char message[1024];
} ct_failure;

// Tensors

// Describes row-major `data`. It borrows `data` and `shape`, and needs no freeing.
DLTensor ct_tensor(void *data, ct_dtype dtype, int rank, const int64_t *shape);

// Makes a row-major tensor of unspecified contents, in memory that Cotan pools. It copies `shape`.
ct_status ct_tensor_allocate(DLTensor *tensor, ct_dtype dtype, int rank, const int64_t *shape,
                             ct_failure *failure);

// Allocates a row-major copy of a tensor with any strides.
ct_status ct_tensor_clone(DLTensor *copy, const DLTensor *tensor, ct_failure *failure);

// Describes column-major `data`, as Fortran and BLAS store it. It fills and borrows `strides`.
DLTensor ct_tensor_column_major(void *data, ct_dtype dtype, int rank, const int64_t *shape,
                                int64_t *strides);

// Copies between tensors of one type and any strides, so from one order to the other. They must not
// overlap.
ct_status ct_tensor_copy(const DLTensor *destination, const DLTensor *source, ct_failure *failure);

// Allocates the bytes of a PNG file, as a vector of ui8. The image is height x width, with up to 4
// channels after that: grey, grey and alpha, RGB or RGBA. It holds ui8, bools, or floats, which are
// clamped to 0 and 1, with NaN as 0.
ct_status ct_encode_png(DLTensor *png, const DLTensor *image, ct_failure *failure);

// Frees a tensor that Cotan allocated, and zeroes it. Freeing a zeroed tensor does nothing.
void ct_tensor_free(DLTensor *tensor);

// Returns the pool's idle memory to the system.
void ct_trim_memory(void);

// Compiling

typedef struct ct_kernel ct_kernel;

typedef void (*ct_code)(void);

// One ct.host_call or ct.print, as it runs. Its tensors are row-major, and last until it returns.
typedef struct {
  const char *name;
  const char *message; // A ct.print's.
  const DLTensor *inputs;
  int input_count;
  const DLTensor *outputs;
  int output_count;
} ct_host_request;

// A function that a kernel calls, on the thread that called the kernel. It has one of two forms.
typedef struct {
  const char *name; // Null serves any name.
  // int (*)(const T *input, ..., T *output, void *data), which returns 0 on success.
  ct_code code;
  // For shapes that vary. False after explaining in `failure`.
  bool (*call)(void *data, const ct_host_request *request, ct_failure *failure);
  void *data;
} ct_host_function;

// Zero is the default of every field.
typedef struct {
  // How many threads to divide the work among. The default is COTAN_NUM_THREADS, or else the cores
  // that the process may use; a call never runs on more threads than that.
  int threads;
  // Compiles to plain loops with no scheduling, as `-O0` does.
  bool oracle;
  // The instructions that the code may use: "cpu" for all that the host has, or "x86-64", "avx2",
  // "avx512" or "aarch64". The default is COTAN_TARGET, or else "cpu".
  const char *target;
  // Keeps compiled code on disk, for later processes too. The folder's default is COTAN_CACHE_DIR,
  // or else the user's cache folder; an empty one turns the cache off.
  bool cache;
  const char *cache_dir;
  // Times each fused loop, for ct_profile_create. Code is otherwise free of timing.
  bool profile;
  // Receives the program after each stage, with a file name for it such as "ct-expand.mlir".
  void (*dump)(void *dump_data, const char *name, const char *text);
  void *dump_data;
  // What ct.host_call and ct.print call: the first that serves the name. The kernel copies the
  // list.
  const ct_host_function *host_functions;
  int host_function_count;
  // When ct_call finds a NaN in a result, it runs the function again with a check after every op,
  // and fails with the first op that made one.
  bool debug_nans;
  // If not 0, reversed loops that name no number of snapshots keep as many as let the workspace
  // stay within these bytes. If no number does, compiling fails and says what the least is.
  size_t memory_limit;
  // The call that the limit is for, as ct_plan takes it. Null serves if every extent is static.
  const DLTensor *planned_inputs;
  // Gives the kernel no output for a result that is an argument or an earlier result, which saves
  // copying it; see ct_kernel_holders. Object files and `debug_nans` keep every output.
  bool omits_repeats;
} ct_options;

// Compiles a function, with null `options` for the defaults. On failure it gives null, and the
// function's context holds the error. The kernel keeps nothing of that context, and may outlive it.
ct_kernel *ct_compile(ct_function *function, const ct_options *options);

// Allocates the bytes of an ELF object file, as a vector of ui8, for any target. A function @f
// gives the symbols `f.plan` and `f.run` of lib/runtime/abi.h. If false, the context holds the
// error.
bool ct_compile_object(ct_function *function, const ct_options *options, DLTensor *object);

// Frees a kernel, or null. No call of it may be in flight.
void ct_kernel_destroy(ct_kernel *kernel);

// What a kernel takes and gives. It lives as long as the kernel.
const ct_signature *ct_kernel_signature(const ct_kernel *kernel);

// For each of the function's results, the tensor of a call that holds it. They are numbered from 0,
// the inputs and then the outputs. It lives as long as the kernel.
const int *ct_kernel_holders(const ct_kernel *kernel);

// Calling

// Computes the outputs, which must have the right shapes and overlap no other tensor of the call.
// CT_INVALID_ARGUMENT means that they are untouched; after CT_RUNTIME_ERROR they hold anything.
ct_status ct_call(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                  const DLTensor *outputs, int output_count, ct_failure *failure);

// As ct_call, but once `*stop` is not 0, each loop ends after its current step, and the call gives
// CT_STOPPED. A signal handler may set it. It must stay set until the call returns, and may be
// null.
ct_status ct_call_until(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                        const DLTensor *outputs, int output_count,
                        const volatile sig_atomic_t *stop, ct_failure *failure);

// Adds each float result to its total, as when gradients accumulate over batches, and stores any
// other. After an error the totals are untouched.
ct_status ct_call_accumulating(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                               const DLTensor *totals, int count, ct_failure *failure);

// Allocates outputs of the shapes that these inputs give. Free each with ct_tensor_free. On failure
// all are zeroed.
ct_status ct_allocate_outputs(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                              DLTensor *outputs, int output_count, ct_failure *failure);

// Tells what a call would need, from the inputs' types alone: their `data` may be null, and so may
// `inputs` itself if every extent is static. `output_extents` receives every extent of every output
// in order, and `workspace_size` a size in bytes. Either may be null.
ct_status ct_plan(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                  int64_t *output_extents, size_t *workspace_size, ct_failure *failure);

// Calls a kernel in the host's workspace, of at least the size that ct_plan gives and of any
// alignment. With one thread and row-major tensors, it takes no lock, allocation or system call.
ct_status ct_call_in_workspace(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                               const DLTensor *outputs, int output_count, void *workspace,
                               size_t workspace_size, ct_failure *failure);

// A kernel of static shapes as a plain C function, valid until the kernel is destroyed. Cast it to
//
//   int (*)(const T *input, ..., T *output, ..., void *workspace)
//
// It takes row-major data, checks no pointer, and returns a ct_status. The workspace has the size
// that ct_plan gives, or is null to use the pool.
ct_code ct_kernel_code(const ct_kernel *kernel, ct_failure *failure);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
