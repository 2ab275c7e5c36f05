graph_tablegen(LoweringInterface.td LoweringInterface.h.inc -gen-op-interface-decls)
graph_tablegen(LoweringInterface.td LoweringInterface.cpp.inc -gen-op-interface-defs)
