graph_layer(Verifier
  USES GraphDialect RuntimeDialect
  SOURCES
    BufferStates.cpp
    CheckBuffers.cpp
    CheckCollectiveOrder.cpp
    CheckPhases.cpp
    PendingCollectives.cpp
    RankPaths.cpp
    ShapePrerequisites.cpp
    VerifySchedule.cpp)
