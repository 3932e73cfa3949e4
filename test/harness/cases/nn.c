// Windows, and the parts of neural networks.
#include "../cases.h"

CASE("window", ALL, ct_window(x, CT_INTS(0, 1), CT_INTS(2, 3), CT_INTS(1, 2), CT_INTS(2, 1)),
     "x[windows(len(x), 2, 1, 2)][..., windows(x.shape[1], 3, 2, 1)]", {X});
CASE("overlap_add", ALL,
     BY_NAME("overlap_add", CT_VALUES(x, ct_dim(x, 0)), SHAPED(CT_DYNAMIC, 8), ATTRIBUTE("axes", 1),
             ATTRIBUTE("strides", 2)),
     "at(np.add, np.zeros((len(x), 8)), np.s_[:, windows(8, 3, 2, 1)], x)", {{ANY, "b33"}});

CASE("conv", FLOATS, ct_conv(x, y, (ct_conv_options){{.same = true}, .channels_last = true}),
     "jax.lax.conv_general_dilated(x, y, (1, 1), 'SAME', None, None, ('NHWC', 'HWIO', 'NHWC'))",
     {{ANY, "dca6"}, {ANY, "3269"}});
CASE("conv: strided", F32 | F64,
     ct_conv(x, y, (ct_conv_options){{CT_INTS(2), .padding = CT_INTS(2, 1)}}),
     "jax.lax.conv_general_dilated(x, y, [2], [(2, 1)])", {{ANY, "dcb"}, {ANY, "9c3"}});
CASE("conv: grouped", F64 | I32,
     ct_conv(x, y,
             (ct_conv_options){
                 {.dilations = CT_INTS(2), .padding = CT_INTS(3, -1)}, CT_INTS(2), .groups = 2}),
     "jax.lax.conv_general_dilated(x, y, [1], [(3, -1)], [2], [2], None, 2)",
     {{ANY, "c4b"}, {ANY, "62d"}}, "d");
CASE("conv: depthwise", F64,
     ct_conv(x, ct_tile(y, CT_VALUES(ct_int(b, 3))),
             (ct_conv_options){.groups = 3, .channels_last = true}),
     "jax.lax.conv_general_dilated(x, np.tile(y, 3), [1], 'VALID', None, None, ('NWC', 'WIO', "
     "'NWC'), 3)",
     {{ANY, "ab3"}, {ANY, "21d"}});

CASE("max_pool", ALL, ct_max_pool(x, CT_INTS(2, 3), (ct_sliding){CT_INTS(2, 2), .same = true}),
     "jax.lax.reduce_window(1.0 * x, -np.inf, jax.lax.max, (2, 3), (2, 2), 'SAME')", {X});
CASE("min_pool", F64 | I32 | BOOLS, ct_min_pool(x, CT_INTS(1, 2), (ct_sliding){CT_INTS(1, 2)}),
     "x[:, windows(x.shape[1], 2, 2, 1)].min(-1)", {X});
CASE("sum_pool", F64 | I32,
     ct_sum_pool(x, CT_INTS(2, 5), (ct_sliding){.padding = CT_INTS(1, 0, 2, 2)}),
     "jax.lax.reduce_window(1.0 * x, 0.0, jax.lax.add, (2, 5), (1, 1), [(1, 0), (2, 2)])", {X});
CASE("avg_pool", FLOATS, ct_avg_pool(x, CT_INTS(3, 2), (ct_sliding){.same = true}, true),
     "np.divide(*jax.lax.reduce_window(np.stack([x, x**0]), 0.0, jax.lax.add, (1, 3, 2), (1, 1, "
     "1), 'SAME'))",
     {X});

CASE("relu", NUMBERS, ct_relu(x), "x.clip(0)", {X});
CASE("gelu", FLOATS, ct_add(ct_gelu(x, false), ct_gelu(y, true)),
     "jax.nn.gelu(x) + jax.nn.gelu(y, False)", {{ANY, "ab", .least = -4, .most = 4}, X});
CASE("silu", FLOATS, ct_silu(x), "x * special.expit(x)", {X});
CASE("softmax", FLOATS, ct_softmax(x, CT_INTS(-1)), "np.exp(x) / np.exp(x).sum(-1)[:, None]", {X});
CASE("log_softmax", FLOATS, ct_log_softmax(x, CT_INTS(0)), "x - np.log(np.exp(x).sum(0))", {X});
CASE("cross_entropy", FLOATS,
     ct_add(ct_cross_entropy(x, ct_mod(y, ct_dim(x, 1))), ct_cross_entropy(x, z)),
     "-np.vecdot(special.log_softmax(x, 1), np.eye(x.shape[1])[y] + z)",
     {X, {INDEX32, "a", 'b'}, X}, "b");
CASE("layer_norm", FLOATS, ct_layer_norm(x, CT_VALUES(y, z), CT_INTS(-1), 0.1),
     "(x - x.mean(1)[:, None]) / np.sqrt(x.var(1) + 0.1)[:, None] * y + z", {X, ROW, ROW});
CASE("rms_norm", FLOATS, ct_rms_norm(x, CT_VALUES(y), CT_INTS(0), 0.1),
     "x / np.sqrt((x * x).mean(0) + 0.1) * y", {X, ROW});
CASE("embedding", ALL, ct_embedding(x, y), "x[y]", {X, {INDEX64, "cd", 'a'}}, "a");
CASE("dropout", FLOATS, ct_dropout(ct_random_key(ct_int(b, 7)), x, ct_float(b, 0.3)),
     "jax.random.bernoulli(key(7), np.float32(0.7), x.shape) * x / 0.7", {X});
CASE("attention", FLOATS,
     ct_attention(x, y, z, (ct_attention_options){CT_VALUES(in[3]), .causal = true}),
     "jax.nn.softmax(np.where(np.tril(args[3]), x @ y.T / np.sqrt(x.shape[-1]), -1e30)) @ z",
     {{ANY, "dac"}, {ANY, "bc"}, {ANY, "db5"}, {MASK, "ab"}});
