#include "schedule/target.h"

#include "runtime/threads.h"
#include "schedule/processor.h"

#include <stdlib.h>

target target_for(const processor *p, int threads) {
  target t = {threads};
  bool wide = processor_has(p, "avx512f"), neon = processor_has(p, "neon");
  t.vector_bytes = 16;
  if (wide || processor_has(p, "avx2") || processor_has(p, "avx"))
    t.vector_bytes = wide ? 64 : 32;
  t.registers = wide || neon ? 32 : 16;
  t.converts_f16 = neon || processor_has(p, "f16c");
  t.math.fma = neon || processor_has(p, "fma");
  t.math.avx512 = processor_has(p, "avx512dq") && processor_has(p, "avx512vl");
  return t;
}

bool target_from_options(const pass_job *job, target *t) {
  const char *threads = pass_option(job, "threads");
  char *rest = "";
  long count = threads ? strtol(threads, &rest, 10) : threads_default_count();
  if (*rest || count < 1 || count > MAX_THREADS)
    return pass_error(job, "%s must be a number from 1 to %d",
                      threads ? "threads" : "COTAN_NUM_THREADS", MAX_THREADS);
  ct_failure failure;
  const processor *p = processor_named(pass_option(job, "target"), &failure);
  if (!p)
    return pass_error(job, "%s", failure.message);
  *t = target_for(p, (int)count);
  t->timed = pass_option(job, "timed");
  return true;
}
