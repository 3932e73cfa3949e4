// Work that differs only in its buffers is one function. Another size makes another.
// RUN: tensor-opt %s --ct-compile="threads=1 target=avx2" | FileCheck %s

!square = tensor<256x256xf32>
!wide = tensor<256x512xf32>

// CHECK-LABEL: llvm.func @chain.run
// CHECK: llvm.call
// CHECK: %[[SQUARE:[0-9]+]] = llvm.mlir.addressof @chain.band
// CHECK-COUNT-3: llvm.call %[[SQUARE]](
// CHECK-NOT: llvm.call %[[SQUARE]](
// CHECK-COUNT-3: llvm.func internal @chain.band
// CHECK-NOT: llvm.func internal @chain.band
func.func @chain(%x: !square, %a: !square, %b: !square, %c: !square, %d: !wide) -> !wide {
  %y = ct.tanh %x : !square
  %0 = ct.matmul %y, %a : !square
  %1 = ct.matmul %0, %b : !square
  %2 = ct.matmul %1, %c : !square
  %3 = ct.matmul %2, %d : (!square, !wide) -> !wide
  return %3 : !wide
}
