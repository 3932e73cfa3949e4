// Runs under the emulator with the runtime, and makes each call that the harness sends. Its
// argument is the library that holds the present kernel.
#include "../call.h"
#include "wire.h"

#include "runtime/callback.h"
#include "runtime/failure.h"
#include "runtime/kernel.h"

#include <dlfcn.h>

// The cross compiler has no libffi, and the harness's function does not need it.
bool callback_call_code(const ct_host_function *function, const ct_host_request *request,
                        void *const *buffers, ct_failure *failure) {
  (void)function, (void)request, (void)buffers;
  return FAIL(failure, false, "the runner has no libffi");
}

static ct_code find(void *library, const char *name, const char *suffix) {
  char symbol[sizeof(wire_request)];
  (void)snprintf(symbol, sizeof symbol, "%s.%s", name, suffix);
  void *code = dlsym(library, symbol);
  require(code, "find the kernel's code");
  return (ct_code)code;
}

static int receive_types(ct_type *types, int count) {
  require(count <= MAX_ARRAYS, "hold so many types");
  wire_receive(stdin, types, (size_t)count * sizeof *types);
  int extents = 0;
  for (int i = 0; i < count; i++)
    extents += types[i].rank;
  return extents;
}

static void serve(const wire_request *request, void *library) {
  static ct_type arguments[MAX_ARRAYS], results[MAX_ARRAYS];
  ct_kernel kernel = {
      {request->name, request->argument_count, request->result_count, arguments, results},
      .threads = request->threads,
      .plan = (plan_function *)find(library, request->name, "plan"),
      .run = (run_function *)find(library, request->name, "run"),
      .host_functions = &harness_host,
      .host_function_count = 1,
  };
  kernel.input_extent_count = receive_types(arguments, request->argument_count);
  kernel.output_extent_count = receive_types(results, request->result_count);
  arrays inputs = wire_receive_arrays(stdin), outputs;
  wire_reply reply = {0};
  reply.status = call_here(&kernel, &inputs, request->strided, &outputs, &reply.failure);
  wire_send(stdout, &reply, sizeof reply);
  wire_send_arrays(stdout, &outputs);
  release_guarded_memory();
}

int main(int argc, char **argv) {
  require(argc == 2, "start the runner without a library");
  void *library = NULL;
  int number = 0;
  for (wire_request request; fread(&request, sizeof request, 1, stdin) == 1;) {
    if (request.number != number) {
      if (library)
        dlclose(library);
      library = dlopen(argv[1], RTLD_NOW);
      require(library, "load the kernel");
      number = request.number;
    }
    serve(&request, library);
  }
  return 0;
}
