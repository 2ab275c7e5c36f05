// StableHLO's and CHLO's elementwise ops.

#include "Site.h"
#include "graph/Dialect/Composites/ActivationOps.h"
#include "graph/Dialect/MathOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Traits.h"

namespace mlir::graph::hlo {

static bool isFloat(Expr x) { return isa<FloatType>(x.getElementType()); }
static int getBits(Expr x) {
  return static_cast<int>(x.getElementType().getIntOrFloatBitWidth());
}

/// An upstream op on integers, for what the dialect has no op.
template <typename Op>
static Expr onBits(Expr a, Expr b) {
  expr::Expansion &e = *a.expansion;
  Numbers shape;
  if (!e.require(!isFloat(a) && a.getElementType() == b.getElementType() &&
                     OpTrait::util::getBroadcastedShape(a.getShape(),
                                                        b.getShape(), shape),
                 "needs integers of one type"))
    return a;
  Value left = broadcastTo(a, shape).value, right = broadcastTo(b, shape).value;
  return e.read(Op::create(e.getBuilder(), left, right).getResult());
}

template <typename Op>
static Expr recast(Expr x, Type element) {
  return x.expansion->read(Op::create(x.expansion->getBuilder(),
                                      getTensorType(x.value).clone(element),
                                      x.value)
                               .getResult());
}

/// A signed integer that is ordered as the unsigned one is; and the way back.
static Expr flipSignBit(Expr x) {
  return onBits<arith::XOrIOp>(x, x.constant(-std::ldexp(1, getBits(x) - 1)));
}

Expr convertElements(Expr x, bool fromUnsigned, Type element) {
  Type i64 = x.expansion->getIndexType();
  if (fromUnsigned && isa<FloatType>(element))
    return recast<arith::UIToFPOp>(x, element);
  if (fromUnsigned && getBits(x) < 64)
    x = recast<arith::ExtUIOp>(x, i64);
  if (!element.isUnsignedInteger())
    return x.to(element);
  auto signless =
      IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth());
  if (!isFloat(x))
    return x.to(signless);
  // Floats saturate. Of 64 bits, a signed cast reaches only half.
  x = maximum(x.to(Float64Type::get(element.getContext())), 0);
  if (signless.getWidth() < 64)
    return minimum(x, std::ldexp(1, int(signless.getWidth())) - 1)
        .to(i64)
        .to(signless);
  return select(x >= 0x1p63, flipSignBit((x - 0x1p63).to(i64)), x.to(i64));
}

static Expr toBits(Expr x) {
  return recast<arith::BitcastOp>(
      x, x.expansion->getBuilder().getIntegerType(getBits(x)));
}

Expr toOrderedInteger(Expr x, bool isUnsigned) {
  if (isUnsigned)
    return flipSignBit(x);
  if (!isFloat(x))
    return getBits(x) == 1 ? x.to(x.expansion->getBuilder().getI8Type()) : x;
  // Negative floats are ordered as the complements of their magnitudes.
  x = toBits(x);
  return select(x < 0, -1 - flipSignBit(x), x);
}

static Expr findNextAfter(Site &site) {
  Expr x = site.inputs[0], goal = site.inputs[1];
  if (!site.require(isFloat(x), "needs floats"))
    return x;
  Expr bits = toBits(x);
  bits = select(x == 0, select(goal < 0, flipSignBit(bits.constant(1)), 1),
                select((goal > x) == (x > 0), bits + 1, bits - 1));
  Expr next = recast<arith::BitcastOp>(bits, x.getElementType());
  return select(x == goal, goal, select((x == x) & (goal == goal), next, NAN));
}

/// Rounds to the nearest, and ties to even. The narrow format has no
/// subnormals.
static Expr reducePrecision(Site &site) {
  Expr x = site.inputs[0], y = x;
  if (!site.require(isFloat(x), "needs floats"))
    return x;
  auto type = cast<FloatType>(x.getElementType());
  int64_t mantissa = type.getFPMantissaWidth() - 1,
          dropped =
              mantissa - site.getNumber("mantissa_bits", 0, 0, Site::maxNumber),
          exponent = site.getNumber("exponent_bits", 1, 1, Site::maxNumber);
  if (dropped > 0) {
    Expr bits = toBits(x);
    double unit = std::ldexp(1, int(dropped));
    Expr isOdd = onBits<arith::AndIOp>(bits, bits.constant(unit)) != 0;
    bits = bits + select(isOdd, bits.constant(unit / 2), unit / 2 - 1);
    y = recast<arith::BitcastOp>(
        onBits<arith::AndIOp>(bits, bits.constant(-unit)), type);
    y = select(x == x, y, x);
  }
  if (exponent < getBits(x) - 1 - mantissa) {
    int bias = (1 << (exponent - 1)) - 1;
    y = select(abs(y) >= std::ldexp(2, bias), y * INFINITY,
               select(abs(y) < std::ldexp(2, -bias), y * 0, y));
  }
  return y;
}

static Expr bitcast(Site &site) {
  Type element = getElementTypeOrSelf(dropSign(site.getType()));
  Expr x = site.inputs[0];
  if (!site.require(int(element.getIntOrFloatBitWidth()) == getBits(x),
                    "is imported only between types of one width"))
    return x;
  return recast<arith::BitcastOp>(x, element);
}

static Expr compareElements(Site &site) {
  auto order = [&](Expr x) {
    return isFloat(x) &&
                   !StringRef(site.getText("compare_type")).contains("TOTAL")
               ? x
               : toOrderedInteger(x, site.isUnsigned());
  };
  std::string predicate = StringRef(site.getText("comparison_direction"))
                              .rtrim('>')
                              .take_back(2)
                              .lower();
  if (!site.require(
          llvm::is_contained({"eq", "ne", "lt", "le", "gt", "ge"}, predicate),
          "needs a comparison_direction"))
    return site.inputs[0];
  return site.e.create<CompareOp>(
      {order(site.inputs[0]), order(site.inputs[1])},
      NamedAttribute("predicate",
                     site.e.getBuilder().getStringAttr(predicate)));
}

template <bool IsMaximum>
static Expr chooseExtreme(Site &site, Expr a, Expr b) {
  if (getBits(a) == 1)
    return IsMaximum ? site.e.create<LogicalOrOp>({a, b}) : a & b;
  if (site.isUnsigned())
    return IsMaximum ? onBits<arith::MaxUIOp>(a, b)
                     : onBits<arith::MinUIOp>(a, b);
  return IsMaximum ? maximum(a, b) : minimum(a, b);
}

/// As in XLA, an integer division by 0 gives all ones, and leaves the dividend.
static Expr divideElements(Site &site, Expr a, Expr b) {
  if (isFloat(a))
    return a / b;
  Expr divisor = select(b == 0, 1, b);
  return select(b == 0, -1,
                site.isUnsigned() ? onBits<arith::DivUIOp>(a, divisor)
                                  : a / divisor);
}

static Expr findRemainder(Site &site, Expr a, Expr b) {
  return isFloat(a) ? site.e.create<FmodOp>({a, b})
                    : a - divideElements(site, a, b) * b;
}

static Expr raiseElements(Site &site, Expr base, Expr exponent) {
  if (isFloat(base))
    return pow(base, exponent);
  Expr power = base.constant(1), square = base, rest = exponent;
  for (int bit = 0; bit < getBits(base); ++bit) {
    power = select(onBits<arith::AndIOp>(rest, rest.constant(1)) != 0,
                   power * square, power);
    square = square * square;
    rest = onBits<arith::ShRUIOp>(rest, rest.constant(1));
  }
  return site.isUnsigned()
             ? power
             : select((exponent < 0) & (abs(base) != 1), 0, power);
}

/// A count past the width shifts all bits out.
template <typename Op>
static Expr shiftElements(Site &, Expr x, Expr count) {
  Expr fits = (count >= 0) & (count < getBits(x));
  Expr shifted = onBits<Op>(x, select(fits, count, getBits(x) - 1));
  return std::is_same_v<Op, arith::ShRSIOp> ? shifted
                                            : select(fits, shifted, 0);
}

void addElementwiseRules(Rules &rules) {
  auto add = [&](StringRef name, unsigned operands, auto convert) {
    rules[name] = {[=](Site &site) { return Results{convert(site)}; }, operands,
                   0, /*isElementwise=*/true};
  };
  auto binary = [&](StringRef name, auto convert) {
    add(("stablehlo." + name).str(), 2, [=](Site &site) {
      return convert(site, site.inputs[0], site.inputs[1]);
    });
  };
  auto direct = [&]<typename Op>(StringRef name, Op, unsigned operands = 1) {
    add(name, operands, [=](Site &site) {
      return site.e.create<Op>(ArrayRef(site.inputs).take_front(operands));
    });
  };
  auto upstream = [&]<typename Op>(StringRef name, Op, bool takesFloats) {
    add(name, 1, [=](Site &site) {
      Expr x = site.inputs[0];
      if (!site.require(isFloat(x) == takesFloats,
                        "has the wrong element type"))
        return x;
      return site.e.read(Op::create(site.e.getBuilder(), x.value).getResult());
    });
  };

  direct("stablehlo.abs", AbsOp());
  direct("stablehlo.atan2", Atan2Op(), 2);
  direct("stablehlo.cosine", CosOp());
  direct("stablehlo.exponential", ExpOp());
  direct("stablehlo.exponential_minus_one", Expm1Op());
  direct("stablehlo.floor", FloorOp());
  direct("stablehlo.log", LogOp());
  direct("stablehlo.log_plus_one", Log1pOp());
  direct("stablehlo.logistic", SigmoidOp());
  direct("stablehlo.negate", NegOp());
  direct("stablehlo.rsqrt", RsqrtOp());
  direct("stablehlo.select", SelectOp(), 3);
  direct("stablehlo.sine", SinOp());
  direct("stablehlo.sqrt", SqrtOp());
  direct("stablehlo.subtract", SubOp(), 2);
  direct("stablehlo.tanh", TanhOp());
  direct("chlo.erf", ErfOp());
  direct("chlo.erfc", ErfcOp());
  upstream("stablehlo.count_leading_zeros", math::CountLeadingZerosOp(), false);
  upstream("stablehlo.popcnt", math::CtPopOp(), false);
  upstream("stablehlo.round_nearest_afz", math::RoundOp(), true);
  upstream("stablehlo.round_nearest_even", math::RoundEvenOp(), true);

  binary("add", [](Site &site, Expr a, Expr b) {
    return getBits(a) == 1 ? chooseExtreme<true>(site, a, b) : a + b;
  });
  binary("multiply", [](Site &, Expr a, Expr b) {
    return getBits(a) == 1 ? a & b : a * b;
  });
  binary("and", [](Site &, Expr a, Expr b) {
    return getBits(a) == 1 ? a & b : onBits<arith::AndIOp>(a, b);
  });
  binary("or", [](Site &site, Expr a, Expr b) {
    return getBits(a) == 1 ? chooseExtreme<true>(site, a, b)
                           : onBits<arith::OrIOp>(a, b);
  });
  binary("xor",
         [](Site &, Expr a, Expr b) { return onBits<arith::XOrIOp>(a, b); });
  binary("divide", divideElements);
  binary("maximum", chooseExtreme<true>);
  binary("minimum", chooseExtreme<false>);
  binary("power", raiseElements);
  binary("remainder", findRemainder);
  binary("shift_left", shiftElements<arith::ShLIOp>);
  binary("shift_right_arithmetic", shiftElements<arith::ShRSIOp>);
  binary("shift_right_logical", shiftElements<arith::ShRUIOp>);

  add("stablehlo.bitcast_convert", 1, bitcast);
  add("stablehlo.compare", 2, compareElements);
  add("stablehlo.clamp", 3, [](Site &site) {
    return chooseExtreme<false>(
        site, chooseExtreme<true>(site, site.inputs[1], site.inputs[0]),
        site.inputs[2]);
  });
  add("stablehlo.convert", 1, [](Site &site) {
    return convertElements(site.inputs[0], site.isUnsigned(),
                           site.getType().getElementType());
  });
  add("stablehlo.is_finite", 1,
      [](Site &site) { return abs(site.inputs[0]) < INFINITY; });
  add("stablehlo.not", 1, [](Site &site) {
    Expr x = site.inputs[0];
    return getBits(x) == 1 ? site.e.create<LogicalNotOp>(x) : -1 - x;
  });
  add("stablehlo.sign", 1, [](Site &site) {
    Expr x = site.inputs[0];
    return select(x > 0, 1, select(x < 0, -1, x));
  });
  add("stablehlo.reduce_precision", 1, reducePrecision);
  add("chlo.next_after", 2, findNextAfter);
  add("chlo.square", 1,
      [](Site &site) { return site.inputs[0] * site.inputs[0]; });
}

} // namespace mlir::graph::hlo
