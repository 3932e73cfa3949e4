// Loads loss.mlir, whose path is the argument, and prints @loss with its gradient.
#include <cotan.h>
#include <stdio.h>

int main(int argc, char **argv) {
  ct_context *context = ct_context_create();
  ct_function *loss = ct_lookup(ct_load(context, argc > 1 ? argv[1] : "loss.mlir"), "loss");
  ct_kernel *kernel = ct_compile(ct_value_and_grad(loss, CT_ARGS(0)), NULL);
  if (!kernel)
    fprintf(stderr, "%s\n", ct_error(context));
  ct_context_destroy(context);
  if (!kernel)
    return 1;

  float w[3][2] = {{0.1F, 0.2F}, {0.3F, 0.4F}, {0.5F, 0.6F}}, x[1][3] = {{1, 0, -1}};
  float value, dw[3][2];
  DLTensor inputs[] = {ct_tensor(w, CT_F32, 2, (int64_t[]){3, 2}),
                       ct_tensor(x, CT_F32, 2, (int64_t[]){1, 3})};
  DLTensor outputs[] = {ct_tensor(&value, CT_F32, 0, NULL),
                        ct_tensor(dw, CT_F32, 2, (int64_t[]){3, 2})};
  ct_failure failure;
  ct_status status = ct_call(kernel, inputs, 2, outputs, 2, &failure);
  if (status == CT_OK)
    printf("loss %.4f, dw[0][0] %.4f\n", value, dw[0][0]);
  else
    fprintf(stderr, "%s\n", failure.message);
  ct_kernel_destroy(kernel);
  return status != CT_OK;
}
