// RUN: tensor-opt %s --ct-to-linalg --mlir-print-local-scope | FileCheck %s

!v = tensor<8xf32>
!m = tensor<2x8xf32>
!s = tensor<f32>

// A broadcast becomes a map, a constant a scalar, and a bool a byte.
// CHECK-LABEL: @pointwise(%arg0: tensor<2x8xi8>, %arg1: tensor<8xf32>)
// CHECK-NEXT: %[[C:.*]] = arith.constant 2.0
// CHECK-NEXT: tensor.empty
// CHECK-NEXT: linalg.generic {{.*}} affine_map<(d0, d1) -> (d1)>
// CHECK: arith.trunci %{{.*}} : i8 to i1
// CHECK-NEXT: arith.select %{{.*}}, %{{.*}}, %[[C]]
func.func @pointwise(%c: tensor<2x8xi1>, %x: !v) -> !m {
  %two = ct.constant {value = 2.0} : !s
  %r = ct.where %c, %x, %two : (tensor<2x8xi1>, !v, !s) -> !m
  return %r : !m
}

// CHECK-LABEL: @constants
// CHECK: arith.constant dense<[1, 0]> : tensor<2xi8>
// CHECK: tensor.splat %{{.*}} : tensor<8xf32>
func.func @constants() -> (tensor<2xi1>, !v) {
  %a = ct.constant {value = dense<[true, false]> : tensor<2xi1>} : tensor<2xi1>
  %b = ct.constant {value = dense<3.0> : !v} : !v
  return %a, %b : tensor<2xi1>, !v
}

// CHECK-LABEL: @reduction
// CHECK-NEXT: %[[LEAST:.*]] = arith.constant 0xFF800000
// CHECK-NEXT: tensor.splat %[[LEAST]]
// CHECK-NEXT: iterator_types = ["reduction", "parallel"]
// CHECK: arith.maximumf %out, %in
func.func @reduction(%x: !m) -> !v {
  %r = ct.max %x {axes = [0]} : (!m) -> !v
  return %r : !v
}

// With nothing to sum over, a dot is pointwise.
// CHECK-LABEL: @outer
// CHECK-NEXT: tensor.empty
// CHECK: arith.mulf
// CHECK-NEXT: linalg.yield
func.func @outer(%x: tensor<2xf32>, %y: !v) -> !m {
  %r = ct.dot %x, %y {lhs = [0], rhs = [1], result = [0, 1]} : (tensor<2xf32>, !v) -> !m
  return %r : !m
}

// CHECK-LABEL: @views
// CHECK: maps = [affine_map<(d0) -> (d0 - 7)>, affine_map<(d0) -> (d0 + 1)>]
// CHECK: maps = [affine_map<(d0) -> (-d0 + 7)>]
// CHECK: maps = [affine_map<(d0) -> (d0 * 3 + 1)>]
// CHECK: maps = [affine_map<(d0) -> (d0 - 2)>, affine_map<(d0) -> ()>]
// CHECK: maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0 - 8)>]
// CHECK: maps = [affine_map<(d0, d1) -> (d0 * 8 + d1)>]
// CHECK: maps = [affine_map<(d0, d1) -> (d1, d0)>]
// CHECK: ctl.reshape
func.func @views(%x: !v, %fill: !s) -> tensor<16xf32> {
  %a = ct.roll %x {axis = 0, shift = -1} : !v
  %b = ct.flip %a : !v
  %c = ct.slice %b {starts = [1], steps = [3]} : (!v) -> tensor<3xf32>
  %d = ct.pad %c, %fill {before = [2], after = [3]} : (tensor<3xf32>, !s) -> !v
  %e = ct.concat %d, %x {axis = 0} : (!v, !v) -> tensor<16xf32>
  %f = ct.reshape %e : (tensor<16xf32>) -> !m
  %g = ct.transpose %f : (!m) -> tensor<8x2xf32>
  %h = ct.reshape %g : (tensor<8x2xf32>) -> tensor<16xf32>
  return %h : tensor<16xf32>
}

// CHECK-LABEL: @indexing
// CHECK: ctl.guard {{.*}} site =
// CHECK: arith.minsi
// CHECK: arith.maxsi
// CHECK: ctl.view {{.*}}affine_map<(d0)[s0] -> (s0)>
// CHECK: ctl.scatter {{.*}} {combine = "arith.addf", map = affine_map<(d0)[s0] -> (s0)>}
func.func @indexing(%x: !v, %i: tensor<3xi32>) -> !v {
  %g = ct.take_along_axis %x, %i {axis = 0} : (!v, tensor<3xi32>) -> tensor<3xf32>
  %r = ct.scatter %x, %g, %i {axes = [0]} : (!v, tensor<3xf32>, tensor<3xi32>) -> !v
  return %r : !v
}

// Extents that must be equal are checked once, and are then one value.
// CHECK-LABEL: @extents
// CHECK: %[[N:.*]] = tensor.dim %arg0
// CHECK: %[[M:.*]] = tensor.dim %arg1
// CHECK: ctl.require %{{.*}}, %[[N]], %[[M]] {message = "ct.add: cannot broadcast
// CHECK-NEXT: ctl.view %arg0, %[[N]]
// CHECK-NEXT: ctl.view %arg1, %[[N]]
// CHECK-NEXT: tensor.empty(%[[N]])
func.func @extents(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = ct.add %x, %y : tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @loop
// CHECK: %[[YS:.*]] = tensor.empty() : tensor<2x8xf32>
// CHECK-NEXT: scf.for %[[T:.*]] = %c0 to %c2 step %c1 iter_args(%{{.*}} = %arg0, %[[STACK:.*]] = %[[YS]])
// CHECK-NEXT: ctl.view %arg1, %[[T]] {maps = [affine_map<(d0)[s0] -> (-s0 + 1, d0)>]}
// CHECK-NEXT: ctl.scatter %[[STACK]], %{{.*}}, %[[T]] {map = affine_map<(d0)[s0] -> (-s0 + 1, d0)>}
func.func @loop(%x: !v, %xs: !m) -> !m {
  %r:2 = ct.scan %x, %xs (%c: !v, %e: !v) {
    ct.yield %e, %c : !v
  } {reverse} : (!v, !m) -> (!v, !m)
  return %r#1 : !m
}
