// Integer and bit ops at their edges.
// DEFINE: %{run} = tensor-run %s --entry edges --input '[-128, -7, 7, -7]' --input '[-1, 3, 0, 8]'
// RUN: %{run} | FileCheck %s --match-full-lines
// RUN: %{run} -O0 | FileCheck %s --match-full-lines

// CHECK:      [-128, -3, 0, -1]
// CHECK-NEXT: [0, 2, 0, 1]
// CHECK-NEXT: [0, -56, 7, 0]
// CHECK-NEXT: [-1, -1, 7, -1]
// CHECK-NEXT: [0, 31, 7, 0]
// CHECK-NEXT: [127, -6, 7, -15]
// CHECK-NEXT: [127, 6, 248, 6]
!t = tensor<4xi8>
func.func @edges(%x: !t, %y: !t) -> (!t, !t, !t, !t, !t, !t, tensor<4xui8>) {
  %quotient = ct.floor_div %x, %y : !t
  %rest = ct.mod %x, %y : !t
  %left = ct.shift_left %x, %y : !t
  %right = ct.shift_right %x, %y : !t
  %logical = ct.shift_right_logical %x, %y : !t
  %xor = ct.bitwise_xor %x, %y : !t
  %not = ct.bitwise_not %x : !t
  %bits = ct.bitcast %not : (!t) -> tensor<4xui8>
  return %quotient, %rest, %left, %right, %logical, %xor, %bits
      : !t, !t, !t, !t, !t, !t, tensor<4xui8>
}
