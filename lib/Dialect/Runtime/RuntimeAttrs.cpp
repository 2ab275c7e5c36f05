// The options of routines: their rules, and their form in a descriptor.

#include "Options.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::rt;

#include "graph/Dialect/Runtime/RuntimeEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "graph/Dialect/Runtime/RuntimeAttrs.cpp.inc"

using AllOptions = std::tuple<
#define GET_ATTRDEF_LIST
#include "graph/Dialect/Runtime/RuntimeAttrs.cpp.inc"
    >;

void RuntimeDialect::addOptionAttributes() {
  std::apply([&](auto... none) { addAttributes<decltype(none)...>(); },
             AllOptions());
}

static LogicalResult verifyBeta(ErrorEmitter emitError, int64_t beta) {
  if (beta != 0 && beta != 1)
    return emitError() << "beta must be 0 or 1, but is " << beta;
  return success();
}

/// Pads come in pairs and may be 0. The other lists count elements.
static LogicalResult verifyWindowList(ErrorEmitter emitError, StringRef name,
                                      ArrayRef<int64_t> list, Format format) {
  size_t axes = stringifyFormat(format).size() - 2;
  size_t length = name == "pads" ? 2 * axes : axes;
  int64_t least = name == "pads" ? 0 : 1;
  if (list.size() != length ||
      llvm::any_of(list, [&](int64_t number) { return number < least; }))
    return emitError() << name << " must be " << length
                       << " numbers of at least " << least << " in "
                       << stringifyFormat(format) << ", but is [" << list
                       << "]";
  return success();
}

LogicalResult ConvolutionOptionsAttr::verify(ErrorEmitter emitError,
                                             int64_t beta, Format format,
                                             DenseI64ArrayAttr strides,
                                             DenseI64ArrayAttr pads,
                                             DenseI64ArrayAttr dilations,
                                             int64_t groups) {
  if (groups < 1)
    return emitError() << "groups must be positive, but is " << groups;
  return success(
      succeeded(verifyBeta(emitError, beta)) &&
      succeeded(verifyWindowList(emitError, "strides", strides, format)) &&
      succeeded(verifyWindowList(emitError, "pads", pads, format)) &&
      succeeded(verifyWindowList(emitError, "dilations", dilations, format)));
}

LogicalResult MatmulOptionsAttr::verify(ErrorEmitter emitError, int64_t beta,
                                        bool, bool) {
  return verifyBeta(emitError, beta);
}

LogicalResult PoolingOptionsAttr::verify(ErrorEmitter emitError, int64_t beta,
                                         Format format,
                                         DenseI64ArrayAttr kernel,
                                         DenseI64ArrayAttr strides,
                                         DenseI64ArrayAttr pads) {
  return success(
      succeeded(verifyBeta(emitError, beta)) &&
      succeeded(verifyWindowList(emitError, "kernel", kernel, format)) &&
      succeeded(verifyWindowList(emitError, "strides", strides, format)) &&
      succeeded(verifyWindowList(emitError, "pads", pads, format)));
}

using MaybeNumber = std::optional<int64_t>;

LogicalResult CollectiveOptionsAttr::verify(
    ErrorEmitter emitError, int64_t, bool, DenseI64ArrayAttr groups,
    int64_t count, int64_t size, std::optional<Reduction>, MaybeNumber,
    MaybeNumber, MaybeNumber, MaybeNumber root, MaybeNumber, MaybeNumber,
    MaybeNumber, MaybeNumber, StringRef, int64_t, int64_t, int64_t) {
  if (size < 1 || groups.size() % size != 0 || groups.size() / size != count)
    return emitError() << "groups must be " << count << " rows of " << size
                       << " ranks, but has " << groups.size() << " ranks";
  if (root && (*root < 0 || *root >= size))
    return emitError() << "root must be a position in a group of " << size
                       << ", but is " << *root;
  return success();
}

namespace {

/// Turns a parameter into its value in a descriptor, or null if it has none.
struct Encoder : Builder {
  using Builder::Builder;

  Attribute encode(int64_t number) { return getI64IntegerAttr(number); }
  Attribute encode(DenseI64ArrayAttr list) { return list; }
  Attribute encode(FloatAttr real) {
    return real ? Attribute(real) : getStringAttr("auto");
  }
  Attribute encode(StringRef word) { return getStringAttr(word); }
  /// In hexadecimal, no text of the user's can pass for a descriptor's syntax.
  Attribute encode(StringAttr text) {
    return getStringAttr("x" + llvm::toHex(text.getValue()));
  }
  Attribute encode(Format format) { return encode(stringifyEnum(format)); }
  Attribute encode(Reduction kind) { return encode(stringifyEnum(kind)); }
  template <typename T>
  Attribute encode(std::optional<T> value) {
    return value ? encode(*value) : Attribute();
  }
};

/// The inverse, as far as the value allows.
struct Decoder {
  template <typename T>
    requires std::is_integral_v<T>
  void decode(T &number) const {
    if (auto integer = dyn_cast_or_null<IntegerAttr>(value))
      number = static_cast<T>(integer.getValue().trySExtValue().value_or(0));
  }
  void decode(DenseI64ArrayAttr &list) const {
    list = dyn_cast_or_null<DenseI64ArrayAttr>(value);
  }
  void decode(FloatAttr &real) const {
    real = dyn_cast_or_null<FloatAttr>(value);
  }
  void decode(StringRef &word) const { word = getWord(); }
  void decode(StringAttr &text) const {
    std::string bytes;
    llvm::tryGetFromHex(getWord().substr(1), bytes);
    text = StringAttr::get(context, bytes);
  }
  template <typename T>
    requires std::is_enum_v<T>
  void decode(T &kind) const {
    kind = rt::symbolizeEnum<T>(getWord()).value_or(T());
  }
  template <typename T>
  void decode(std::optional<T> &parameter) const {
    if (value)
      decode(parameter.emplace());
  }
  StringRef getWord() const {
    auto word = dyn_cast_or_null<StringAttr>(value);
    return word ? word.getValue() : StringRef();
  }

  MLIRContext *context;
  Attribute value;
};

} // namespace

template <typename Options>
concept HasParameters = requires { Options::keys; };

/// Calls `visit` with a null attribute of each kind of options.
template <typename Visit>
static void forEachKind(Visit visit) {
  std::apply([&](auto... none) { (visit(none), ...); }, AllOptions());
}

template <typename Options>
static DictionaryAttr
encodeParameters(MLIRContext *context,
                 const typename Options::ImplType::KeyTy &parameters) {
  Encoder encoder(context);
  NamedAttrList encoded;
  const StringLiteral *key = Options::keys;
  auto add = [&](StringRef name, Attribute value) {
    // The runtime only asks whether these two are there.
    bool isLeftOut = (name == "start" || name == "infer") &&
                     cast<IntegerAttr>(value).getInt() == 0;
    if (value && !isLeftOut)
      encoded.append(name, value);
  };
  std::apply([&](auto... each) { (add(*key++, encoder.encode(each)), ...); },
             parameters);
  return encoded.getDictionary(context);
}

DictionaryAttr rt::encodeOptions(Attribute options) {
  auto encoded = DictionaryAttr::get(options.getContext());
  forEachKind([&]<typename Options>(Options) {
    if constexpr (HasParameters<Options>)
      if (auto typed = dyn_cast<Options>(options))
        encoded = encodeParameters<Options>(options.getContext(),
                                            typed.getImpl()->getAsKey());
  });
  return encoded;
}

/// Only attention's scale may be left to the runtime.
template <typename Options, typename T>
static bool isMissing(T parameter) {
  if constexpr (std::is_base_of_v<Attribute, T>)
    return !parameter && !std::is_same_v<Options, AttentionOptionsAttr>;
  else
    return false;
}

Attribute rt::decodeOptions(DictionaryAttr encoded, ErrorEmitter emitError) {
  MLIRContext *context = encoded.getContext();
  if (encoded.empty())
    return NoOptionsAttr::get(context);
  std::optional<Attribute> decoded;
  forEachKind([&]<typename Options>(Options) {
    if constexpr (HasParameters<Options>) {
      if (decoded || !llvm::is_contained(Options::keys,
                                         encoded.begin()->getName().strref()))
        return;
      typename Options::ImplType::KeyTy parameters;
      const StringLiteral *key = Options::keys;
      std::apply(
          [&](auto &...each) {
            (Decoder{context, encoded.get(*key++)}.decode(each), ...);
            // The way back shows any key or value that was lost or made up.
            if (!(isMissing<Options>(each) || ...) &&
                encodeParameters<Options>(context, parameters) == encoded)
              decoded = Options::getChecked(emitError, context, each...);
          },
          parameters);
    }
  });
  if (!decoded)
    emitError() << "no routine has the options " << encoded;
  return decoded.value_or(Attribute());
}

void rt::printOptions(AsmPrinter &printer, Attribute options) {
  forEachKind([&]<typename Options>(Options) {
    if constexpr (HasParameters<Options>)
      if (auto typed = dyn_cast<Options>(options))
        typed.print(printer);
  });
}
