// The runtime's one use of libffi.
#include "runtime/callback.h"
#include "runtime/failure.h"

#include <ffi.h>

bool callback_call_code(const ct_host_function *function, const ct_host_request *request,
                        void *const *buffers, ct_failure *failure) {
  ffi_type *parameters[CALL_MAX_TENSORS + 1];
  void *arguments[CALL_MAX_TENSORS + 1];
  int count = request->input_count + request->output_count;
  for (int i = 0; i <= count; i++) {
    parameters[i] = &ffi_type_pointer;
    arguments[i] = i < count ? (void *)&buffers[i] : (void *)&function->data;
  }
  ffi_cif prototype;
  if (ffi_prep_cif(&prototype, FFI_DEFAULT_ABI, (unsigned)count + 1, &ffi_type_sint, parameters) !=
      FFI_OK)
    return FAIL(failure, false, "libffi cannot call it");
  ffi_sarg status = 0;
  ffi_call(&prototype, function->code, &status, arguments);
  return !status || FAIL(failure, false, "it returned %d", (int)status);
}
