func.func @wave(%x: tensor<3xf64>, %k: tensor<3xf64>) -> tensor<f64> {
  %p = ct.mul %x, %k : tensor<3xf64>
  %y = ct.sin %p : tensor<3xf64>
  %s = ct.sum %y : (tensor<3xf64>) -> tensor<f64>
  return %s : tensor<f64>
}

func.func @iterate(%x: tensor<3xf64>, %k: tensor<3xf64>) -> tensor<f64> {
  %last = ct.scan %x (%u: tensor<3xf64>) {
    %p = ct.mul %u, %k : tensor<3xf64>
    %y = ct.sin %p : tensor<3xf64>
    ct.yield %y : tensor<3xf64>
  } {length = 1000} : tensor<3xf64>
  %s = ct.sum %last : (tensor<3xf64>) -> tensor<f64>
  return %s : tensor<f64>
}
