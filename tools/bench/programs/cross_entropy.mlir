// Softmax cross-entropy.
func.func @loss(%logits: tensor<1024x8192xf32>, %labels: tensor<1024xi32>) -> tensor<f32> {
  %top = ct.max %logits {axes = [1]} : (tensor<1024x8192xf32>) -> tensor<1024xf32>
  %tops = ct.expand_dims %top {axis = 1} : (tensor<1024xf32>) -> tensor<1024x1xf32>
  %shifted = ct.sub %logits, %tops
      : (tensor<1024x8192xf32>, tensor<1024x1xf32>) -> tensor<1024x8192xf32>
  %e = ct.exp %shifted : tensor<1024x8192xf32>
  %total = ct.sum %e {axes = [1]} : (tensor<1024x8192xf32>) -> tensor<1024xf32>
  %log = ct.log %total : tensor<1024xf32>
  %kept = ct.squeeze %tops {axis = 1} : (tensor<1024x1xf32>) -> tensor<1024xf32>
  %lse = ct.add %log, %kept : tensor<1024xf32>
  %column = ct.expand_dims %labels {axis = 1} : (tensor<1024xi32>) -> tensor<1024x1xi32>
  %taken = ct.take_along_axis %logits, %column {axis = 1}
      : (tensor<1024x8192xf32>, tensor<1024x1xi32>) -> tensor<1024x1xf32>
  %chosen = ct.squeeze %taken {axis = 1} : (tensor<1024x1xf32>) -> tensor<1024xf32>
  %losses = ct.sub %lse, %chosen : tensor<1024xf32>
  %loss = ct.mean %losses : (tensor<1024xf32>) -> tensor<f32>
  return %loss : tensor<f32>
}
