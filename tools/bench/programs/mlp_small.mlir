// A two-layer network with a ReLU, and its cross-entropy.
func.func @loss(%w1: tensor<784x128xf32>, %b1: tensor<128xf32>, %w2: tensor<128x10xf32>,
                %b2: tensor<10xf32>, %x: tensor<64x784xf32>,
                %labels: tensor<64xi32>) -> tensor<f32> {
  %zero = ct.constant {value = 0.0} : tensor<f32>
  %xw = ct.matmul %x, %w1 : (tensor<64x784xf32>, tensor<784x128xf32>) -> tensor<64x128xf32>
  %z = ct.add %xw, %b1 : (tensor<64x128xf32>, tensor<128xf32>) -> tensor<64x128xf32>
  %h = ct.maximum %z, %zero : (tensor<64x128xf32>, tensor<f32>) -> tensor<64x128xf32>
  %hw = ct.matmul %h, %w2 : (tensor<64x128xf32>, tensor<128x10xf32>) -> tensor<64x10xf32>
  %logits = ct.add %hw, %b2 : (tensor<64x10xf32>, tensor<10xf32>) -> tensor<64x10xf32>
  %top = ct.max %logits {axes = [1]} : (tensor<64x10xf32>) -> tensor<64xf32>
  %tops = ct.expand_dims %top {axis = 1} : (tensor<64xf32>) -> tensor<64x1xf32>
  %shifted = ct.sub %logits, %tops : (tensor<64x10xf32>, tensor<64x1xf32>) -> tensor<64x10xf32>
  %e = ct.exp %shifted : tensor<64x10xf32>
  %total = ct.sum %e {axes = [1]} : (tensor<64x10xf32>) -> tensor<64xf32>
  %log = ct.log %total : tensor<64xf32>
  %kept = ct.squeeze %tops {axis = 1} : (tensor<64x1xf32>) -> tensor<64xf32>
  %lse = ct.add %log, %kept : tensor<64xf32>
  %column = ct.expand_dims %labels {axis = 1} : (tensor<64xi32>) -> tensor<64x1xi32>
  %taken = ct.take_along_axis %logits, %column {axis = 1}
      : (tensor<64x10xf32>, tensor<64x1xi32>) -> tensor<64x1xf32>
  %chosen = ct.squeeze %taken {axis = 1} : (tensor<64x1xf32>) -> tensor<64xf32>
  %losses = ct.sub %lse, %chosen : tensor<64xf32>
  %loss = ct.mean %losses : (tensor<64xf32>) -> tensor<f32>
  return %loss : tensor<f32>
}
