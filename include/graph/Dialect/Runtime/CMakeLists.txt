graph_tablegen(RuntimeOps.td RuntimeDialect.h.inc -gen-dialect-decls -dialect=graph_rt)
graph_tablegen(RuntimeOps.td RuntimeDialect.cpp.inc -gen-dialect-defs -dialect=graph_rt)
graph_tablegen(RuntimeOps.td RuntimeOps.h.inc -gen-op-decls)
graph_tablegen(RuntimeOps.td RuntimeOps.cpp.inc -gen-op-defs)
