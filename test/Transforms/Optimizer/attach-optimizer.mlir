// RUN: graph-opt %s --attach-optimizer="groups=adam+decoupled:0,momentum+nesterov clip" | FileCheck %s
// RUN: graph-opt %s --attach-optimizer=groups=sgd:1,keep | FileCheck %s --check-prefix=KEEP
// RUN: graph-opt %s --attach-optimizer="groups=sgd loss-scale=3" | FileCheck %s --check-prefix=SCALE
// RUN: graph-opt %s --attach-optimizer="groups=momentum:0,sgd clip" | graph-run - --check=graph-optimize --check-target=reference
// RUN: not graph-opt %s --attach-optimizer=groups=lion 2>&1 | FileCheck %s --check-prefix=RULE
// RUN: not graph-opt %s --attach-optimizer=groups=sgd+amsgrad 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: not graph-opt %s --attach-optimizer=groups=sgd:2 2>&1 | FileCheck %s --check-prefix=DATA
// RUN: not graph-opt %s --attach-optimizer=groups=sgd:0,adam:0 2>&1 | FileCheck %s --check-prefix=TWICE

// CHECK:      graph.updates = 0
// CHECK-NOT:  graph.gradient_of
// CHECK:      %[[DW:.*]] = graph.matmul
// CHECK:      %[[DV:.*]] = graph.reduce_sum
// CHECK:      %[[NORM:.*]] = graph.global_norm %[[DW]], %[[DV]]
// CHECK-NEXT: %[[FACTOR:.*]] = graph.clip_factor %[[NORM]]
// CHECK-NEXT: %[[CLIPPED:.*]] = graph.mul %[[DW]], %[[FACTOR]]
// CHECK-NEXT: graph.adam_step %arg0, %[[CLIPPED]], {{.*}} decoupled
// CHECK:      graph.sgd_momentum_step %arg1, {{.*}} nesterov

// KEEP: {graph.gradient_of = 0 : i64}, tensor<8xf32> {graph.updates = 1 : i64}
// KEEP: graph.sgd_step %arg1

// SCALE-DAG: graph.update_loss_scale %arg3
// SCALE-DAG: graph.select

// RULE: a group's rule must be sgd, momentum, adam or keep, but is 'lion'
// FLAG: rule 'sgd' has no flag 'amsgrad'; its flags are [maximize]
// DATA: no result of @main is marked as the gradient of argument 2
// TWICE: the groups name argument 0 twice

!w = tensor<4x8xf32>
!v = tensor<8xf32>
graph.func @main(%w: !w, %v: !v, %x: !w, %scale: tensor<f32>)
    -> (!w {graph.gradient_of = 0}, !v {graph.gradient_of = 1}) {
  %square = graph.mul %x, %scale : (!w, tensor<f32>) -> !w
  %gram = graph.constant dense<0.5> : tensor<4x4xf32>
  %dw = graph.matmul %gram, %square : (tensor<4x4xf32>, !w) -> !w
  %dv = graph.reduce_sum %square axes [0] : (!w) -> !v
  graph.return %dw, %dv : !w, !v
}
