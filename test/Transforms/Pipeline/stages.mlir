// RUN: graph-opt %s --split-stages -o %t.cut
// RUN: FileCheck %s --check-prefix=CUT < %t.cut
// RUN: graph-opt %t.cut --split-stages | diff - %t.cut
// RUN: graph-opt %t.cut --schedule-pipeline=schedule=1f1b --graph-verify-schedule --verify-diagnostics -o %t.1f1b
// RUN: FileCheck %s --check-prefix=TURNS < %t.1f1b
// RUN: graph-opt %t.1f1b --schedule-pipeline | diff - %t.1f1b
// RUN: graph-opt %t.cut --schedule-pipeline=rank=1 | FileCheck %s --check-prefix=ONE
// RUN: graph-opt %s --graph-optimize --graph-verify-schedule --verify-diagnostics | FileCheck %s --check-prefix=OPENED
// RUN: graph-run %s --check=split-stages
// RUN: graph-run %s --check=split-stages,schedule-pipeline
// RUN: graph-run %s --check=graph-optimize
// RUN: graph-run %t.1f1b --simulate | FileCheck %s --check-prefix=SIMULATED
// RUN: not graph-opt %s --split-stages=stages=3 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not graph-opt %s --split-stages=schedule=fast 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not graph-opt %s --schedule-pipeline 2>&1 | FileCheck %s --check-prefix=UNCUT
// RUN: sed 's/stage = 0/stage = 2/' %s | not graph-opt --split-stages 2>&1 | FileCheck %s --check-prefix=BACK
// RUN: sed 's/relu .y0/& {graph.stage = 1}/' %s | not graph-opt --split-stages 2>&1 | FileCheck %s --check-prefix=STRAY

// Both micro-batches are ends, so nothing of them stays closed.
// OPENED-NOT: @cell
// OPENED: @main_rank0
// OPENED-NOT: @cell

// SIMULATED: bubble
// SIMULATED: rank 1: compute {{.*}} peak
// COUNT: 3 stages are asked for, but the marks give 2
// NAME: there is no schedule 'fast'; choose from gpipe,
// STRAY: 'graph.relu' op has a stage, which only the ops that lie directly
// UNCUT: run --split-stages first
// BACK: 'graph.matmul' op is marked for stage 1, but reads a value of stage 2

!t = tensor<4x4xf64>
!back = !graph.closure<(!t) -> (!t, !t)>

// Both stages read %tied, and each gives its own gradient of it.
// CUT-LABEL: @main
// CUT: call @cell_forward0{{.*}}graph.micro = 0
// CUT: call @cell_forward1{{.*}}graph.micro = 0
// CUT: :3 = graph.apply{{.*}}graph.stage = 1
// CUT: graph.apply{{.*}}graph.stage = 0

// TURNS-LABEL: @main_rank0
// TURNS: graph.send %arg0
// TURNS: call @cell_forward0{{.*}}graph.micro = 0
// TURNS: call @cell_forward0{{.*}}graph.micro = 1
// TURNS: graph.apply{{.*}}graph.micro = 0
// TURNS: graph.apply{{.*}}graph.micro = 1
// TURNS-LABEL: @main_rank1
// TURNS: call @cell_forward1{{.*}}graph.micro = 0
// TURNS: graph.apply{{.*}}graph.micro = 0
// TURNS: call @cell_forward1{{.*}}graph.micro = 1
// TURNS: graph.apply{{.*}}graph.micro = 1

// ONE-NOT: cell_forward0
// ONE: @cell_backward1_weights
// ONE-NOT: cell_forward0
// ONE: @main
// ONE: %arg0: tensor<0xf64>
// ONE: graph.foreign = array<i64: 0>

graph.func private @cell_grad(%tied: !t, %w: !t, %x: !t, %a: !t, %b: !t, %dy: !t) -> (!t, !t) {
  %db = graph.matmul %dy, %tied transpose_b : (!t, !t) -> !t
  %late = graph.matmul %b, %dy transpose_a : (!t, !t) -> !t
  %da = graph.matmul %db, %w transpose_b : (!t, !t) -> !t
  %dw = graph.matmul %a, %db transpose_a : (!t, !t) -> !t
  %early = graph.matmul %x, %da transpose_a : (!t, !t) -> !t
  %dtied = graph.add %early, %late : !t
  graph.return %dtied, %dw : !t, !t
}

graph.func private @cell(%tied: !t, %w: !t, %x: !t) -> (!t, !back) attributes {no_inline} {
  %a = graph.matmul %x, %tied {graph.stage = 0} : (!t, !t) -> !t
  %b = graph.matmul %a, %w {graph.stage = 1} : (!t, !t) -> !t
  %y = graph.matmul %b, %tied : (!t, !t) -> !t
  %back = graph.partial @cell_grad(%tied, %w, %x, %a, %b) : (!t, !t, !t, !t, !t) -> !back
  graph.return %y, %back : !t, !back
}

graph.func @main(%tied: !t, %w: !t, %x0: !t, %x1: !t)
    -> (!t, !t {graph.gradient_of = 0}, !t {graph.gradient_of = 1}) {
  %y0, %back0 = graph.call @cell(%tied, %w, %x0) {graph.micro = 0} : (!t, !t, !t) -> (!t, !back)
  %dy0 = graph.relu %y0 : !t
  %g0:2 = graph.apply %back0(%dy0) : (!t) -> (!t, !t)
  %y1, %back1 = graph.call @cell(%tied, %w, %x1) {graph.micro = 1} : (!t, !t, !t) -> (!t, !back)
  %dy1 = graph.relu %y1 : !t
  %g1:2 = graph.apply %back1(%dy1) : (!t) -> (!t, !t)
  %y = graph.add_n %y0, %y1 : !t
  %dtied = graph.add_n %g0#0, %g1#0 : !t
  %dw = graph.add_n %g0#1, %g1#1 : !t
  graph.return %y, %dtied, %dw : !t, !t, !t
}
