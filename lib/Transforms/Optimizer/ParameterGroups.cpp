// Reads the groups of --attach-optimizer.

#include "ParameterGroups.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::graph;

namespace {
struct RuleSpelling {
  StringLiteral name;
  UpdateRule rule;
  StringLiteral flags;
};
} // namespace

constexpr RuleSpelling ruleSpellings[] = {
    {"sgd", UpdateRule::Sgd, "maximize"},
    {"momentum", UpdateRule::Momentum, "nesterov, maximize"},
    {"adam", UpdateRule::Adam, "decoupled, amsgrad, maximize"},
    {"keep", UpdateRule::Keep, ""}};

static FailureOr<ParameterGroup> readGroup(StringRef text, Location loc) {
  auto [words, numbers] = text.split(':');
  auto [name, flags] = words.split('+');
  const RuleSpelling *spelling = llvm::find_if(
      ruleSpellings, [&](const RuleSpelling &own) { return own.name == name; });
  if (spelling == std::end(ruleSpellings))
    return emitError(loc) << "a group's rule must be sgd, momentum, adam or "
                             "keep, but is '"
                          << name << "'";
  ParameterGroup group{spelling->rule, {}, {}};
  flags.split(group.flags, '+', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef flag : group.flags)
    if (!llvm::is_contained(llvm::split(spelling->flags, ", "), flag))
      return emitError(loc) << "rule '" << name << "' has no flag '" << flag
                            << "'; its flags are [" << spelling->flags << "]";
  if (numbers.empty())
    return group;
  for (StringRef number : llvm::split(numbers, ':'))
    if (number.getAsInteger(10, group.parameters.emplace_back()))
      return emitError(loc) << "a group lists numbers of arguments, but has '"
                            << number << "'";
  return group;
}

FailureOr<SmallVector<ParameterGroup>>
graph::readParameterGroups(ArrayRef<std::string> texts,
                           const SetVector<unsigned> &trained, Location loc) {
  SmallVector<ParameterGroup> groups;
  DenseSet<unsigned> named;
  for (StringRef text : texts) {
    FailureOr<ParameterGroup> group = readGroup(text, loc);
    if (failed(group))
      return failure();
    for (unsigned parameter : group->parameters) {
      if (!llvm::is_contained(trained, parameter))
        return emitError(loc) << "no result of @main is marked as the gradient "
                                 "of argument "
                              << parameter;
      if (!named.insert(parameter).second)
        return emitError(loc)
               << "the groups name argument " << parameter << " twice";
    }
    groups.push_back(std::move(*group));
  }
  for (ParameterGroup &group : groups)
    if (group.parameters.empty())
      for (unsigned parameter : trained)
        if (named.insert(parameter).second)
          group.parameters.push_back(parameter);
  return groups;
}
