// 100 steps of diffusion on a periodic grid.
func.func @loss(%start: tensor<256x256xf32>, %k: tensor<256x256xf32>) -> tensor<f32> {
  %four = ct.constant {value = 4.0} : tensor<f32>
  %end = ct.scan %start (%u: tensor<256x256xf32>) {
    %north = ct.roll %u {shift = 1, axis = 0} : tensor<256x256xf32>
    %south = ct.roll %u {shift = -1, axis = 0} : tensor<256x256xf32>
    %west = ct.roll %u {shift = 1, axis = 1} : tensor<256x256xf32>
    %east = ct.roll %u {shift = -1, axis = 1} : tensor<256x256xf32>
    %two = ct.add %north, %south : tensor<256x256xf32>
    %three = ct.add %two, %west : tensor<256x256xf32>
    %around = ct.add %three, %east : tensor<256x256xf32>
    %centre = ct.mul %four, %u : (tensor<f32>, tensor<256x256xf32>) -> tensor<256x256xf32>
    %laplacian = ct.sub %around, %centre : tensor<256x256xf32>
    %change = ct.mul %k, %laplacian : tensor<256x256xf32>
    %next = ct.add %u, %change : tensor<256x256xf32>
    ct.yield %next : tensor<256x256xf32>
  } {length = 100} : tensor<256x256xf32>
  %squares = ct.square %end : tensor<256x256xf32>
  %loss = ct.sum %squares : (tensor<256x256xf32>) -> tensor<f32>
  return %loss : tensor<f32>
}
