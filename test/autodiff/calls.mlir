// A function with several callers is differentiated once.
// RUN: tensor-opt %s --ct-autodiff > %t.mlir
// RUN: FileCheck %s --input-file %t.mlir --implicit-check-not=ct.cos
// RUN: tensor-opt %s --ct-autodiff=inline | FileCheck %s --check-prefix=INLINE

// Either way gives the same second derivatives, which finite differences confirm.
// DEFINE: %{run} = --entry slope --grad 0,1 --input 0.9 --input 0.5
// RUN: tensor-opt %s --ct-grad="func=slope wrt=0,1" \
// RUN:   | tensor-run /dev/stdin --entry slope_grad --input 0.9 --input 0.5 \
// RUN:   | cut -c1-12 > %t.shared
// RUN: tensor-run %s %{run} | cut -c1-12 | diff - %t.shared
// RUN: tensor-run %t.mlir %{run} --check-grads

!s = tensor<f64>

func.func private @once(%k: !s, %x: !s) -> !s {
  %p = ct.mul %k, %x : !s
  %y = ct.sin %p : !s
  return %y : !s
}

func.func private @twice(%k: !s, %x: !s) -> !s {
  %a = func.call @once(%k, %x) : (!s, !s) -> !s
  %b = func.call @once(%k, %a) : (!s, !s) -> !s
  return %b : !s
}

func.func private @eight_times(%k: !s, %x: !s) -> !s {
  %a = func.call @twice(%k, %x) : (!s, !s) -> !s
  %b = ct.scan %a (%c: !s) {
    %next = func.call @twice(%k, %c) : (!s, !s) -> !s
    ct.yield %next : !s
  } {length = 3} : !s
  return %b : !s
}

// CHECK-LABEL: func.func private @once.vjp.0.1
// CHECK: ct.cos
// CHECK-LABEL: func.func private @twice.vjp.0.1
// CHECK-COUNT-2: call @once.vjp.0.1
// CHECK-LABEL: @slope
// CHECK-COUNT-2: call @twice.vjp.0.1
// INLINE-NOT: call
func.func @slope(%k: !s, %x: !s) -> !s {
  %g:2 = ct.grad %k, %x {callee = @eight_times} : (!s, !s) -> (!s, !s)
  %sum = ct.add %g#0, %g#1 : !s
  return %sum : !s
}
