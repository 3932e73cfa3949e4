#include "ir/pass.h"

#include <string.h>

// Finds the word that is `name` or starts with `name=`, and returns what follows the name.
static const char *find_word(const char *words, const char *name, size_t length) {
  for (const char *word = words; word && *word; word += strspn(word, " ")) {
    if (strcspn(word, "= ") == length && strncmp(word, name, length) == 0)
      return word + length;
    word += strcspn(word, " ");
  }
  return NULL;
}

const char *pass_option(const pass_job *job, const char *name) {
  const char *value = find_word(job->options, name, strlen(name));
  if (!value)
    return NULL;
  value += *value == '=';
  return text_format(job->arena, "%.*s", (int)strcspn(value, " "), value);
}

bool pass_error(const pass_job *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = text_vformat(job->arena, format, arguments);
  va_end(arguments);
  return ir_error_at(mlirOperationGetLocation(job->module), "%s: %s", job->pass->name, message);
}

static bool check_options(const pass_job *job) {
  const char *words = job->pass->options;
  for (const char *name = job->options; *(name += strspn(name, " ")); name += strcspn(name, " ")) {
    size_t length = strcspn(name, "= ");
    if (!find_word(words, name, length))
      return pass_error(job, "unknown option '%.*s'; it takes %s%s", (int)length, name,
                        words ? "these: " : "none", words ? words : "");
  }
  return true;
}

static bool run(arena *a, void *data) {
  pass_job *job = data;
  job->arena = a;
  return check_options(job) && job->pass->run(job);
}

bool pass_run(const ct_pass *pass, ir_op module, const char *options) {
  pass_job job = {.pass = pass, .module = module, .options = options ? options : ""};
  arena_outcome outcome = arena_scope(run, &job);
  if (outcome == ARENA_OUT_OF_MEMORY)
    ir_error_at(mlirOperationGetLocation(module), "%s: out of memory", pass->name);
  return outcome == ARENA_DONE;
}
