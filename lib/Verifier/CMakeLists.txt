graph_layer(Verifier
  USES GraphDialect RuntimeDialect
  SOURCES
    Buffers.cpp
    Flights.cpp
    Memory.cpp
    Needs.cpp
    Order.cpp
    Phases.cpp
    RankPaths.cpp
    VerifySchedule.cpp)
