#include "jit/codegen.h"

#include "runtime/failure.h"
#include "runtime/threads.h"
#include "schedule/processor.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <mlir-c/Target/LLVMIR.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// The emitter has already vectorised, unrolled and hoisted, so default<O3> would add only time.
static const char PASSES[] = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
                             "loop(loop-rotate),instsimplify,simplifycfg)";

bool llvm_succeeded(LLVMErrorRef error, ct_failure *failure) {
  if (!error)
    return true;
  char *message = LLVMGetErrorMessage(error);
  failure_append(failure, "%s%s", *failure->message ? "; " : "", message);
  LLVMDisposeErrorMessage(message);
  return false;
}

static void register_targets(void) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
}

void llvm_prepare(void) {
  static pthread_once_t registered = PTHREAD_ONCE_INIT;
  pthread_once(&registered, register_targets);
}

static LLVMTargetMachineRef create_machine(const ct_options *options, ct_failure *failure) {
  const processor *p = processor_named(options->target, failure);
  // Strength reduction would spend seconds on the oracle's many loop nests.
  LLVMCodeGenOptLevel level = options->oracle ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault;
  llvm_prepare();
  char *message = NULL;
  LLVMTargetRef target = NULL;
  if (!LLVMGetTargetFromTriple(p->triple, &target, &message))
    return LLVMCreateTargetMachine(target, p->triple, p->model, p->features, level, LLVMRelocPIC,
                                   LLVMCodeModelSmall);
  failure_set(failure, "%s", message);
  LLVMDisposeMessage(message);
  return NULL;
}

static void add_attribute(LLVMValueRef function, const char *name, const char *value) {
  LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
  LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                          LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), value,
                                                    (unsigned)strlen(value)));
}

static void set_target(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  char *triple = LLVMGetTargetMachineTriple(machine);
  LLVMSetTarget(module, triple);
  LLVMDisposeMessage(triple);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMSetModuleDataLayout(module, layout);
  LLVMDisposeTargetData(layout);
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
    if (LLVMIsDeclaration(f))
      continue;
    // Some processors' own tuning splits each 512-bit vector in two, or adds a scheduling pass that
    // is quadratic in a block's length and gains nothing.
    add_attribute(f, "prefer-vector-width", "512");
    add_attribute(f, "tune-cpu", "generic");
  }
}

static bool is_zero_or_poison(LLVMValueRef vector) {
  if (!LLVMIsAConstantVector(vector))
    return false;
  for (int i = 0; i < LLVMGetNumOperands(vector); i++) {
    LLVMValueRef lane = LLVMGetOperand(vector, (unsigned)i);
    if (!LLVMIsUndef(lane) && !LLVMIsNull(lane))
      return false;
  }
  return true;
}

// instcombine turns the unused lanes of a masked load's zero fill to poison. On AVX2, LLVM 22 may
// then find no instruction for the load, and abort.
static void restore_zero_fills(LLVMModuleRef module) {
  enum { FILL = 2 };
  unsigned masked_load = LLVMLookupIntrinsicID("llvm.masked.load", strlen("llvm.masked.load"));
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
    if (LLVMGetIntrinsicID(f) != masked_load)
      continue;
    for (LLVMUseRef use = LLVMGetFirstUse(f); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef load = LLVMGetUser(use);
      if (is_zero_or_poison(LLVMGetOperand(load, FILL)))
        LLVMSetOperand(load, FILL, LLVMConstNull(LLVMTypeOf(load)));
    }
  }
}

static bool optimize(LLVMModuleRef module, LLVMTargetMachineRef machine, ct_failure *failure) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  bool done = llvm_succeeded(LLVMRunPasses(module, PASSES, machine, options), failure);
  LLVMDisposePassBuilderOptions(options);
  restore_zero_fills(module);
  return done;
}

static LLVMMemoryBufferRef emit(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                LLVMCodeGenFileType kind, ct_failure *failure) {
  char *message = NULL;
  LLVMMemoryBufferRef buffer = NULL;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &message, &buffer))
    failure_set(failure, "%s", message);
  LLVMDisposeMessage(message);
  return buffer;
}

static bool dump(LLVMModuleRef module, LLVMTargetMachineRef machine, const ct_options *options,
                 ct_failure *failure) {
  char *ir = LLVMPrintModuleToString(module);
  options->dump(options->dump_data, "llvm.ll", ir);
  LLVMDisposeMessage(ir);
  // Emitting changes a module.
  LLVMModuleRef copy = LLVMCloneModule(module);
  LLVMMemoryBufferRef assembly = emit(copy, machine, LLVMAssemblyFile, failure);
  LLVMDisposeModule(copy);
  if (!assembly)
    return false;
  char *text = strndup(LLVMGetBufferStart(assembly), LLVMGetBufferSize(assembly));
  LLVMDisposeMemoryBuffer(assembly);
  if (!text)
    return FAIL(failure, false, "out of memory");
  options->dump(options->dump_data, "code.s", text);
  free(text);
  return true;
}

// Without a handler, LLVM prints an error and ends the process.
static void record_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *failure) {
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
    return;
  char *description = LLVMGetDiagInfoDescription(diagnostic);
  failure_set(failure, "%s", description);
  LLVMDisposeMessage(description);
}

typedef struct {
  const ct_options *options;
  shard_list shards;
  atomic_int taken;
  object_list *objects;
  pthread_mutex_t lock; // for MLIR's context, and the failure
  ct_failure *failure;
} batch;

static LLVMMemoryBufferRef compile(LLVMModuleRef module, const ct_options *options,
                                   ct_failure *failure) {
  LLVMTargetMachineRef machine = create_machine(options, failure);
  if (!machine)
    return NULL;
  set_target(module, machine);
  bool ready = (options->oracle || optimize(module, machine, failure)) &&
               (!options->dump || dump(module, machine, options, failure));
  LLVMMemoryBufferRef object = ready ? emit(module, machine, LLVMObjectFile, failure) : NULL;
  LLVMDisposeTargetMachine(machine);
  return object;
}

static void compile_shard(batch *work, int shard) {
  ct_failure failure = {""};
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, record_diagnostic, &failure);
  LLVMContextSetDiscardValueNames(context, true);
  pthread_mutex_lock(&work->lock);
  LLVMModuleRef module = mlirTranslateModuleToLLVMIR(work->shards.at[shard], context);
  pthread_mutex_unlock(&work->lock);
  if (module) {
    work->objects->at[shard] = compile(module, work->options, &failure);
    LLVMDisposeModule(module);
  } else {
    failure_set(&failure, "the module does not translate to LLVM IR");
  }
  LLVMContextDispose(context);
  pthread_mutex_lock(&work->lock);
  if (*failure.message)
    *work->failure = failure;
  pthread_mutex_unlock(&work->lock);
}

static void compile_shards(void *data, int64_t thread) {
  (void)thread;
  batch *work = data;
  for (int shard; (shard = atomic_fetch_add(&work->taken, 1)) < work->shards.count;)
    compile_shard(work, shard);
}

bool codegen_objects(ir_op module, const ct_options *options, int threads, object_list *objects,
                     ct_failure *failure) {
  batch work = {options, .objects = objects, .lock = PTHREAD_MUTEX_INITIALIZER, .failure = failure};
  *failure->message = '\0';
  *objects = (object_list){0};
  if (shards_take(module, threads, &work.shards)) {
    objects->count = work.shards.count;
    threads_run(compile_shards, &work, threads < objects->count ? threads : objects->count);
  } else {
    failure_set(failure, "out of memory");
  }
  EACH (shard, work.shards)
    mlirOperationDestroy(shard);
  if (*failure->message)
    objects_free(objects);
  return !*failure->message;
}

void objects_free(object_list *objects) {
  EACH (object, *objects)
    if (object)
      LLVMDisposeMemoryBuffer(object);
  objects->count = 0;
}
