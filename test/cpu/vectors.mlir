// The instructions that each kind of access becomes.
// RUN: tensor-opt %s --ct-compile="threads=1 target=avx2" | FileCheck %s

// CHECK-LABEL: @tail.run
// CHECK: llvm.load {{.*}} -> vector<32xf32>
// CHECK: llvm.intr.masked.load {{.*}} -> vector<8xf32>
// CHECK-LABEL: @tail.plan
func.func @tail(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = ct.negate %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @fused.run
// CHECK: llvm.intr.fma
// CHECK-LABEL: @fused.plan
func.func @fused(%x: tensor<64xf32>, %y: tensor<64xf32>) -> tensor<64xf32> {
  %p = ct.mul %x, %y : tensor<64xf32>
  %s = ct.add %p, %x : tensor<64xf32>
  return %s : tensor<64xf32>
}

// CHECK-LABEL: @reversed.run
// CHECK-NOT: gather
// CHECK: llvm.shufflevector
// CHECK-LABEL: @reversed.plan
func.func @reversed(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = ct.flip %x {axes = [0]} : tensor<64xf32>
  return %y : tensor<64xf32>
}

// CHECK-LABEL: @rolled_rows.run
// CHECK-NOT: masked
// CHECK-LABEL: @rolled_rows.plan
func.func @rolled_rows(%x: tensor<9x64xf32>) -> tensor<9x64xf32> {
  %y = ct.roll %x {shift = 2, axis = 0} : tensor<9x64xf32>
  return %y : tensor<9x64xf32>
}

// CHECK-LABEL: @micro_kernel.run
// CHECK-COUNT-12: llvm.intr.fma{{.*}} -> vector<8xf32>
// CHECK-NOT: llvm.intr.fma
// CHECK-LABEL: @micro_kernel.plan
func.func @micro_kernel(%x: tensor<60x64xf32>, %y: tensor<64x64xf32>) -> tensor<60x64xf32> {
  %p = ct.matmul %x, %y : (tensor<60x64xf32>, tensor<64x64xf32>) -> tensor<60x64xf32>
  return %p : tensor<60x64xf32>
}
