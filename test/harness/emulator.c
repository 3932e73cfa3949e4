#include "emulator.h"

#include "aarch64/wire.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/cotan-aarch64-XXXXXX", object_path[64], library_path[64];
static FILE *requests, *replies;
static wire_request present;

static char *runner(void) {
  return getenv("COTAN_HARNESS_RUNNER");
}

bool emulator_is_wanted(void) {
  return runner();
}

static void remove_files(void) {
  unlink(object_path);
  unlink(library_path);
  rmdir(folder);
}

// The runner ends when its input does, which is when this process ends.
static void start(void) {
  int down[2] = {0}, up[2] = {0};
  require(mkdtemp(folder) && !pipe2(down, O_CLOEXEC) && !pipe2(up, O_CLOEXEC) &&
              !atexit(remove_files),
          "prepare for the emulator");
  (void)snprintf(object_path, sizeof object_path, "%s/kernel.o", folder);
  (void)snprintf(library_path, sizeof library_path, "%s/kernel.so", folder);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, down[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, up[1], STDOUT_FILENO);
  char *command[] = {"qemu-aarch64", runner(), library_path, NULL};
  require(!posix_spawnp(&(pid_t){0}, *command, &actions, NULL, command, environ), "start qemu");
  posix_spawn_file_actions_destroy(&actions);
  close(down[0]);
  close(up[1]);
  requests = fdopen(down[1], "wb");
  replies = fdopen(up[0], "rb");
  require(requests && replies, "open the emulator's pipes");
}

static void link_library(const DLTensor *object) {
  FILE *file = fopen(object_path, "wb");
  size_t size = (size_t)object->shape[0];
  require(file && fwrite(object->data, 1, size, file) == size && !fclose(file), "write an object");
  char *command[] = {"ld.lld", "-shared", "--threads=1", object_path, "-o", library_path, NULL};
  pid_t linker;
  int status = 0;
  require(!posix_spawnp(&linker, *command, NULL, NULL, command, environ) &&
              waitpid(linker, &status, 0) == linker && !status,
          "link with ld.lld");
}

bool emulator_load(ct_function *function, ct_options options) {
  if (!requests)
    start();
  DLTensor object;
  options.target = "aarch64";
  if (!ct_compile_object(function, &options, &object))
    return false;
  link_library(&object);
  ct_tensor_free(&object);
  const ct_signature *signature = ct_function_signature(function);
  present = (wire_request){present.number + 1, options.threads, signature->argument_count,
                           signature->result_count};
  (void)snprintf(present.name, sizeof present.name, "%s", signature->name);
  return true;
}

ct_status emulator_call(const ct_signature *signature, const arrays *inputs, bool strided,
                        arrays *outputs, ct_failure *failure) {
  present.strided = strided;
  wire_send(requests, &present, sizeof present);
  wire_send(requests, signature->arguments, (size_t)signature->argument_count * sizeof(ct_type));
  wire_send(requests, signature->results, (size_t)signature->result_count * sizeof(ct_type));
  wire_send_arrays(requests, inputs);
  wire_reply reply;
  wire_receive(replies, &reply, sizeof reply);
  *outputs = wire_receive_arrays(replies);
  if (failure)
    *failure = reply.failure;
  return reply.status;
}
