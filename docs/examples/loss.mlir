// A loss over a batch of any size, and a function that returns its gradient.
func.func @loss(%w: tensor<3x2xf32>, %x: tensor<?x3xf32>) -> tensor<f32> {
  %y = ct.matmul %x, %w : (tensor<?x3xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  %h = ct.tanh %y : tensor<?x2xf32>
  %s = ct.sum %h {axes = [0, 1]} : (tensor<?x2xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @step(%w: tensor<3x2xf32>, %x: tensor<?x3xf32>) -> tensor<3x2xf32> {
  %g = ct.grad %w, %x {callee = @loss, wrt = [0]}
      : (tensor<3x2xf32>, tensor<?x3xf32>) -> tensor<3x2xf32>
  return %g : tensor<3x2xf32>
}
