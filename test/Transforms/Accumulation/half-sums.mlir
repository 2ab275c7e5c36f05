// 256 + 1 + 1 is 258 in bf16 only if it is rounded once.
// RUN: graph-run %s --passes=graph-optimize | FileCheck %s
// RUN: graph-run %s --check=accumulate-across-calls,cudnn-inplace-aggregate --rtol=0
// CHECK: result 0: tensor<1x1xbf16> = {{\[}}[258]]
// CHECK: result 1: tensor<1x1xbf16> = {{\[}}[258]]

!t = tensor<1x1xbf16>
graph.func private @cell(%x: !t) -> !t attributes {no_inline} {
  %y = graph.relu %x : !t
  graph.return %y : !t
}

graph.func @main() -> (!t, !t) {
  %large = graph.constant dense<256.0> : !t
  %one = graph.constant dense<1.0> : !t
  %less = graph.constant dense<-1.0> : !t
  %a = graph.call @cell(%large) : (!t) -> !t
  %b = graph.call @cell(%one) : (!t) -> !t
  %c = graph.call @cell(%one) : (!t) -> !t
  %calls = graph.add_n %a, %b, %c : !t
  %p = graph.matmul %large, %one : (!t, !t) -> !t
  %q = graph.matmul %one, %one : (!t, !t) -> !t
  %r = graph.matmul %less, %less : (!t, !t) -> !t
  %products = graph.add_n %p, %q, %r : !t
  graph.return %calls, %products : !t, !t
}
