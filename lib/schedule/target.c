#include "schedule/target.h"

#include "runtime/threads.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdlib.h>
#include <string.h>

// `features` has a comma after each item.
static bool has(const char *features, const char *item) {
  return strstr(features, item) != NULL;
}

static void read_features(arena *a, const char *list, target *t) {
  const char *features = text_format(a, "%s,", list);
  bool wide = has(features, "+avx512f,"), neon = has(features, "+neon,");
  t->vector_bytes = 16;
  if (wide || has(features, "+avx2,") || has(features, "+avx,"))
    t->vector_bytes = wide ? 64 : 32;
  t->registers = wide || neon ? 32 : 16;
  t->converts_f16 = wide || neon || has(features, "+f16c,");
  t->math.fma = wide || neon || has(features, "+fma,");
  t->math.avx512 = has(features, "+avx512dq,") && has(features, "+avx512vl,");
}

bool target_from_options(const pass_job *job, target *t) {
  const char *threads = pass_option(job, "threads"), *features = pass_option(job, "features");
  char *rest = "";
  long count = threads ? strtol(threads, &rest, 10) : threads_default_count();
  if (*rest || count < 1 || count > MAX_THREADS)
    return pass_error(job, "%s must be a number from 1 to %d",
                      threads ? "threads" : "COTAN_NUM_THREADS", MAX_THREADS);
  t->threads = (int)count;
  char *host = features ? NULL : LLVMGetHostCPUFeatures();
  read_features(job->arena, features ? features : host, t);
  LLVMDisposeMessage(host);
  return true;
}
