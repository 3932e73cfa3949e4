// Layer norm, then GELU, then a weighted sum.
func.func @loss(%x: tensor<4096x1024xf32>, %gain: tensor<1024xf32>, %bias: tensor<1024xf32>,
                %weights: tensor<4096x1024xf32>) -> tensor<f32> {
  %epsilon = ct.constant {value = 1.0e-5} : tensor<f32>
  %half = ct.constant {value = 0.5} : tensor<f32>
  %one = ct.constant {value = 1.0} : tensor<f32>
  %root = ct.constant {value = 0.7978845608} : tensor<f32>
  %cubic = ct.constant {value = 0.044715} : tensor<f32>
  %mean = ct.mean %x {axes = [1]} : (tensor<4096x1024xf32>) -> tensor<4096xf32>
  %means = ct.expand_dims %mean {axis = 1} : (tensor<4096xf32>) -> tensor<4096x1xf32>
  %c = ct.sub %x, %means : (tensor<4096x1024xf32>, tensor<4096x1xf32>) -> tensor<4096x1024xf32>
  %cc = ct.mul %c, %c : tensor<4096x1024xf32>
  %var = ct.mean %cc {axes = [1]} : (tensor<4096x1024xf32>) -> tensor<4096xf32>
  %vars = ct.expand_dims %var {axis = 1} : (tensor<4096xf32>) -> tensor<4096x1xf32>
  %safe = ct.add %vars, %epsilon : (tensor<4096x1xf32>, tensor<f32>) -> tensor<4096x1xf32>
  %std = ct.sqrt %safe : tensor<4096x1xf32>
  %unit = ct.div %c, %std : (tensor<4096x1024xf32>, tensor<4096x1xf32>) -> tensor<4096x1024xf32>
  %scaled = ct.mul %unit, %gain : (tensor<4096x1024xf32>, tensor<1024xf32>) -> tensor<4096x1024xf32>
  %y = ct.add %scaled, %bias : (tensor<4096x1024xf32>, tensor<1024xf32>) -> tensor<4096x1024xf32>
  %y1 = ct.mul %cubic, %y : (tensor<f32>, tensor<4096x1024xf32>) -> tensor<4096x1024xf32>
  %y2 = ct.mul %y1, %y : tensor<4096x1024xf32>
  %y3 = ct.mul %y2, %y : tensor<4096x1024xf32>
  %poly = ct.add %y, %y3 : tensor<4096x1024xf32>
  %inner = ct.mul %root, %poly : (tensor<f32>, tensor<4096x1024xf32>) -> tensor<4096x1024xf32>
  %tanh = ct.tanh %inner : tensor<4096x1024xf32>
  %gate = ct.add %one, %tanh : (tensor<f32>, tensor<4096x1024xf32>) -> tensor<4096x1024xf32>
  %halved = ct.mul %half, %y : (tensor<f32>, tensor<4096x1024xf32>) -> tensor<4096x1024xf32>
  %gelu = ct.mul %halved, %gate : tensor<4096x1024xf32>
  %terms = ct.mul %gelu, %weights : tensor<4096x1024xf32>
  %loss = ct.sum %terms : (tensor<4096x1024xf32>) -> tensor<f32>
  return %loss : tensor<f32>
}
