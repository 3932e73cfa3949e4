// The narrow and unsigned dtypes, from text to printed results, tuned and at -O0.
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix

// DEFINE: %{unsigned} = tensor-run %s --entry unsigned --input '[200, 3, 255]' --input '[100, 0, 1]'
// RUN: %{unsigned} | %{check} UNSIGNED
// RUN: %{unsigned} -O0 | %{check} UNSIGNED
// UNSIGNED:      [44, 3, 0]
// UNSIGNED-NEXT: [false, false, false]
// UNSIGNED-NEXT: [2, 0, 255]
// UNSIGNED-NEXT: 255
// UNSIGNED-NEXT: 458
// UNSIGNED-NEXT: [200, 129, 255]
func.func @unsigned(%x: tensor<3xui8>, %y: tensor<3xui8>)
    -> (tensor<3xui8>, tensor<3xi1>, tensor<3xui8>, tensor<ui8>, tensor<ui64>, tensor<3xui8>) {
  %sum = ct.add %x, %y : tensor<3xui8>
  %less = ct.less %x, %y : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xi1>
  %quotient = ct.floor_div %x, %y : tensor<3xui8>
  %max = ct.max %x : (tensor<3xui8>) -> tensor<ui8>
  %total = ct.sum %x : (tensor<3xui8>) -> tensor<ui64>
  %floor = ct.constant {value = dense<[1, 129, 3]> : tensor<3xui8>} : tensor<3xui8>
  %larger = ct.maximum %x, %floor : tensor<3xui8>
  return %sum, %less, %quotient, %max, %total, %larger
      : tensor<3xui8>, tensor<3xi1>, tensor<3xui8>, tensor<ui8>, tensor<ui64>, tensor<3xui8>
}

// In f16, 2048 + 1 is 2048; a sum keeps its total in f32, and a mean its sum too.
// DEFINE: %{halves} = tensor-run %s --entry halves --input '[2048, 1, 1, 0.1]' --input '[6e4, 6e4]'
// RUN: %{halves} | %{check} HALVES
// RUN: %{halves} -O0 | %{check} HALVES
// HALVES:      [2048, 3, 4, 4.1]
// HALVES-NEXT: 2050
// HALVES-NEXT: 60000
// HALVES-NEXT: [2050, 1, 1, 0.1]
// HALVES-NEXT: 4.2e+06
func.func @halves(%x: tensor<?xf16>, %y: tensor<2xf16>)
    -> (tensor<4xf16>, tensor<f16>, tensor<f16>, tensor<4xbf16>, tensor<bf16>) {
  %steps = ct.constant {value = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf16>} : tensor<4xf16>
  %sum = ct.add %x, %steps : (tensor<?xf16>, tensor<4xf16>) -> tensor<4xf16>
  %total = ct.sum %x : (tensor<?xf16>) -> tensor<f16>
  %mean = ct.mean %y : (tensor<2xf16>) -> tensor<f16>
  %brain = ct.cast %x : (tensor<?xf16>) -> tensor<4xbf16>
  %dot = ct.matmul %brain, %brain : (tensor<4xbf16>, tensor<4xbf16>) -> tensor<bf16>
  return %sum, %total, %mean, %brain, %dot
      : tensor<4xf16>, tensor<f16>, tensor<f16>, tensor<4xbf16>, tensor<bf16>
}

// RUN: tensor-run %s --entry saturates --input '[-1e30, -1.5, 200.9, 1e19, inf, nan]' \
// RUN:   | %{check} SATURATES
// SATURATES:      [-128, -1, 127, 127, 127, 0]
// SATURATES-NEXT: [0, 0, 200, 10000000000000000000, 18446744073709551615, 0]
func.func @saturates(%x: tensor<6xf64>) -> (tensor<6xi8>, tensor<6xui64>) {
  %signed = ct.cast %x : (tensor<6xf64>) -> tensor<6xi8>
  %unsigned = ct.cast %x : (tensor<6xf64>) -> tensor<6xui64>
  return %signed, %unsigned : tensor<6xi8>, tensor<6xui64>
}

// An unsigned index never counts from the end.
// RUN: not tensor-run %s --entry takes --input '[5, 6]' --input '[18446744073709551615]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix TAKES
// TAKES: is out of range for axis 0
func.func @takes(%x: tensor<2xi16>, %i: tensor<1xui64>) -> tensor<1xi16> {
  %y = ct.take_along_axis %x, %i {axis = 0} : (tensor<2xi16>, tensor<1xui64>) -> tensor<1xi16>
  return %y : tensor<1xi16>
}
