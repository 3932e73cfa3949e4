// tensor-run: compiles one function and runs it.
#include "files.h"
#include "invocation.h"

#include "io/literal.h"
#include "io/npy.h"
#include "runtime/tensor.h"
#include "support/clock.h"

#include <errno.h>
#include <string.h>

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef struct {
  int argc;
  char **argv;
  request request;
  bool understood;
  ct_context *context;
  invocation call;  // What was asked for.
  invocation probe; // For --check-grads: the gradients, or else the plain function.
} job;

static bool complain_of_context(job *self) {
  return complain_of(self->context ? ct_error(self->context) : "out of memory");
}

static bool check_count(const ct_signature *signature, const char *flag, int given, int wanted,
                        const char *noun) {
  return given == wanted ||
         complain("@%s has %d %s%s, and needs one %s for each; got %d", signature->name, wanted,
                  noun, wanted == 1 ? "" : "s", flag, given);
}

static bool names_file(const char *input) {
  return has_extension(input, ".npy") || (*input != '[' && strchr(input, '/'));
}

static bool read_input(int number, const char *input, const ct_type *wanted, DLTensor *tensor) {
  ct_failure failure;
  if (names_file(input))
    return npy_read(input, tensor, &failure) == CT_OK ||
           complain("input %d: %s", number, failure.message);
  return literal_parse(input, wanted, tensor, &failure) == CT_OK ||
         complain("input %d: %s%s", number, failure.message,
                  strchr(input, '[') ? "" : " (a file's name ends in .npy or has a '/')");
}

static bool read_inputs(job *self, const ct_signature *signature) {
  int count = self->call.input_count;
  bool ok = check_count(signature, "--input", count, signature->argument_count, "argument");
  for (int i = 0; ok && i < count; i++)
    ok = read_input(i, self->request.inputs.at[i], &signature->arguments[i], &self->call.inputs[i]);
  return ok;
}

// An expression's inputs give it its types, so they are read first. Each may start with NAME=.
static bool define_expression(arena *a, job *self, ct_function **function) {
  const char *variables = "";
  EACH (input, self->request.inputs) {
    int length = (int)strcspn(input, "=/.[");
    bool named = length && input[length] == '=';
    if (!read_input(input_at, named ? input + length + 1 : input, &CT_SCALAR(CT_F64),
                    &self->call.inputs[input_at]))
      return false;
    variables = text_format(a, "%s%s%s", variables, input_at ? "," : "",
                            named ? text_format(a, "%.*s", length, input)
                                  : text_format(a, "#%d", input_at));
  }
  ct_value *operands = NEW(a, ct_value, self->call.input_count);
  ct_builder *f = ct_define(ct_module_create(self->context), "expr");
  for (int i = 0; i < self->call.input_count; i++) {
    const DLTensor *input = &self->call.inputs[i];
    ct_type type = {tensor_dtype(input), input->ndim};
    memcpy(type.extents, input->shape, (size_t)input->ndim * sizeof *input->shape);
    operands[i] = ct_argument(f, type);
  }
  ct_value result = ct_expr(f, self->request.expression, variables,
                            (ct_values){self->call.input_count, operands});
  *function = ct_return(f, CT_VALUES(result));
  return true;
}

// The function that was named, after any passes. Null after complaining.
static ct_function *find_function(arena *a, job *self) {
  const request *asked = &self->request;
  ct_failure failure;
  EACH (path, asked->plugins) {
    if (ct_load_plugin(path, &failure) != CT_OK) {
      complain("%s", failure.message);
      return NULL;
    }
  }
  self->context = ct_context_create();
  ct_function *function = NULL;
  if (!asked->expression)
    function = ct_lookup(ct_load(self->context, asked->file), asked->entry);
  else if (!define_expression(a, self, &function))
    return NULL;
  EACH (pass, asked->passes) {
    int length = (int)strcspn(pass, "=");
    function = ct_transform(function, text_format(a, "%.*s", length, pass),
                            pass + length + (pass[length] == '='));
  }
  if (!function)
    complain_of_context(self);
  return function;
}

static bool print_value(void *data, const ct_host_request *printed, ct_failure *failure) {
  (void)data, (void)failure;
  const char *end = printed->input_count ? ": " : "\n";
  (void)fprintf(stderr, "%s%s", printed->message, *printed->message ? end : "");
  for (int i = 0; i < printed->input_count; i++)
    literal_print(stderr, &printed->inputs[i]);
  return true;
}

// To the kernel, or else to the bytes of an object file.
static bool compile(job *self, ct_function *function, const char *dump, ct_kernel **kernel,
                    DLTensor *object) {
  ct_options options = self->request.options;
  options.host_functions = &(ct_host_function){"print", .call = print_value};
  options.host_function_count = 1;
  options.planned_inputs = self->call.inputs;
  dump_folder folder = {dump};
  if (dump) {
    if (!dump_folder_create(&folder))
      return false;
    options.dump = dump_folder_add;
    options.dump_data = &folder;
  }
  if (kernel)
    *kernel = ct_compile(function, &options);
  bool compiled = kernel ? *kernel != NULL : ct_compile_object(function, &options, object);
  return compiled ? !folder.failed : complain_of_context(self);
}

static bool emit(arena *a, job *self, ct_function *function) {
  DLTensor object = {0};
  bool written = compile(self, function, self->request.dump, NULL, &object) &&
                 write_bytes(a, self->request.emitted, &object);
  ct_tensor_free(&object);
  return written;
}

static ct_ints float_arguments(arena *a, const ct_signature *signature) {
  LIST(int64_t) positions = {0};
  for (int i = 0; i < signature->argument_count; i++)
    if (ct_is_float(signature->arguments[i].dtype))
      PUSH(a, positions, i);
  return (ct_ints){positions.count, positions.at};
}

// The call has run, with the gradients for `wrt` if there are any.
static bool check_grads(arena *a, job *self, ct_function *function, ct_ints wrt) {
  const ct_signature *signature = ct_function_signature(function);
  const invocation *plain = &self->probe, *derived = &self->call;
  if (!wrt.count) {
    wrt = float_arguments(a, signature);
    if (!wrt.count)
      return complain("@%s has no float argument to check", signature->name);
    function = ct_value_and_grad(function, wrt);
    plain = &self->call;
    derived = &self->probe;
  }
  self->probe = (invocation){.inputs = self->call.inputs, .input_count = self->call.input_count};
  if (!compile(self, function, NULL, &self->probe.kernel, NULL) ||
      !invocation_prepare(a, &self->probe) || !invocation_run(&self->probe))
    return false;
  return invocation_check_grads(a, plain, wrt, derived->outputs + signature->result_count);
}

static bool flush_standard_output(void) {
  return (fflush(stdout) == 0 && !ferror(stdout)) ||
         complain("cannot write to standard output: %s", strerror(errno));
}

static bool print_saved(arena *a, job *self, ct_function *function, ct_ints wrt) {
  const char *report = ct_saved_values(
      function, wrt.count ? wrt : float_arguments(a, ct_function_signature(function)));
  if (!report)
    return complain_of_context(self);
  (void)fputs(report, stdout);
  return flush_standard_output();
}

static bool deliver(arena *a, const job *self) {
  const request *asked = &self->request;
  if (!asked->outputs.count && !asked->bench && !asked->options.profile && !asked->check_grads)
    for (int i = 0; i < self->call.output_count; i++)
      literal_print(stdout, &self->call.outputs[i]);
  return flush_standard_output() && write_outputs(a, asked, self->call.outputs);
}

static bool run(arena *a, job *self) {
  const request *asked = &self->request;
  ct_ints wrt = {asked->grad.count, asked->grad.at};
  int64_t start = clock_nanoseconds();
  self->call.inputs = NEW(a, DLTensor, asked->inputs.count);
  self->call.input_count = asked->inputs.count;
  ct_function *function = find_function(a, self);
  if (!function)
    return false;
  if (asked->saved)
    return print_saved(a, self, function, wrt);
  ct_function *entry = wrt.count ? ct_value_and_grad(function, wrt) : function;
  if (!entry)
    return complain_of_context(self);
  if (asked->emit)
    return emit(a, self, entry);
  int64_t compile_time = clock_nanoseconds() - start;

  const ct_signature *signature = ct_function_signature(entry);
  if (asked->outputs.count &&
      !check_count(signature, "--output", asked->outputs.count, signature->result_count, "result"))
    return false;
  if (!asked->expression && !read_inputs(self, ct_function_signature(function)))
    return false;

  start = clock_nanoseconds();
  if (!compile(self, entry, asked->dump, &self->call.kernel, NULL))
    return false;
  compile_time += clock_nanoseconds() - start;

  return invocation_prepare(a, &self->call) &&
         (asked->bench ? invocation_bench(a, &self->call, compile_time)
                       : invocation_run(&self->call)) &&
         (!asked->options.profile || invocation_profile(&self->call)) &&
         (!asked->check_grads || check_grads(a, self, function, wrt)) && deliver(a, self);
}

static bool serve(arena *a, void *data) {
  job *self = data;
  // Printed values would otherwise take a system call for each element.
  (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
  self->understood = request_parse(a, self->argc, self->argv, &self->request);
  if (!self->understood)
    return false;
  if (self->request.help) {
    (void)fputs(REQUEST_HELP, stdout);
    return flush_standard_output();
  }
  bool ok = run(a, self);
  invocation_free(&self->probe);
  invocation_free(&self->call);
  for (int i = 0; i < self->call.input_count; i++)
    ct_tensor_free(&self->call.inputs[i]);
  ct_context_destroy(self->context);
  return ok;
}

int main(int argc, char **argv) {
  job self = {.argc = argc, .argv = argv};
  arena_outcome outcome = arena_scope(serve, &self);
  if (outcome == ARENA_OUT_OF_MEMORY)
    complain("out of memory");
  if (outcome == ARENA_DONE)
    return 0;
  return self.understood ? EXIT_FAILED : EXIT_USAGE;
}
