graph_layer(Pipeline
  USES MicroBatches
  SOURCES
    Cut.cpp
    Homes.cpp
    JoinedCell.cpp
    LateGradients.cpp
    Parts.cpp
    RankPrograms.cpp
    Schedule.cpp
    SchedulePipeline.cpp
    SplitStages.cpp
    StageFlow.cpp
    Timetable.cpp)
