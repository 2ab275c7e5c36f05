// The pass that checks the order and the buffers of a program.

#ifndef GRAPH_VERIFIER_PASSES_TD
#define GRAPH_VERIFIER_PASSES_TD

include "mlir/Pass/PassBase.td"

def VerifySchedule : Pass<"graph-verify-schedule", "::mlir::ModuleOp"> {
  let summary = "Checks order, aliasing and shape readiness";
  let description = [{
    Changes nothing, and shares no analysis with the passes that it judges. It
    rejects:

    - in a linked function, a launch without its init, and an infer ahead of a
      shape or value that it needs;
    - once buffers are planned, a read of a buffer that was reused or freed, and
      an accumulation into one that was never covered;
    - a started collective without its wait, or whose buffers are touched before
      it;
    - ranks that issue their collectives in different orders;
    - a send without its receive, one of another type, and ranks that wait for each
      other, whose cycle it prints. A cycle that needs sends to block is a warning.
  }];
}

#endif // GRAPH_VERIFIER_PASSES_TD
