// Nothing here may change.
// RUN: graph-opt %s -o %t
// RUN: graph-opt %s --begin-end-overlap-inline | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(begin-end-overlap-inline)' | diff %t -
// RUN: graph-opt %s --begin-end-overlap-inline --remarks-filter=begin-end-overlap-inline -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=Passed

!t = tensor<3xf32>
!back = !graph.closure<(!t) -> !t>

graph.func private @grad(%x: !t, %dy: !t) -> !t {
  %dx = graph.mul %x, %dy : !t
  graph.return %dx : !t
}

graph.func private @cell(%x: !t) -> !back attributes {no_inline} {
  %back = graph.partial @grad(%x) : (!t) -> !back
  graph.return %back : !back
}

// CHECK: Function=forward_only {{.*}}fewer than two applications
graph.func @forward_only(%x: !t) -> (!back, !back) {
  %0 = graph.call @cell(%x) : (!t) -> !back
  %1 = graph.call @cell(%x) : (!t) -> !back
  graph.return %0, %1 : !back, !back
}

// CHECK: Function=one_micro_batch {{.*}}fewer than two calls
graph.func @one_micro_batch(%x: !t) -> !t {
  %0 = graph.call @cell(%x) : (!t) -> !back
  %1 = graph.apply %0(%x) : (!t) -> !t
  %2 = graph.apply %0(%1) : (!t) -> !t
  graph.return %2 : !t
}

// CHECK: Function=no_partial {{.*}}fewer than two applications
graph.func @no_partial(%x: !t) -> !t {
  %0 = graph.call @cell(%x) : (!t) -> !back
  %1 = graph.call @cell(%x) : (!t) -> !back
  %2 = graph.call @grad(%x, %x) : (!t, !t) -> !t
  %3 = graph.call @grad(%x, %2) : (!t, !t) -> !t
  graph.return %3 : !t
}

// CHECK-COUNT-2: Function=several_targets {{.*}}several or unknown targets
// CHECK: Function=several_targets {{.*}}fewer than two applications
graph.func @several_targets(%x: !t, %flag: i1, %unknown: !back) -> !t {
  %0 = graph.call @cell(%x) : (!t) -> !back
  %1 = graph.call @cell(%x) : (!t) -> !back
  %either = scf.if %flag -> !back {
    scf.yield %0 : !back
  } else {
    scf.yield %1 : !back
  }
  %2 = graph.apply %either(%x) : (!t) -> !t
  %3 = graph.apply %unknown(%2) : (!t) -> !t
  graph.return %3 : !t
}

graph.func private @declared(!t) -> !back attributes {no_inline}

// CHECK-COUNT-2: Function=calls_declaration {{.*}}@declared is only declared
graph.func @calls_declaration(%x: !t) -> !t {
  %0 = graph.call @declared(%x) : (!t) -> !back
  %1 = graph.call @declared(%x) : (!t) -> !back
  %2 = graph.apply %0(%x) : (!t) -> !t
  %3 = graph.apply %1(%2) : (!t) -> !t
  graph.return %3 : !t
}

graph.func private @helper(%x: !t) {
  %0 = graph.call @recursive(%x) {graph.keep_closed} : (!t) -> !back
  graph.return
}

graph.func private @recursive(%x: !t) -> !back attributes {no_inline} {
  graph.call @helper(%x) : (!t) -> ()
  %back = graph.partial @grad(%x) : (!t) -> !back
  graph.return %back : !back
}

// CHECK-COUNT-2: Function=calls_recursive {{.*}}@recursive is recursive
graph.func @calls_recursive(%x: !t) -> !t {
  %0 = graph.call @recursive(%x) : (!t) -> !back
  %1 = graph.call @recursive(%x) : (!t) -> !back
  %2 = graph.apply %0(%x) : (!t) -> !t
  %3 = graph.apply %1(%2) : (!t) -> !t
  graph.return %3 : !t
}

graph.func private @declared_grad(!t, !t) -> !t

graph.func private @opaque(%x: !t) -> !back attributes {no_inline} {
  %back = graph.partial @declared_grad(%x) : (!t) -> !back
  graph.return %back : !back
}

// CHECK-COUNT-2: Function=applies_declaration {{.*}}@declared_grad is only declared
graph.func @applies_declaration(%x: !t) -> !t {
  %0 = graph.call @opaque(%x) : (!t) -> !back
  %1 = graph.call @opaque(%x) : (!t) -> !back
  %2 = graph.apply %0(%x) : (!t) -> !t
  %3 = graph.apply %1(%2) : (!t) -> !t
  graph.return %3 : !t
}

graph.func private @ordinary(%x: !t) -> !back {
  %back = graph.partial @grad(%x) : (!t) -> !back
  graph.return %back : !back
}

graph.func @not_lazy(%x: !t) -> !t {
  %0 = graph.call @ordinary(%x) : (!t) -> !back
  %1 = graph.call @ordinary(%x) : (!t) -> !back
  %2 = graph.apply %0(%x) : (!t) -> !t
  %3 = graph.apply %1(%2) : (!t) -> !t
  graph.return %3 : !t
}

// A function op of another dialect can hold any value under this name.
ml_program.func private @eager(%x: !t) -> !back attributes {no_inline = false} {
  %back = graph.partial @grad(%x) : (!t) -> !back
  ml_program.return %back : !back
}

graph.func @no_inline_is_false(%x: !t) -> !t {
  %0 = graph.call @eager(%x) : (!t) -> !back
  %1 = graph.call @eager(%x) : (!t) -> !back
  %2 = graph.apply %0(%x) : (!t) -> !t
  %3 = graph.apply %1(%2) : (!t) -> !t
  graph.return %3 : !t
}

graph.func @itself_lazy(%x: !t) -> !t attributes {no_inline} {
  %0 = graph.call @cell(%x) : (!t) -> !back
  %1 = graph.call @cell(%x) : (!t) -> !back
  %2 = graph.apply %0(%x) : (!t) -> !t
  %3 = graph.apply %1(%2) : (!t) -> !t
  graph.return %3 : !t
}

// CHECK: Function=unreachable_block {{.*}}unreachable block
func.func @unreachable_block(%x: !t) -> !t {
  return %x : !t
^never:
  %0 = graph.add %0, %x : !t
  return %0 : !t
}
