// Generated PTX, with libdevice's routines, against the reference target.

// REQUIRES: cuda
// RUN: %check_on_stand_in %s --rtol=1e-6
// RUN: sed 's/f32/f64/g' %s | %check_on_stand_in - --rtol=1e-14
// RUN: sed 's/f32/f16/g' %s | %check_on_stand_in - --rtol=1e-3
// RUN: sed 's/f32/bf16/g' %s | %check_on_stand_in - --rtol=8e-3

// Huge angles take the slow path, with its tables, stack, carries and calls.
// RUN: %check_on_stand_in %s --entry=huge_angles --rtol=1e-6
// RUN: sed 's/f32/f64/g' %s | %check_on_stand_in - --entry=huge_angles --rtol=1e-14

!t = tensor<1003xf32>

graph.func @main(%x: !t, %y: !t)
    -> (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t) {
  %size = graph.abs %x : !t
  %0 = graph.add %x, %y : !t
  %1 = graph.mul %x, %y : !t
  %2 = graph.div %x, %y : !t
  %3 = graph.maximum %x, %y : !t
  %4 = graph.pow %size, %y : !t
  %5 = graph.floor %x : !t
  %6 = graph.neg %x : !t
  %7 = graph.sqrt %size : !t
  %8 = graph.rsqrt %size : !t
  %9 = graph.exp %x : !t
  %10 = graph.expm1 %x : !t
  %11 = graph.log %size : !t
  %12 = graph.log1p %size : !t
  %13 = graph.tanh %x : !t
  %14 = graph.erf %x : !t
  %15 = graph.erfc %x : !t
  %16 = graph.sin %x : !t
  %17 = graph.cos %x : !t
  graph.return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17
      : !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t
}

graph.func @huge_angles(%x: !t) -> (!t, !t) {
  %scale = graph.constant dense<1.0e20> : !t
  %angle = graph.mul %x, %scale : !t
  %sin = graph.sin %angle : !t
  %cos = graph.cos %angle : !t
  graph.return %sin, %cos : !t, !t
}
