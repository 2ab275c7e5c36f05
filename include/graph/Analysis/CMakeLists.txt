graph_tablegen(OpRules.td OpRules.h.inc -gen-op-interface-decls)
graph_tablegen(OpRules.td OpRules.cpp.inc -gen-op-interface-defs)
