// The softened potential energy of every pair of points.
func.func @loss(%x: tensor<2048x3xf32>) -> tensor<f32> {
  %one = ct.constant {value = 1.0} : tensor<f32>
  %softening = ct.constant {value = 0.01} : tensor<f32>
  %rows = ct.expand_dims %x {axis = 1} : (tensor<2048x3xf32>) -> tensor<2048x1x3xf32>
  %columns = ct.expand_dims %x {axis = 0} : (tensor<2048x3xf32>) -> tensor<1x2048x3xf32>
  %d = ct.sub %rows, %columns
      : (tensor<2048x1x3xf32>, tensor<1x2048x3xf32>) -> tensor<2048x2048x3xf32>
  %dd = ct.mul %d, %d : tensor<2048x2048x3xf32>
  %r2 = ct.sum %dd {axes = [2]} : (tensor<2048x2048x3xf32>) -> tensor<2048x2048xf32>
  %safe = ct.add %r2, %softening : (tensor<2048x2048xf32>, tensor<f32>) -> tensor<2048x2048xf32>
  %r = ct.sqrt %safe : tensor<2048x2048xf32>
  %terms = ct.div %one, %r : (tensor<f32>, tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
  %loss = ct.sum %terms : (tensor<2048x2048xf32>) -> tensor<f32>
  return %loss : tensor<f32>
}
