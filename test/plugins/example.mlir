// The manual's plug-in, built as its users would: elsewhere, with a C compiler alone.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %root/docs/examples/plugin.c .
// RUN: %plugin-cc plugin.c -o plugin.so

// RUN: not tensor-opt %s 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: {{.*}}ct.softsign

// DEFINE: %{opt} = tensor-opt %s --load-plugin plugin.so
// RUN: %{opt} --load-plugin=./plugin.so --help | FileCheck %s --check-prefix=HELP
// HELP: --clip-gradients {{.*}} Clip each cotangent

// RUN: %{opt} --clip-gradients="limit=2" | FileCheck %s --check-prefix=CLIPPED
// CLIPPED: %[[X:.*]] = ct.clip_cotangent %arg0
// CLIPPED: ct.softsign %[[X]]
// RUN: %{opt} --clip-gradients --ct-grad="func=main wrt=0" --ct-autodiff | FileCheck %s --check-prefix=ADJOINT
// ADJOINT-LABEL: @main_grad
// ADJOINT: ct.minimum
// ADJOINT: ct.maximum
// RUN: not %{opt} --clip-gradients="limit=none" 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: error: {{.*}}the limit must be a positive number

// DEFINE: %{run} = tensor-run %s --load-plugin plugin.so --input [0,1,-3] --grad 0
// RUN: %{run} | FileCheck %s --check-prefixes=VALUE,PLAIN --match-full-lines
// RUN: %{run} -O0 | FileCheck %s --check-prefixes=VALUE,PLAIN --match-full-lines
// RUN: %{run} --check-grads
// RUN: %{run} --pass clip-gradients=limit=2 | FileCheck %s --check-prefixes=VALUE,BOUNDED --match-full-lines
// VALUE: -4
// PLAIN-NEXT: [16, 4, 1]
// BOUNDED-NEXT: [2, 0.5, 0.125]
// RUN: not %{run} --pass clip 2>&1 | FileCheck %s --check-prefix=NO-PASS
// NO-PASS: error: there is no pass 'clip'
// RUN: not %{run} --pass ct-to-linalg 2>&1 | FileCheck %s --check-prefix=LOWERED
// LOWERED: error: {{.*}}holds only ct ops

func.func @main(%x: tensor<?xf64>) -> tensor<f64> {
  %y = ct.softsign %x : tensor<?xf64>
  %scale = ct.constant {value = 16.0} : tensor<f64>
  %z = ct.mul %y, %scale : (tensor<?xf64>, tensor<f64>) -> tensor<?xf64>
  %s = ct.sum %z : (tensor<?xf64>) -> tensor<f64>
  return %s : tensor<f64>
}
