// The third run is captured as a graph, unless the host takes part in it.

// REQUIRES: cuda
// DEFINE: %{run} = %with_stand_in graph-run %s --target=cuda --repeat=3 --outputs=%t.safetensors
// DEFINE: %{never} = FileCheck %s --check-prefix=NEVER --implicit-check-not=capture --implicit-check-not=replay
// RUN: env STAND_IN=trace %{run} | grep stand-in: | FileCheck %s
// RUN: env STAND_IN=trace,refuse-capture %{run} | grep stand-in: | FileCheck %s --check-prefix=REFUSED
// RUN: env STAND_IN=trace GRAPH_CUDA_OFF=replay %{run} | %{never}
// RUN: env STAND_IN=trace %{run} --entry=read | %{never}
// RUN: env STAND_IN=trace %{run} --entry=seed | FileCheck %s --check-prefix=SEED
// RUN: env STAND_IN=trace %{run} --entry=dynamic | %{never}

// CHECK:      load
// CHECK-NEXT: launch 2 tasks
// CHECK-NEXT: launch 2 tasks
// CHECK-NEXT: capture
// CHECK-NEXT: replay
// CHECK-NEXT: launch 2 tasks
// CHECK-NEXT: replay
// CHECK-NEXT: launch 2 tasks
// CHECK-NOT: stand-in

// A refusal loses no run, and is not asked for again.
// REFUSED:      capture
// REFUSED-NEXT: launch 2 tasks
// REFUSED-NEXT: launch 2 tasks
// REFUSED-NOT: stand-in

// SEED: stand-in: capture
// SEED-COUNT-2: stand-in: replay

// NEVER: time:

!t = tensor<2x2xf32>

graph.func @main(%x: !t) -> !t {
  %row = graph.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %square = graph.matmul %x, %x : (!t, !t) -> !t
  %y = graph.add %square, %row : (!t, tensor<2xf32>) -> !t
  graph.return %y : !t
}

graph.func @read(%x: !t, %flag: tensor<i1>) -> !t {
  %taken = tensor.extract %flag[] : tensor<i1>
  %y = scf.if %taken -> !t {
    %square = graph.matmul %x, %x : (!t, !t) -> !t
    scf.yield %square : !t
  } else {
    scf.yield %x : !t
  }
  graph.return %y : !t
}

graph.func @seed() -> tensor<i64> {
  %seed = graph.next_seed : tensor<i64>
  graph.return %seed : tensor<i64>
}

graph.func @dynamic(%x: tensor<?xf32>) -> tensor<f32> {
  %sum = graph.reduce_sum %x axes [0] : (tensor<?xf32>) -> tensor<f32>
  graph.return %sum : tensor<f32>
}
