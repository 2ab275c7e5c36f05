// RUN: graph-opt %s --cudnn-inplace-aggregate=mark-only=true -o %t
// RUN: FileCheck %s --implicit-check-not=' acc ' --implicit-check-not=graph.skip < %t
// RUN: graph-opt %t --cudnn-inplace-aggregate=mark-only=true | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(cudnn-inplace-aggregate{mark-only=true})' | diff %t -
// RUN: graph-opt %t --cudnn-inplace-aggregate | FileCheck %s
// RUN: graph-opt %s --cudnn-inplace-aggregate=mark-only=true --remarks-filter=cudnn-inplace-aggregate -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %python %S/../Inputs/check_entries.py %s 'cudnn-inplace-aggregate{mark-only=true}'

!t = tensor<2x2xf32>

// Only one use of the shared argument waits.
// CHECK-LABEL: @tree
// CHECK-NEXT: %[[P:.*]] = graph.matmul %arg0, %arg0 {graph.inplace_algo = "cover", graph.inplace_group = 7 : i64, graph.inplace_output_index = 0 : i64}
// CHECK-NEXT: %[[A:.*]] = graph.depend %arg0 after(%[[P]] :
// CHECK-NEXT: %[[Q:.*]] = graph.matmul %[[A]], %arg1 {graph.inplace_algo = "accumulation", graph.inplace_group = 7 : i64
// CHECK-NEXT: graph.add %[[P]], %[[Q]] {graph.skip}
// CHECK-NEXT: %[[B:.*]] = graph.depend %arg1 after(%[[Q]] :
// CHECK-NEXT: graph.matmul %[[B]], %arg0 {graph.inplace_algo = "accumulation"
// CHECK-NEXT: graph.add {{.*}} {graph.skip}
// CHECK-NEXT: graph.mul {{.*}} {graph.aggregate, graph.aggregate_input_index = 1 : i64}
graph.func @tree(%a: !t, %b: !t) -> !t {
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %q = graph.matmul %a, %b : (!t, !t) -> !t
  %0 = graph.add %p, %q : !t
  %r = graph.matmul %b, %a : (!t, !t) -> !t
  %1 = graph.add %0, %r : !t
  %user = graph.mul %a, %1 : !t
  graph.return %user : !t
}

// CHECK-LABEL: @waits_for_readers
// CHECK-NEXT: %[[V:.*]] = graph.sin {{.*}}"cover"
// CHECK-NEXT: %[[READER:.*]] = graph.cos
// CHECK-NEXT: graph.depend %arg0 after(%[[V]], %[[READER]] :
// CHECK: graph.add {{.*}} {graph.skip}
// CHECK-NEXT: return {graph.aggregate, graph.aggregate_input_index = 1 : i64}
func.func @waits_for_readers(%a: !t) -> (!t, !t) {
  %v = graph.sin %a : !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  %reader = graph.cos %v : !t
  return %reader, %sum : !t, !t
}

// CHECK-LABEL: @several_terms
// CHECK-NEXT: %[[REST:.*]] = graph.add %arg0, %arg1 {graph.inplace_algo = "cover"
// CHECK: graph.add %[[REST]], %{{.*}} {graph.skip}
graph.func @several_terms(%a: !t, %b: !t) -> !t {
  %p = graph.matmul %a, %b : (!t, !t) -> !t
  %sum = graph.add_n %a, %p, %b : !t
  graph.return %sum : !t
}

// REMARK-COUNT-2: [Missed] Group {{.*}}Function=borrowed {{.*}}cannot be overwritten
// CHECK-LABEL: @borrowed
// CHECK-NOT: graph.aggregate
graph.func @borrowed(%a: !t) -> (!t, !t) {
  %one = graph.constant dense<1.0> : !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %0 = graph.add %one, %p : !t
  %view = graph.depend %a after(%0 : !t) : !t
  %q = graph.matmul %a, %0 : (!t, !t) -> !t
  %1 = graph.add %view, %q : !t
  graph.return %0, %1 : !t, !t
}

// REMARK: [Missed] Group {{.*}}Function=reader_without_result {{.*}}no result
// CHECK-LABEL: @reader_without_result
graph.func private @reader_without_result(%a: !t) -> !t {
  %v = graph.sin %a : !t
  graph.prim "Print"(%v) side_effects : (!t) -> ()
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %sum = graph.add %v, %p : !t
  graph.return %sum : !t
}

// The sum that covers a group is not regrouped, and new numbers avoid its own.
// CHECK-LABEL: @marked_cover
// CHECK-NEXT: graph.sin %arg0 :
// CHECK-NEXT: graph.matmul %arg0, %arg0 :
// CHECK-NEXT: graph.add {{.*}}"cover", graph.inplace_group = 6 : i64}
// CHECK: graph.add {{.*}} {graph.skip}
graph.func @marked_cover(%a: !t) -> !t {
  %v = graph.sin %a : !t
  %p = graph.matmul %a, %a : (!t, !t) -> !t
  %cover = graph.add %v, %p {graph.inplace_algo = "cover", graph.inplace_group = 6} : !t
  %later = graph.depend %a after(%cover : !t) : !t
  %q = graph.matmul %later, %a {graph.inplace_algo = "accumulation", graph.inplace_group = 6} : (!t, !t) -> !t
  %sum = graph.add %cover, %q {graph.skip} : !t
  graph.return %sum : !t
}
