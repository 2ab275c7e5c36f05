// --check compares a program before and after a pipeline.
// DEFINE: %{run} = graph-run %s --target=reference

// RUN: %{run} --check=canonicalize,cse | FileCheck %s
// RUN: %{run} --check='builtin.module(graph.func(cse))' | FileCheck %s
// RUN: %{run} --check= | FileCheck %s
// RUN: %if cpu %{ graph-run %s --check-target=reference | FileCheck %s %}
// CHECK: before: {{.*}} ms (first run), peak memory
// CHECK-NEXT: after: {{.*}} ms (first run), peak memory
// CHECK-NEXT: relative L2 difference: 0 (rtol 0.0001)

// This pass changes results: it runs the script at the end of this file.
// DEFINE: %{spoil} = %{run} --check=transform-interpreter
// RUN: echo earlier > %t
// RUN: not %{spoil} --outputs=%t 2>&1 | FileCheck %s --check-prefix=APART
// RUN: grep -x earlier %t
// RUN: not %{spoil} --rtol=0.99
// RUN: %{spoil} --rtol=1
// APART: relative L2 difference: 1 in result 1, the worst (rtol 0.0001)
// APART-NEXT: error: check failed: result 1 differs by 1, and in f64 by 1; rounding moves it by 0. Rounding does not explain that

// The passes of --passes are on both sides.
// RUN: %{run} --passes=transform-interpreter --check=cse | FileCheck %s

// No tolerance covers a NaN on one side, or integers that differ.
// RUN: not %{spoil} --entry=new_nan --rtol=1e9 2>&1 | FileCheck %s --check-prefix=NAN
// NAN: error: check failed: element 0 of result 0 is 1 before and nan after
// RUN: not %{spoil} --entry=integers --rtol=1e9 2>&1 | FileCheck %s --check-prefix=INTEGER
// INTEGER: error: check failed: element 0 of result 0 is 3 before and 0 after

// RUN: %{run} --entry=new_nan --passes=transform-interpreter --check= 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: warning: the difference leaves out 1 elements that are NaN or infinite in both runs

!t = tensor<f32>
module attributes {transform.with_named_sequence} {
  graph.func @main() -> (!t, !t) {
    %four = graph.constant dense<4.0> : !t
    %three = graph.constant {spoil} dense<3.0> : !t
    graph.return %four, %three : !t, !t
  }

  graph.func @new_nan() -> !t {
    %three = graph.constant {spoil} dense<3.0> : !t
    %one = graph.div %three, %three : !t
    graph.return %one : !t
  }

  graph.func @integers() -> tensor<i32> {
    %three = graph.constant {spoil} dense<3.0> : !t
    %0 = graph.cast %three : (!t) -> tensor<i32>
    graph.return %0 : tensor<i32>
  }

  transform.named_sequence @__transform_main(%module: !transform.any_op) {
    %marked = transform.structured.match attributes {spoil} in %module : (!transform.any_op) -> !transform.any_op
    %zero = transform.param.constant dense<0.0> : tensor<f32> -> !transform.any_param
    transform.annotate %marked "value" = %zero : !transform.any_op, !transform.any_param
    transform.yield
  }
}
