// RUN: tensor-opt %s --ct-simplify | FileCheck %s

!v = tensor<3xf32>
!m = tensor<2x3xf32>

// CHECK-LABEL: @elements
// CHECK-NEXT: ct.constant {value = dense<{{\[}}[11, 22, 33], [14, 25, 36]]>
// CHECK-NEXT: return
func.func @elements() -> tensor<2x3xi32> {
  %m = ct.constant {value = dense<[[1.5, 2.0, 3.0], [4.0, 5.0, 6.0]]> : !m} : !m
  %v = ct.constant {value = dense<[10, 20, 30]> : tensor<3xui8>} : tensor<3xui8>
  %sum = ct.add %m, %v : (!m, tensor<3xui8>) -> !m
  %r = ct.cast %sum : (!m) -> tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}

// CHECK-LABEL: @not_finite
// CHECK-NEXT: ct.constant {value = dense<[0x7F800000, 0x{{[7F]}}FC00000, 0xFF800000]>
// CHECK-NEXT: return
func.func @not_finite() -> !v {
  %v = ct.constant {value = dense<[1.0, 0.0, -1.0]> : !v} : !v
  %zero = ct.constant {value = 0.0} : !v
  %r = ct.div %v, %zero : !v
  return %r : !v
}

// CHECK-LABEL: @conditions
// CHECK-NEXT: ct.constant {value = dense<[-1, 2, 3]>
// CHECK-NEXT: return
func.func @conditions() -> tensor<3xi8> {
  %v = ct.constant {value = dense<[-1, 2, -3]> : tensor<3xi8>} : tensor<3xi8>
  %c = ct.constant {value = dense<[true, true, false]> : tensor<3xi1>} : tensor<3xi1>
  %n = ct.negate %v : tensor<3xi8>
  %r = ct.where %c, %v, %n : (tensor<3xi1>, tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}

// A third has no exact reciprocal, and the least subnormal's is out of range.
// CHECK-LABEL: @divisors
// CHECK: ct.mul
// CHECK-COUNT-2: ct.div
func.func @divisors(%x: !v) -> !v {
  %four = ct.constant {value = 4.0} : !v
  %three = ct.constant {value = 3.0} : !v
  %least = ct.constant {value = 0x00000001 : f32} : !v
  %a = ct.div %x, %four : !v
  %b = ct.div %a, %three : !v
  %c = ct.div %b, %least : !v
  return %c : !v
}

// Only a cast that loses nothing can be undone.
// CHECK-LABEL: @casts
// CHECK-NEXT: %[[HALF:.*]] = ct.cast %arg0 : (tensor<3xf32>) -> tensor<3xf16>
// CHECK-NEXT: %[[ROUNDED:.*]] = ct.cast %[[HALF]]
// CHECK-NEXT: return %arg0, %[[ROUNDED]]
func.func @casts(%x: !v) -> (!v, !v) {
  %wide = ct.cast %x : (!v) -> tensor<3xf64>
  %same = ct.cast %wide : (tensor<3xf64>) -> !v
  %half = ct.cast %x : (!v) -> tensor<3xf16>
  %rounded = ct.cast %half : (tensor<3xf16>) -> !v
  return %same, %rounded : !v, !v
}

// CHECK-LABEL: @absorbed
// CHECK-NEXT: %[[SIZE:.*]] = ct.abs %arg1
// CHECK-NEXT: ct.where %arg0, %[[SIZE]], %arg1
// CHECK-NEXT: return
func.func @absorbed(%c: tensor<3xi1>, %x: !v, %y: !v) -> !v {
  %n = ct.negate %x : !v
  %a = ct.abs %n : !v
  %b = ct.abs %a : !v
  %inner = ct.where %c, %b, %y : (tensor<3xi1>, !v, !v) -> !v
  %r = ct.where %c, %inner, %x : (tensor<3xi1>, !v, !v) -> !v
  return %r : !v
}

// CHECK-LABEL: @integer_zero
// CHECK-NOT: ct.mul
func.func @integer_zero(%x: tensor<3xi32>) -> tensor<3xi32> {
  %zero = ct.constant {value = 0} : tensor<i32>
  %r = ct.mul %x, %zero : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}
