func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  return %x : tensor<?x?xf32>
}
func.func @swap(%x: tensor<2xi32>, %y: tensor<i1>) -> (tensor<i1>, tensor<2xi32>) {
  return %y, %x : tensor<i1>, tensor<2xi32>
}
func.func @add(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %z = ct.add %x, %y : tensor<?xf32>
  return %z : tensor<?xf32>
}
func.func @pick(%x: tensor<3xf32>, %i: tensor<?xi32>) -> tensor<?xf32> {
  %y = ct.take_along_axis %x, %i {axis = 0} : (tensor<3xf32>, tensor<?xi32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// Its gradient is half of what finite differences find.
func.func @half_stopped(%x: tensor<?xf64>) -> tensor<f64> {
  %frozen = ct.stop_gradient %x : tensor<?xf64>
  %y = ct.mul %x, %frozen : tensor<?xf64>
  %s = ct.sum %y {axes = [0]} : (tensor<?xf64>) -> tensor<f64>
  return %s : tensor<f64>
}
func.func @log_sum(%x: tensor<?xf32>) -> tensor<f32> {
  %y = ct.log %x : tensor<?xf32>
  %s = ct.sum %y {axes = [0]} : (tensor<?xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
