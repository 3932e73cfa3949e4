// Names of axes and of values, from text.
// RUN: tensor-opt %s --ct-infer-shapes | FileCheck %s
// RUN: tensor-opt %s --ct-expand | FileCheck %s --check-prefix=EXPANDED

// DEFINE: %{run} = tensor-run %s --input '[[1,2,3],[4,5,6]]' --entry
// RUN: %{run} green_total --grad 0 | FileCheck %s --check-prefix=GREEN --match-full-lines
// RUN: %{run} contract --input '[[1,0,1]]' | FileCheck %s --check-prefix=CONTRACT
// RUN: not %{run} pick --input [[3],[0]] 2>&1 | FileCheck %s --check-prefix=PICK

!pixels = tensor<?x3xf32, "batch, channel[red, green, blue]">

// CHECK-LABEL: @green_total
// CHECK: ct.sum {{.*}} {axes = [0]} {{.*}} -> tensor<3xf32, "channel[red, green, blue]">
// CHECK: ct.index_axis {{.*}} {axis = 0 : i64, index = 1 : i64}
// EXPANDED-LABEL: @green_total
// EXPANDED: ct.sum {{.*}} -> tensor<3xf32>{{$}}
// GREEN: 7
// GREEN-NEXT{LITERAL}: [[0, 1, 0], [0, 1, 0]]
func.func @green_total(%x: !pixels) -> tensor<f32> {
  %s = ct.sum %x {axes = ["batch"]} : (!pixels) -> tensor<3xf32, "channel[red, green, blue]">
  %g = ct.index_axis %s {axis = "channel", index = "green"}
      : (tensor<3xf32, "channel[red, green, blue]">) -> tensor<f32>
  return %g : tensor<f32>
}

// CHECK-LABEL: @contract
// CHECK: ct.tensordot {{.*}} {lhs_axes = [1], rhs_axes = [1]} {{.*}} -> tensor<?x1xf32, "batch, out">
// CONTRACT{LITERAL}: [[4], [10]]
func.func @contract(%x: !pixels, %w: tensor<1x3xf32, "out, in">) -> tensor<?x1xf32, "batch, out"> {
  %y = ct.tensordot %x, %w {lhs_axes = ["channel"], rhs_axes = ["in"]}
      : (!pixels, tensor<1x3xf32, "out, in">) -> tensor<?x1xf32, "batch, out">
  return %y : tensor<?x1xf32, "batch, out">
}

// Labels go when the positions move.
// CHECK-LABEL: @flip
// CHECK: ct.flip {{.*}} -> tensor<?x3xf32, "batch, channel">
func.func @flip(%x: !pixels) -> tensor<*xf32> {
  %y = ct.flip %x {axes = ["channel"]} : (!pixels) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

// PICK: names.mlir:[[#@LINE+2]]:8: in 'chosen': error: ct.take_along_axis: index 3 is out of range
func.func @pick(%x: !pixels, %i: tensor<?x1xi32>) -> tensor<?x1xf32> {
  %y = ct.take_along_axis %x, %i {axis = "channel"} : (!pixels, tensor<?x1xi32>) -> tensor<?x1xf32>
  %z = ct.named %y {name = "chosen"} : tensor<?x1xf32>
  return %z : tensor<?x1xf32>
}
