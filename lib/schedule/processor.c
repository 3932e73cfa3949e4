#include "schedule/processor.h"

#include "runtime/failure.h"
#include "support/arena.h"

#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define AVX2 "+avx2,+fma,+f16c,+bmi,+bmi2"

static const processor PROCESSORS[] = {
    {"x86-64", "x86_64-linux-gnu", "x86-64", "+sse2"},
    {"avx2", "x86_64-linux-gnu", "x86-64", AVX2},
    {"avx512", "x86_64-linux-gnu", "x86-64", "+avx512f,+avx512dq,+avx512vl,+avx512bw," AVX2},
    {"aarch64", "aarch64-linux-gnu", "generic", "+neon"},
};

static processor host_processor;

static void describe_host(void) {
  host_processor = (processor){"cpu", LLVMGetDefaultTargetTriple(), LLVMGetHostCPUName(),
                               LLVMGetHostCPUFeatures()};
}

// Asked once, since a virtual machine traps each of the many cpuid instructions.
static const processor *host(void) {
  static pthread_once_t described = PTHREAD_ONCE_INIT;
  pthread_once(&described, describe_host);
  return &host_processor;
}

const processor *processor_named(const char *name, ct_failure *failure) {
  const char *chosen = name ? name : getenv("COTAN_TARGET");
  if (!chosen || !*chosen || strcmp(chosen, host()->name) == 0)
    return host();
  for (int i = 0; i < COUNT_OF(PROCESSORS); i++)
    if (strcmp(chosen, PROCESSORS[i].name) == 0)
      return &PROCESSORS[i];
  failure_set(failure, "unknown target '%s'%s; there are cpu", chosen,
              name ? "" : " in COTAN_TARGET");
  for (int i = 0; i < COUNT_OF(PROCESSORS); i++)
    failure_append(failure, ", %s", PROCESSORS[i].name);
  return NULL;
}

static size_t item_length(const char *item) {
  return strcspn(item, ",");
}

static const char *next_item(const char *item) {
  item += item_length(item);
  return item + (*item == ',');
}

static bool has_feature(const processor *p, const char *feature, size_t length) {
  for (const char *item = p->features; *item; item = next_item(item))
    if (*item == '+' && item_length(item + 1) == length && strncmp(item + 1, feature, length) == 0)
      return true;
  return false;
}

bool processor_has(const processor *p, const char *feature) {
  return has_feature(p, feature, strlen(feature));
}

bool processor_runs_here(const processor *p, ct_failure *failure) {
  for (const char *item = p->features; p != host() && *item; item = next_item(item))
    if (!has_feature(host(), item + 1, item_length(item + 1)))
      return FAIL(failure, false, "this processor cannot run code for %s: it has no %.*s", p->name,
                  (int)item_length(item + 1), item + 1);
  return true;
}
