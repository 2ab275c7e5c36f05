// Shardy's meshes and shardings, as the dialect's marks.

#include "Site.h"
#include "graph/Dialect/Composites/TensorOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ScopedPrinter.h"

namespace mlir::graph::hlo {

constexpr StringLiteral plainAxesRule =
    "is imported only with whole axes of one mesh, in the devices' own order";

/// Of a text such as `#sdy.sharding<@mesh, [{"a", "b"}, {?}]>`, or null.
static ArrayAttr readLayout(Attribute sharding) {
  std::string text = llvm::to_string(sharding);
  SmallVector<StringRef, 8> parts;
  if (!llvm::Regex(
           R"(^#sdy.sharding<@[^,]*, \[((\{("[^"\]*"|[?, ])*\}(p[0-9]+)?(, )?)*)\](, replicated=\{[^}]*\})?>$)")
           .match(text, &parts))
    return nullptr;
  Builder builder(sharding.getContext());
  SmallVector<Attribute> dimensions;
  SmallVector<StringRef> axes;
  for (StringRef rest = parts[1]; !rest.empty();) {
    if (rest.consume_front("\"")) {
      std::tie(axes.emplace_back(), rest) = rest.split('"');
      continue;
    }
    if (rest.front() == '}')
      dimensions.push_back(
          axes.empty() ? Attribute(builder.getStringAttr("None"))
                       : builder.getStrArrayAttr(std::exchange(axes, {})));
    rest = rest.drop_front();
  }
  return builder.getArrayAttr(dimensions);
}

static LogicalResult importMesh(Operation *mesh, ModuleOp module) {
  std::string text =
      mesh->getAttr("mesh") ? llvm::to_string(mesh->getAttr("mesh")) : "";
  StringRef rest = text;
  Builder builder(module);
  SmallVector<Attribute> axes;
  int64_t devices = 1;
  rest.consume_front("#sdy.mesh<[");
  while (rest.consume_front("\"")) {
    auto [name, after] = rest.split("\"=");
    int32_t size = 0;
    if (after.consumeInteger(10, size) || size < 1 ||
        (devices *= size) > Site::maxNumber)
      return mesh->emitOpError("has a size out of range");
    axes.push_back(builder.getArrayAttr(
        {builder.getStringAttr(name), builder.getI64IntegerAttr(size)}));
    rest = after.ltrim(", ");
  }
  if (rest != "]>" || (!axes.empty() && module->hasAttr(marks::mesh)))
    return mesh->emitOpError(plainAxesRule);
  if (!axes.empty()) {
    module->setAttr(marks::mesh, builder.getArrayAttr(axes));
    module->setAttr(marks::devices, builder.getI64IntegerAttr(devices));
  }
  return success();
}

LogicalResult importShardings(ModuleOp module) {
  bool isSound = true;
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (op.getName().getStringRef() == "sdy.mesh") {
      isSound &= succeeded(importMesh(&op, module));
      op.erase();
    }
  StringAttr name = StringAttr::get(module.getContext(), "sdy.sharding");
  for (auto function : module.getOps<func::FuncOp>()) {
    auto convert = [&](Attribute sharding) -> Attribute {
      ArrayAttr layout = sharding ? readLayout(sharding) : nullptr;
      if (sharding && !layout) {
        function.emitError() << sharding << " " << plainAxesRule;
        isSound = false;
      }
      return function.isPublic() && module->hasAttr(marks::mesh) ? layout
                                                                 : nullptr;
    };
    for (unsigned number : llvm::seq(function.getNumArguments()))
      if (Attribute layout = convert(function.removeArgAttr(number, name)))
        function.setArgAttr(number, marks::sharding, layout);
    for (unsigned number : llvm::seq(function.getNumResults()))
      if (Attribute layout = convert(function.removeResultAttr(number, name)))
        function.setResultAttr(number, marks::sharding, layout);
  }
  return success(isSound);
}

static Results importConstraint(Site &site) {
  Attribute sharding = site.op->getAttr("sharding");
  ArrayAttr layout = sharding ? readLayout(sharding) : nullptr;
  if (!site.require(bool(layout), plainAxesRule) ||
      !site.op->getParentOfType<ModuleOp>()->hasAttr(marks::mesh))
    return {site.inputs[0]};
  Expr same = site.e.create<IdentityOp>(site.inputs[0]);
  same.value.getDefiningOp()->setAttr(marks::outLayouts,
                                      site.e.getBuilder().getArrayAttr(layout));
  return {same};
}

void addShardingRules(Rules &rules) {
  rules["sdy.sharding_constraint"] = {importConstraint};
}

} // namespace mlir::graph::hlo
