// Trains a two-layer network on Fashion-MNIST. The dataset's folder is the optional argument.
#include <cotan.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

enum { PIXELS = 784, HIDDEN = 256, CLASSES = 10, WEIGHTS = 4 };
enum { TRAIN = 60000, TEST = 10000, BATCH = 100, EPOCHS = 12 };

static const ct_type weight_types[WEIGHTS] = {{CT_F32, 2, {PIXELS, HIDDEN}},
                                              {CT_F32, 1, {HIDDEN}},
                                              {CT_F32, 2, {HIDDEN, CLASSES}},
                                              {CT_F32, 1, {CLASSES}}};
static float images[TRAIN + TEST][PIXELS], scores[TEST][CLASSES];
static int32_t labels[TRAIN + TEST];

static void require(bool ok, const char *what, const char *why) {
  if (!ok) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(1);
  }
}

// The bytes of a gzipped IDX file that follow its header.
static const unsigned char *read_idx(const char *folder, const char *name, int header, int size) {
  static unsigned char bytes[TRAIN * PIXELS];
  char path[4096];
  snprintf(path, sizeof path, "%s/%s-ubyte.gz", folder, name);
  gzFile file = gzopen(path, "rb");
  require(file, path, "cannot be opened");
  bool whole = gzseek(file, header, SEEK_SET) == header && gzread(file, bytes, size) == size;
  require(gzclose(file) == Z_OK && whole, path, "is cut off or damaged");
  return bytes;
}

static void load(const char *folder, const char *pictures, const char *classes, int at, int count) {
  const unsigned char *bytes = read_idx(folder, pictures, 16, count * PIXELS);
  for (int i = 0; i < count * PIXELS; i++)
    images[at + i / PIXELS][i % PIXELS] = (float)bytes[i] / 255;
  bytes = read_idx(folder, classes, 8, count);
  for (int i = 0; i < count; i++)
    labels[at + i] = bytes[i];
}

// Each function's first arguments: the weights, then the images.
static void add_arguments(ct_builder *f, int64_t batch, ct_value *in) {
  for (int i = 0; i < WEIGHTS; i++)
    in[i] = ct_argument(f, weight_types[i]);
  in[WEIGHTS] = ct_argument(f, CT_TYPE(CT_F32, batch, PIXELS));
}

static ct_value network(ct_builder *f, const ct_value *in) {
  ct_value hidden = ct_maximum(ct_add(ct_matmul(in[WEIGHTS], in[0]), in[1]), ct_float(f, 0));
  return ct_add(ct_matmul(hidden, in[2]), in[3]);
}

static ct_function *define_predict(ct_module *module) {
  ct_builder *f = ct_define(module, "predict");
  ct_value in[WEIGHTS + 1];
  add_arguments(f, CT_DYNAMIC, in);
  return ct_return(f, CT_VALUES(network(f, in)));
}

static ct_function *define_loss(ct_module *module) {
  ct_builder *f = ct_define(module, "loss");
  ct_value in[WEIGHTS + 1];
  add_arguments(f, BATCH, in);
  ct_value label = ct_argument(f, CT_TYPE(CT_I32, BATCH, 1));
  ct_value z = network(f, in);
  z = ct_sub(z, ct_stop_gradient(ct_expand_dims(ct_max(z, CT_INTS(1)), 1)));
  ct_value chosen = ct_squeeze(ct_take_along_axis(z, label, 1), 1);
  ct_value cross_entropy = ct_sub(ct_log(ct_sum(ct_exp(z), CT_INTS(1))), chosen);
  return ct_return(f, CT_VALUES(ct_mean(cross_entropy, CT_ALL)));
}

// One step of gradient descent: (weights, images, labels, rate) -> (weights, loss).
static ct_function *define_step(ct_module *module) {
  ct_function *gradient = ct_value_and_grad(define_loss(module), CT_ARGS(0, 1, 2, 3));
  ct_builder *f = ct_define(module, "step");
  ct_value in[WEIGHTS + 2], out[WEIGHTS + 1];
  add_arguments(f, BATCH, in);
  in[WEIGHTS + 1] = ct_argument(f, CT_TYPE(CT_I32, BATCH, 1));
  ct_value rate = ct_argument(f, CT_SCALAR(CT_F32));
  ct_values results = ct_invoke(f, gradient, (ct_values){WEIGHTS + 2, in});
  for (int i = 0; i < WEIGHTS; i++)
    out[i] = ct_sub(in[i], ct_mul(rate, ct_at(results, i + 1)));
  out[WEIGHTS] = ct_at(results, 0);
  return ct_return(f, (ct_values){WEIGHTS + 1, out});
}

int main(int argc, char **argv) {
  const char *folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
  load(folder, "train-images-idx3", "train-labels-idx1", 0, TRAIN);
  load(folder, "t10k-images-idx3", "t10k-labels-idx1", TRAIN, TEST);

  ct_context *context = ct_context_create();
  ct_module *module = ct_module_create(context);
  ct_kernel *step = ct_compile(define_step(module), NULL);
  ct_kernel *predict = ct_compile(define_predict(module), NULL);
  require(step && predict, "cannot compile", ct_error(context));
  ct_context_destroy(context);

  // A step reads one set of weights and writes the other.
  static float weights[2][WEIGHTS][PIXELS * HIDDEN];
  float rate = 0, loss = 0;
  DLTensor in[WEIGHTS + 3], out[WEIGHTS + 1];
  for (int i = 0; i < WEIGHTS; i++) {
    const ct_type *type = &weight_types[i];
    in[i] = ct_tensor(weights[0][i], CT_F32, type->rank, type->extents);
    out[i] = ct_tensor(weights[1][i], CT_F32, type->rank, type->extents);
    for (int j = 0; j < type->extents[0] * type->extents[1]; j++)
      weights[0][i][j] = (float)((2 * drand48() - 1) * sqrt(6.0 / (double)type->extents[0]));
  }
  in[WEIGHTS] = ct_tensor(NULL, CT_F32, 2, (int64_t[]){BATCH, PIXELS});
  in[WEIGHTS + 1] = ct_tensor(NULL, CT_I32, 2, (int64_t[]){BATCH, 1});
  in[WEIGHTS + 2] = ct_tensor(&rate, CT_F32, 0, NULL);
  out[WEIGHTS] = ct_tensor(&loss, CT_F32, 0, NULL);

  ct_failure failure;
  for (int epoch = 0; epoch < EPOCHS; epoch++) {
    double total = 0;
    for (int at = 0; at < TRAIN; at += BATCH) {
      rate = 0.2F * (1 - (float)(epoch * TRAIN + at) / (EPOCHS * TRAIN));
      in[WEIGHTS].data = images[at];
      in[WEIGHTS + 1].data = &labels[at];
      ct_status status = ct_call(step, in, WEIGHTS + 3, out, WEIGHTS + 1, &failure);
      require(status == CT_OK, "cannot train", failure.message);
      for (int i = 0; i < WEIGHTS; i++) {
        void *updated = out[i].data;
        out[i].data = in[i].data;
        in[i].data = updated;
      }
      total += loss;
    }
    printf("epoch %2d/%d  loss %.4f\n", epoch + 1, EPOCHS, total * BATCH / TRAIN);
    fflush(stdout);
  }

  in[WEIGHTS] = ct_tensor(images[TRAIN], CT_F32, 2, (int64_t[]){TEST, PIXELS});
  out[0] = ct_tensor(scores, CT_F32, 2, (int64_t[]){TEST, CLASSES});
  ct_status status = ct_call(predict, in, WEIGHTS + 1, out, 1, &failure);
  require(status == CT_OK, "cannot predict", failure.message);
  int right = 0;
  for (int i = 0; i < TEST; i++) {
    int best = 0;
    for (int j = 1; j < CLASSES; j++)
      best = scores[i][j] > scores[i][best] ? j : best;
    right += best == labels[TRAIN + i];
  }
  printf("test accuracy: %.2f%%\n", 100.0 * right / TEST);
  ct_kernel_destroy(step);
  ct_kernel_destroy(predict);
}
