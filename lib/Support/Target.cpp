// The names of the targets.

#include "graph/Support/Target.h"

using namespace mlir;

StringRef graph::getTargetName(Target target) {
  switch (target) {
  case Target::Cpu:
    return "cpu";
  case Target::Cuda:
    return "cuda";
  case Target::Reference:
    return "reference";
  }
  llvm_unreachable("unknown target");
}

std::optional<graph::Target> graph::parseTarget(StringRef name) {
  for (Target target : {Target::Cpu, Target::Cuda, Target::Reference})
    if (name == getTargetName(target))
      return target;
  return std::nullopt;
}
