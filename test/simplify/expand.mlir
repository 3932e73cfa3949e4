// RUN: tensor-opt %s --ct-expand | FileCheck %s

// CHECK-LABEL: @explicit
// CHECK-NEXT: %[[X:.*]] = ct.cast %arg0 : (tensor<3xi32>) -> tensor<3xf32>
// CHECK-NEXT: %[[ROWS:.*]] = ct.broadcast %[[X]] {axes = [0]}
// CHECK-NEXT: %[[Y:.*]] = ct.reshape %arg1 : (tensor<2x1xf32>) -> tensor<2xf32>
// CHECK-NEXT: %[[COLUMNS:.*]] = ct.broadcast %[[Y]] {axes = [1]}
// CHECK-NEXT: ct.add %[[ROWS]], %[[COLUMNS]] : tensor<2x3xf32>
func.func @explicit(%x: tensor<3xi32>, %y: tensor<2x1xf32>) -> tensor<2x3xf32> {
  %r = ct.add %x, %y : (tensor<3xi32>, tensor<2x1xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @mean
// CHECK-DAG: %[[N:.*]] = ct.dim %arg0 {axis = 0
// CHECK-DAG: %[[SUM:.*]] = ct.sum %arg0 {axes = [0]}
// CHECK: %[[COUNT:.*]] = ct.cast %[[N]]
// CHECK: ct.div %[[SUM]], %[[COUNT]]
func.func @mean(%x: tensor<?xf32>) -> tensor<f32> {
  %r = ct.mean %x : (tensor<?xf32>) -> tensor<f32>
  return %r : tensor<f32>
}

// The operand whose batch axis stretches is not repeated.
// CHECK-LABEL: @matmul
// CHECK-NEXT: %[[Y:.*]] = ct.reshape %arg1 : (tensor<1x3x4xf32>) -> tensor<3x4xf32>
// CHECK-NEXT: ct.dot %arg0, %[[Y]] {lhs = [0, 1, 3], result = [0, 1, 2], rhs = [3, 2]}
func.func @matmul(%x: tensor<5x2x3xf32>, %y: tensor<1x3x4xf32>) -> tensor<5x2x4xf32> {
  %r = ct.matmul %x, %y : (tensor<5x2x3xf32>, tensor<1x3x4xf32>) -> tensor<5x2x4xf32>
  return %r : tensor<5x2x4xf32>
}

// CHECK-LABEL: @slice_axis
// CHECK-NEXT: ct.slice %arg0 {starts = [0, 8], steps = [1, -3]} : {{.*}} -> tensor<2x3xf32>
func.func @slice_axis(%x: tensor<2x10xf32>) -> tensor<*xf32> {
  %r = ct.slice_axis %x {axis = 1, start = -2, stop = -99, step = -3}
      : (tensor<2x10xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// CHECK-LABEL: @take_along_axis
// CHECK: %[[GIVEN:.*]] = ct.check %arg1, {{.*}}index {} is out of range for axis 1, of extent {}
// CHECK-NEXT: ct.cast %[[GIVEN]]
// CHECK: %[[I:.*]] = ct.where
// CHECK-NEXT: ct.gather %arg0, %[[I]] {axes = [1], follows = [0]}
func.func @take_along_axis(%x: tensor<2x3xf32>, %i: tensor<2x1xi32>) -> tensor<2x1xf32> {
  %r = ct.take_along_axis %x, %i {axis = -1} : (tensor<2x3xf32>, tensor<2x1xi32>) -> tensor<2x1xf32>
  return %r : tensor<2x1xf32>
}
