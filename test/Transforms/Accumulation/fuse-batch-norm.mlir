// RUN: graph-opt %s --graph-fuse-batch-norm -o %t
// RUN: FileCheck %s --implicit-check-not=graph.relu --implicit-check-not=graph.add < %t
// RUN: graph-opt %t --graph-fuse-batch-norm | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(graph-fuse-batch-norm)' | diff %t -
// RUN: graph-opt %s --graph-fuse-batch-norm --remarks-filter=graph-fuse-batch-norm -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: graph-opt %s --cudnn-inplace-aggregate | diff %t -
// RUN: graph-opt %s --cudnn-inplace-aggregate=fuse-batch-norm=false | not grep with_add_and_activation
// RUN: %python %S/../Inputs/check_entries.py %s graph-fuse-batch-norm

!x = tensor<2x3x2x3xf32>
!c = tensor<3xf32>

// REMARK: [Passed] Forward {{.*}}Function=no_add {{.*}}BytesSaved=144
// CHECK-LABEL: @no_add
// CHECK-NEXT: %[[N:.*]], %{{.*}}, %{{.*}}, %[[MEAN:.*]], %{{.*}} = graph.batch_norm_with_add_and_activation %arg0, %arg1, %arg2, %arg1, %arg2 epsilon 5.000000e-01 momentum 2.500000e-01 format NHWC
// CHECK-NEXT: graph.return %[[N]], %[[MEAN]]
graph.func @no_add(%x: !x, %s: !c, %b: !c) -> (!x, !c) {
  %n:5 = graph.batch_norm %x, %s, %b, %s, %b epsilon 0.5 momentum 0.25 format NHWC : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %y = graph.relu %n#0 : !x
  graph.return %y, %n#3 : !x, !c
}

// The batch norm and its statistics' reader wait for the addend.
// REMARK: [Passed] Forward {{.*}}Function=late_addend {{.*}}BytesSaved=288
// CHECK-LABEL: @late_addend
// CHECK-NEXT: %[[Z:.*]] = graph.sin
// CHECK-NEXT: graph.batch_norm_with_add_and_activation {{.*}} plus %[[Z]]
// CHECK-NEXT: graph.neg
func.func @late_addend(%x: !x, %c: !c) -> (!x, !c) {
  %n:5 = graph.batch_norm %x, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %m = graph.neg %n#1 : !c
  %z = graph.sin %x : !x
  %sum = graph.add %z, %n#0 : !x
  %y = graph.relu %sum : !x
  return %y, %m : !x, !c
}

// REMARK: [Passed] Backward {{.*}}Function=downsample
// CHECK-LABEL: @downsample
// CHECK-NEXT: %[[Z:[a-z_0-9]*]], {{.*}} = graph.batch_norm %arg0
// CHECK-NEXT: %[[Y:[a-z_0-9]*]], {{.*}} = graph.batch_norm_with_add_and_activation %arg1, {{.*}} plus %[[Z]]
// CHECK-NEXT: , %[[DZ:[a-z_0-9]*]] = graph.batch_norm_grad_with_add_and_activation %arg2, %arg1, {{.*}}, %[[Y]] :
// CHECK-NEXT: graph.neg %[[DZ]]
// CHECK-NEXT: graph.batch_norm_grad %[[DZ]], %arg0
graph.func @downsample(%a: !x, %b: !x, %dy: !x, %c: !c) -> (!x, !x, !x, !c, !c) {
  %m:5 = graph.batch_norm %a, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %n:5 = graph.batch_norm %b, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %sum = graph.add %m#0, %n#0 : !x
  %y = graph.relu %sum : !x
  %dz = graph.relu_grad %dy, %y : !x
  %early = graph.neg %dz : !x
  %db:3 = graph.batch_norm_grad %dz, %b, %c, %n#1, %n#2 : (!x, !x, !c, !c, !c) -> (!x, !c, !c)
  %da:3 = graph.batch_norm_grad %dz, %a, %c, %m#1, %m#2 : (!x, !x, !c, !c, !c) -> (!x, !c, !c)
  graph.return %early, %da#0, %db#0, %db#1, %db#2 : !x, !x, !x, !c, !c
}

// REMARK: [Missed] Forward {{.*}}Function=second_reader {{.*}}another op reads
// CHECK-LABEL: @second_reader
// CHECK: graph.relu
graph.func @second_reader(%x: !x, %c: !c) -> (!x, !x) {
  %n:5 = graph.batch_norm %x, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %y = graph.relu %n#0 : !x
  graph.return %y, %n#0 : !x, !x
}

// REMARK: [Missed] Forward {{.*}}Function=broadcast {{.*}}not known to be equal
// REMARK: [Missed] Backward {{.*}}Function=broadcast {{.*}}not known to be equal
// CHECK-LABEL: @broadcast
// CHECK: graph.add
// CHECK: graph.relu
// CHECK: graph.relu_grad
graph.func @broadcast(%x: !x, %c: !c) -> !x {
  %n:5 = graph.batch_norm %x, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %sum = graph.add %n#0, %c : (!x, !c) -> !x
  %y = graph.relu %sum : !x
  %dz = graph.relu_grad %c, %y : (!c, !x) -> !x
  %g:3 = graph.batch_norm_grad %dz, %x, %c, %n#1, %n#2 : (!x, !x, !c, !c, !c) -> (!x, !c, !c)
  graph.return %g#0 : !x
}

// REMARK: [Missed] Forward {{.*}}Function=cycles {{.*}}cannot be computed before
// REMARK: [Missed] Backward {{.*}}Function=cycles {{.*}}cannot be computed before
// CHECK-LABEL: @cycles
// CHECK: graph.add
// CHECK: graph.relu
// CHECK: graph.relu_grad
graph.func @cycles(%x: !x, %c: !c) -> !x {
  %n:5 = graph.batch_norm %x, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %z = graph.mul %x, %n#1 : (!x, !c) -> !x
  %sum = graph.add %n#0, %z : !x
  %y = graph.relu %sum : !x
  %dz = graph.relu_grad %x, %y : !x
  %other = graph.sin %dz : !x
  %g:3 = graph.batch_norm_grad %dz, %other, %c, %n#1, %n#2 : (!x, !x, !c, !c, !c) -> (!x, !c, !c)
  graph.return %g#0 : !x
}

// REMARK: [Missed] Forward {{.*}}Function=marked {{.*}}carries a mark
// CHECK-LABEL: @marked
// CHECK: graph.relu
graph.func @marked(%x: !x, %c: !c) -> !x {
  %n:5 = graph.batch_norm %x, %c, %c, %c, %c : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)
  %y = graph.relu %n#0 {graph.strategy = [[2, 1, 1, 1]]} : !x
  graph.return %y : !x
}
