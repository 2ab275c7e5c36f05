// The classes from which one definition makes a composite op.

#ifndef GRAPH_DIALECT_COMPOSITES_COMPOSITE_TD
#define GRAPH_DIALECT_COMPOSITES_COMPOSITE_TD

include "graph/Dialect/GraphBase.td"

def Graph_CompositeOpInterface : OpInterface<"CompositeOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{ An op that is defined by simpler ops. }];
  let methods = [
    InterfaceMethod<[{
        Builds the simpler ops, some of which may be composites. Returns values
        of the results' types. The op must be valid.
      }],
      "::llvm::SmallVector<::mlir::Value>", "expand",
      (ins "::mlir::OpBuilder &":$builder)>,
    StaticInterfaceMethod<"How a `graph.prim` names the op.",
      "::mlir::graph::Spelling", "getSpelling">,
  ];
}

class Graph_CamelCase<string name> {
  defvar letters = "abcdefghijklmnopqrstuvwxyz";
  string text = !foldl(name, !foreach(i, !range(26), !substr(letters, i, 1)),
                       done, c, !subst("_" # c, !toupper(c), done));
}

class Graph_Quoted<list<string> words> {
  string text = !interleave(!foreach(word, words, "\"" # word # "\""), ", ");
}

// An attribute in the custom form: its name, then its value.
class Graph_AttributeClause<string name, Attr attr> {
  bit isRequired = !and(!not(attr.isOptional), !not(!initialized(attr.defaultValue)));
  string text = "`" # name # "` " # !cond(
      !ne(!find(attr.storageType, "FloatAttr"), -1): "custom<Real>($" # name # ")",
      !ne(!find(attr.storageType, "StringAttr"), -1): "custom<Keyword>($" # name # ")",
      true: "$" # name);
}

// What follows from an op's list of operands and attributes.
class Graph_Arguments<dag all> {
  defvar indices = !range(!size(all));
  defvar attrs = !filter(i, indices, !isa<Attr>(!getdagarg<Constraint>(all, i)));
  defvar variadics =
      !filter(i, indices, !isa<Variadic>(!getdagarg<Constraint>(all, i)));
  defvar clauses = !foreach(i, attrs, Graph_AttributeClause<
      !getdagname(all, i), !getdagarg<Attr>(all, i)>);
  defvar optional = !filter(clause, clauses, !not(clause.isRequired));

  int numOperands = !if(!empty(variadics), !sub(!size(all), !size(attrs)), -1);
  list<string> attributeNames = !foreach(i, attrs, !getdagname(all, i));
  string format = "operands " #
      !interleave(!foreach(clause, !filter(c, clauses, c.isRequired), clause.text), " ") #
      !if(!empty(optional), "", " oilist(" #
          !interleave(!foreach(clause, optional, clause.text), " | ") # ")");
  string variables = !interleave(!foreach(i, indices,
      "[[maybe_unused]] auto " # Graph_CamelCase<!getdagname(all, i)>.text #
      " = e.read(op.get" # Graph_CamelCase<"_" # !getdagname(all, i)>.text # "());"), "\n");
}

// A composite. Its `expansion` is also its shape inference and its verifier.
// docs/extending.md describes the fields.
class Graph_CompositeOp<string mnemonic, string text, list<string> spellings = [],
                        list<Trait> traits = [Pure]>
    : Graph_Op<mnemonic, traits # [
        DeclareOpInterfaceMethods<Graph_CompositeOpInterface>,
        DeclareOpInterfaceMethods<InferTypeOpInterface, ["refineReturnTypes"]>]> {
  // C++ that returns the results. Each operand and attribute is a variable, in
  // camel case, and `e` is the Expansion of Expression.h.
  code expansion = ?;
  // How half-precision operands reach it: a member of `Precision`.
  string precision = "Widened";

  // How many operands the prim has (-1: any number), and the attributes that
  // may follow them as constant operands.
  int primOperands = Graph_Arguments<arguments>.numOperands;
  list<string> primAttributes = Graph_Arguments<arguments>.attributeNames;
  // C++ that edits `prim`, a PrimCall of Spelling.h, where it differs from the op.
  code adapt = "";

  let summary = text;
  let assemblyFormat = Graph_Arguments<arguments>.format # Graph_Signature<>.text;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    static expr::Results define(expr::Expansion &e, Adaptor op);
    static ::llvm::LogicalResult infer(Adaptor op, TypeInference &types);
    static bool isCompatibleReturnTypes(::mlir::TypeRange a,
                                        ::mlir::TypeRange b) {
      return areCompatible(a, b);
    }
  }];
  let extraClassDefinition = [{
    expr::Results $cppClass::define(expr::Expansion &e, Adaptor op) {
      using namespace expr;
      e.setPrecision(Precision::}] # precision # ");\n" #
      Graph_Arguments<arguments>.variables # expansion # [{
    }
    ::llvm::LogicalResult $cppClass::infer(Adaptor op, TypeInference &types) {
      return expr::inferFrom(types, [&](expr::Expansion &e) { return define(e, op); });
    }
    ::llvm::SmallVector<::mlir::Value> $cppClass::expand(::mlir::OpBuilder &builder) {
      return expr::expandFrom(builder, *this,
                              [&](expr::Expansion &e) { return define(e, *this); });
    }
    ::llvm::LogicalResult $cppClass::verify() {
      return expr::verifyFrom(*this, [&](expr::Expansion &e) { return define(e, *this); });
    }
    ::llvm::LogicalResult $cppClass::inferReturnTypes(
        ::mlir::MLIRContext *context, std::optional<::mlir::Location> location,
        ::mlir::ValueRange operands, ::mlir::DictionaryAttr attributes,
        ::mlir::OpaqueProperties properties, ::mlir::RegionRange regions,
        ::llvm::SmallVectorImpl<::mlir::Type> &results) {
      return inferResults<$cppClass>(context, location,
          Adaptor(operands, attributes, properties, regions), results);
    }
    // verify() has compared the inferred types with the declared ones.
    ::llvm::LogicalResult $cppClass::refineReturnTypes(
        ::mlir::MLIRContext *, std::optional<::mlir::Location>,
        ::mlir::ValueRange, ::mlir::DictionaryAttr, ::mlir::OpaqueProperties,
        ::mlir::RegionRange, ::llvm::SmallVectorImpl<::mlir::Type> &) {
      return ::mlir::success();
    }
    Spelling $cppClass::getSpelling() {
      return {{}] # Graph_Quoted<spellings>.text # "}, " # primOperands # ", {" #
      Graph_Quoted<primAttributes>.text # "}, [](PrimCall &prim) {" # adapt # "}};}";
}

// As Graph_Pointwise, whose file would bring its interfaces into this one's output.
def Graph_CompositePointwise : NativeOpTrait<"Pointwise"> {
  let cppNamespace = "::mlir::graph";
}

// A composite of one result that works element by element. Its operands have
// one element type, to which its result is rounded.
class Graph_PointwiseCompositeOp<string mnemonic, string text, list<string> spellings>
    : Graph_CompositeOp<mnemonic, text, spellings, [Pure, Graph_CompositePointwise]> {
  let results = (outs Graph_NumberTensor:$result);
  let precision = "Uniform";
}

class Graph_RealAttr<string value>
    : DefaultValuedAttr<F64Attr, "::llvm::APFloat(" # value # ")">;

#endif // GRAPH_DIALECT_COMPOSITES_COMPOSITE_TD
