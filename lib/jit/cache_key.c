// The key is taken from the lowered IR. Rules and plug-ins have had their say by then, whatever
// they depend on, and what remains to decide the code is the options and the compiler itself.
#include "jit/cache.h"
#include "schedule/processor.h"

#include <link.h>
#include <llvm-c/Core.h>
#include <llvm-c/blake3.h>
#include <string.h>

static void add_text(llvm_blake3_hasher *hasher, const char *text) {
  llvm_blake3_hasher_update(hasher, text, strlen(text) + 1);
}

// The build of the binary that holds some code

typedef struct {
  llvm_blake3_hasher *hasher;
  uintptr_t code;
  bool found;
} build_search;

static bool add_build_note(llvm_blake3_hasher *hasher, const char *notes, size_t size,
                           size_t alignment) {
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    const ElfW(Nhdr) *note = (const void *)(notes + at);
    size_t id = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
    if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
        memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
      llvm_blake3_hasher_update(hasher, notes + id, note->n_descsz);
      return true;
    }
    at = (id + note->n_descsz + alignment - 1) & -alignment;
  }
  return false;
}

static int search_binary(struct dl_phdr_info *binary, size_t size, void *data) {
  (void)size;
  build_search *search = data;
  const ElfW(Phdr) *first = binary->dlpi_phdr, *end = first + binary->dlpi_phnum;
  bool holds = false;
  for (const ElfW(Phdr) *s = first; s < end; s++)
    holds |= s->p_type == PT_LOAD && search->code - binary->dlpi_addr - s->p_vaddr < s->p_memsz;
  for (const ElfW(Phdr) *s = first; holds && !search->found && s < end; s++)
    if (s->p_type == PT_NOTE) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader's addresses are integers
      const char *notes = (const char *)(binary->dlpi_addr + s->p_vaddr);
      search->found = add_build_note(search->hasher, notes, s->p_memsz, s->p_align == 8 ? 8 : 4);
    }
  return holds;
}

static bool add_build(llvm_blake3_hasher *hasher, uintptr_t code) {
  build_search search = {hasher, code};
  dl_iterate_phdr(search_binary, &search);
  return search.found;
}

// The program

static void add_part(MlirStringRef part, void *hasher) {
  llvm_blake3_hasher_update(hasher, part.data, part.length);
}

// Only a run-time error's place reaches the code, so other lines may move.
static MlirWalkResult add_place(ir_op op, void *hasher) {
  if (ir_is(op, "ctl.guard") || ir_is(op, "ctl.require")) {
    mlirLocationPrint(mlirOperationGetLocation(op), add_part, hasher);
    add_text(hasher, "");
  }
  return MlirWalkResultAdvance;
}

static void add_module(llvm_blake3_hasher *hasher, ir_op module) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsAssumeVerified(flags);
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOperationPrintWithFlags(module, flags, add_part, hasher);
  mlirOpPrintingFlagsDestroy(flags);
  mlirOperationWalk(module, add_place, hasher, MlirWalkPreOrder);
}

bool cache_key(ir_op module, const ct_options *options, uint8_t *key) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  if (!add_build(&hasher, (uintptr_t)add_build) || !add_build(&hasher, (uintptr_t)LLVMGetVersion))
    return false;
  const int numbers[] = {options->threads, options->oracle};
  llvm_blake3_hasher_update(&hasher, numbers, sizeof numbers);
  const processor *p = processor_named(options->target, NULL);
  add_text(&hasher, p->triple);
  add_text(&hasher, p->model);
  add_text(&hasher, p->features);
  add_module(&hasher, module);
  llvm_blake3_hasher_finalize(&hasher, key, CACHE_KEY_BYTES);
  return true;
}
