// RUN: tensor-opt %s --ct-expand --split-input-file --verify-diagnostics | FileCheck %s

!m = tensor<100x100xf32>
!v = tensor<100xf32>

// From left to right, it would multiply the matrices.
// CHECK-LABEL: @vector_first
// CHECK-NEXT: %[[CV:.*]] = ct.dot %arg2, %arg3
// CHECK-NEXT: %[[BCV:.*]] = ct.dot %arg1, %[[CV]]
// CHECK-NEXT: ct.dot %arg0, %[[BCV]]
func.func @vector_first(%a: !m, %b: !m, %c: !m, %v: !v) -> !v {
  %r = ct.einsum %a, %b, %c, %v {equation = "ij,jk,kl,l"} : (!m, !m, !m, !v) -> !v
  return %r : !v
}

// Too many for the exact search.
// CHECK-LABEL: @long_chain
// CHECK-COUNT-12: ct.dot {{.*}} -> tensor<100xf32>
func.func @long_chain(%a: !m, %v: !v) -> !v {
  %r = ct.einsum %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %v
      {equation = "ab,bc,cd,de,ef,fg,gh,hi,ij,jk,kl,lm,m->a"}
      : (!m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !v) -> !v
  return %r : !v
}

// -----
!m = tensor<2x3xf32>
func.func @f(%x: !m) {
  // expected-error @+1 {{ct.einsum: extents differ along 'j': 3 in tensor<2x3xf32>, 2 in tensor<2x3xf32>}}
  %a = ct.einsum %x, %x {equation = "ij,jk"} : (!m, !m) -> !m
  return
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{extents differ along 'i': 2 in}}
  %a = ct.einsum %x {equation = "ii"} : tensor<2x3xf32>
  return
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{'ijk' names 3 axes of operand 0}}
  %a = ct.einsum %x {equation = "ijk"} : tensor<2x3xf32>
  return
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{describes 2 operands, and there are 1}}
  %a = ct.einsum %x {equation = "ij,j"} : tensor<2x3xf32>
  return
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{has 'k', which no operand has}}
  %a = ct.einsum %x {equation = "ij->k"} : tensor<2x3xf32>
  return
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{repeats 'i'}}
  %a = ct.einsum %x {equation = "ij->ii"} : tensor<2x3xf32>
  return
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot read 'i..j' from '..j' on}}
  %a = ct.einsum %x {equation = "i..j"} : tensor<2x3xf32>
  return
}
