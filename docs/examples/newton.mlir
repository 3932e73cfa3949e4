!s = tensor<f64>

func.func @root(%a: !s) -> !s {
  %half = ct.constant {value = 0.5} : !s
  %tolerance = ct.constant {value = 1.0e-14} : !s
  %root = ct.while %a (%x: !s) {
    %square = ct.mul %x, %x : !s
    %excess = ct.sub %square, %a : !s
    %error = ct.abs %excess : !s
    %go = ct.less %tolerance, %error : (!s, !s) -> tensor<i1>
    ct.yield %go : tensor<i1>
  } (%x: !s) {
    %quotient = ct.div %a, %x : !s
    %sum = ct.add %x, %quotient : !s
    %next = ct.mul %sum, %half : !s
    ct.yield %next : !s
  } : !s
  return %root : !s
}

func.func @slope(%a: !s) -> !s {
  %slope = ct.grad %a {callee = @root} : !s
  return %slope : !s
}
