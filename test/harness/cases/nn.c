// Contractions, windows and the parts of neural networks.
#include "../cases.h"

BODY(matmul_body, ct_matmul_transposed(x, y, true, true))
BODY(einsum_body, ct_einsum("...ij,kj,kl->l...i", CT_VALUES(x, y, z)))
BODY(diagonal_body, ct_einsum("iji,k", CT_VALUES(x, y)))
BODY(tensordot_body, ct_tensordot(x, y, CT_INTS(2, 0), CT_INTS(-1)))
BODY(vdot_body, ct_vdot(x, y))
BODY(outer_body, ct_outer(x, y))
BODY(cross_body, ct_cross(x, y))

BODY(window_body, ct_window(x, CT_INTS(0, 1), CT_INTS(2, 3), CT_INTS(1, 2), CT_INTS(2, 1)))
BODY(contiguous_body,
     by_name("contiguous", CT_VALUES(ct_transpose(x, CT_ALL)), (ct_attributes){0}, NULL))

static ct_value overlap_add_body(const ct_value *in) {
  ct_type type = like(in[0], CT_TYPE(CT_F32, CT_DYNAMIC, 8));
  return by_name("overlap_add", CT_VALUES(in[0], ct_dim(in[0], 0)),
                 CT_ATTRIBUTES(ATTRIBUTE("axes", 1), ATTRIBUTE("strides", 2)), &type);
}

BODY(conv_body, ct_conv(x, y, (ct_conv_options){{.same = true}, .channels_last = true}))
BODY(strided_body, ct_conv(x, y, (ct_conv_options){{CT_INTS(2), .padding = CT_INTS(2, 1)}}))
BODY(grouped_body,
     ct_conv(x, y,
             (ct_conv_options){
                 {.dilations = CT_INTS(2), .padding = CT_INTS(3, -1)}, CT_INTS(2), .groups = 2}))
BODY(max_pool_body, ct_max_pool(x, CT_INTS(2, 3), (ct_sliding){CT_INTS(2, 2), .same = true}))
BODY(min_pool_body, ct_min_pool(x, CT_INTS(1, 2), (ct_sliding){CT_INTS(1, 2)}))
BODY(sum_pool_body, ct_sum_pool(x, CT_INTS(2, 5), (ct_sliding){.padding = CT_INTS(1, 0, 2, 2)}))
BODY(avg_pool_body, ct_avg_pool(x, CT_INTS(3, 2), (ct_sliding){.same = true}, true))

BODY(relu_body, ct_relu(x))
BODY(gelu_body, ct_add(ct_gelu(x, false), ct_gelu(y, true)))
BODY(silu_body, ct_silu(x))
BODY(softmax_body, ct_softmax(x, CT_INTS(-1)))
BODY(log_softmax_body, ct_log_softmax(x, CT_INTS(0)))
BODY(cross_entropy_body,
     ct_add(ct_cross_entropy(x, ct_mod(y, ct_dim(x, 1))), ct_cross_entropy(x, z)))
BODY(layer_norm_body, ct_layer_norm(x, CT_VALUES(y, z), CT_INTS(-1), 0.1))
BODY(rms_norm_body, ct_rms_norm(x, CT_VALUES(y), CT_INTS(0), 0.1))
BODY(embedding_body, ct_embedding(x, y))
BODY(dropout_body, ct_dropout(ct_random_key(ct_int(b, 7)), x, ct_float(b, 0.3)))
BODY(attention_body,
     ct_attention(x, y, z, (ct_attention_options){CT_VALUES(in[3]), .causal = true}))

static const op_case cases[] = {
    {FLOATS, {"matmul: transposed", matmul_body, {{ANY, "dca"}, {ANY, "bc"}}}},
    {ALL, {"einsum", einsum_body, {{ANY, "dac"}, {ANY, "bc"}, {ANY, "b5"}}}},
    {ALL, {"einsum: diagonal", diagonal_body, {{ANY, "cbc"}, {ANY, "a"}}}},
    {NUMBERS, {"tensordot", tensordot_body, {{ANY, "2a3"}, {ANY, "b6"}}}},
    {NUMBERS, {"vdot", vdot_body, {{ANY, "ab"}, {ANY, "ba"}}}},
    {ALL, {"outer", outer_body, {{ANY, "ac"}, {ANY, "b"}}}},
    {NUMBERS, {"cross", cross_body, {{ANY, "ab3"}, {ANY, "b3"}}}},

    {ALL, {"window", window_body, {{ANY, "ab"}}}},
    {ALL, {"overlap_add", overlap_add_body, {{ANY, "b33"}}}},
    {ALL, {"contiguous", contiguous_body, {{ANY, "ab"}}}},
    {FLOATS, {"conv", conv_body, {{ANY, "dca6"}, {ANY, "3269"}}}},
    {FLOATS, {"conv: strided", strided_body, {{ANY, "dcb"}, {ANY, "9c3"}}}},
    {NUMBERS, {"conv: grouped", grouped_body, {{ANY, "c4b"}, {ANY, "62d"}}, "d"}},
    {ALL, {"max_pool", max_pool_body, {{ANY, "ab"}}}},
    {ALL, {"min_pool", min_pool_body, {{ANY, "ab"}}}},
    {NUMBERS, {"sum_pool", sum_pool_body, {{ANY, "ab"}}}},
    {FLOATS, {"avg_pool", avg_pool_body, {{ANY, "ab"}}}},

    {NUMBERS, {"relu", relu_body, {{ANY, "ab"}}}},
    {FLOATS, {"gelu", gelu_body, {{ANY, "ab", .least = -4, .most = 4}, {ANY, "ab"}}}},
    {FLOATS, {"silu", silu_body, {{ANY, "ab"}}}},
    {FLOATS, {"softmax", softmax_body, {{ANY, "ab"}}}},
    {FLOATS, {"log_softmax", log_softmax_body, {{ANY, "ab"}}}},
    {FLOATS,
     {"cross_entropy", cross_entropy_body, {{ANY, "ab"}, {INDEX32, "a", 'b'}, {ANY, "ab"}}, "b"}},
    {FLOATS, {"layer_norm", layer_norm_body, {{ANY, "ab"}, {ANY, "b"}, {ANY, "b"}}}},
    {FLOATS, {"rms_norm", rms_norm_body, {{ANY, "ab"}, {ANY, "b"}}}},
    {ALL, {"embedding", embedding_body, {{ANY, "ab"}, {INDEX64, "cd", 'a'}}, "a"}},
    {FLOATS, {"dropout", dropout_body, {{ANY, "ab"}}}},
    {FLOATS,
     {"attention", attention_body, {{ANY, "dac"}, {ANY, "bc"}, {ANY, "db5"}, {MASK, "ab"}}}},
};

CASES(cases)
