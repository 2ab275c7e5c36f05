// Dialects that let the parser take StableHLO's generic form.

#include "graph/Conversion/StablehloToGraph/Passes.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

namespace mlir::graph::hlo {
namespace {

constexpr StringLiteral standInNames[] = {"stablehlo", "chlo", "sdy"};

class StandIn final : public Dialect {
public:
  StandIn(StringRef name, MLIRContext *context, TypeID id)
      : Dialect(name, context, id) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(),
                           type ? type : NoneType::get(getContext()));
  }

  std::optional<ParseOpHook> getParseOperationHook(StringRef) const override {
    static auto refuse = [](OpAsmParser &parser,
                            OperationState &) -> ParseResult {
      return parser.emitError(parser.getNameLoc(),
                              "is in StableHLO's own syntax, but only the "
                              "generic form is read. Convert the file with "
                              "graph-import, or with stablehlo-opt "
                              "--mlir-print-op-generic");
    };
    return ParseOpHook(refuse);
  }
};

} // namespace
} // namespace mlir::graph::hlo

void graph::registerStablehloStandIns(DialectRegistry &registry) {
  static SelfOwningTypeID ids[std::size(hlo::standInNames)];
  for (auto [name, owned] : llvm::zip_equal(hlo::standInNames, ids))
    registry.insert(
        owned, name, [name, id = TypeID(owned)](MLIRContext *context) {
          return context->getOrLoadDialect(name, id, [&] {
            return std::make_unique<hlo::StandIn>(name, context, id);
          });
        });
}

bool graph::holdsStablehlo(Operation *root) {
  auto find = [](Operation *op) {
    return llvm::is_contained(hlo::standInNames,
                              op->getName().getDialectNamespace())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return root->hasAttr(partitionsMark) || root->walk(find).wasInterrupted();
}
