// Reads PTX text token by token.

#include "Scanner.h"

#include "Opcode.h"

#include <algorithm>
#include <charconv>
#include <utility>

using namespace standin::ptx;

static bool isDigit(char c) { return c >= '0' && c <= '9'; }

static bool isInWord(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         c == '_' || c == '.' || c == '%' || c == '$';
}

std::string_view Scanner::take() {
  while (!rest.empty() && (rest[0] <= ' ' || rest.starts_with("//")))
    rest.remove_prefix(rest[0] == '/' ? std::min(rest.find('\n'), rest.size())
                                      : 1);
  size_t length = std::ranges::find_if_not(rest, isInWord) - rest.begin();
  std::string_view next = rest.substr(0, std::max<size_t>(length, 1));
  rest.remove_prefix(next.size());
  return std::exchange(token, next);
}

bool Scanner::takeIf(std::string_view expected) {
  if (token != expected)
    return false;
  take();
  return true;
}

void Scanner::expect(std::string_view expected) {
  if (!takeIf(expected))
    fail("expected '", expected, "', but found '", token, "'");
}

bool Scanner::isAtNumber() const {
  return token == "-" || (!token.empty() && isDigit(token[0]));
}

Bits Scanner::takeNumber() {
  bool isNegative = takeIf("-");
  std::string_view word = take(), digits = word;
  bool isHex = word.size() > 2 && word[0] == '0' &&
               std::string_view("xXfFdD").find(word[1]) != word.npos;
  if (isHex)
    digits.remove_prefix(2);
  if (digits.ends_with('U'))
    digits.remove_suffix(1);
  int base = isHex ? 16 : word.starts_with('0') ? 8 : 10;
  Bits value = 0;
  const char *end = digits.data() + digits.size();
  auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error != std::errc() || stop != end)
    fail("unknown number '", word, "'");
  return isNegative ? -value : value;
}

Declaration Scanner::takeDeclaration() {
  Declaration declared;
  while (token.starts_with('.')) {
    std::string_view word = take();
    if (word == ".align") {
      // After `.ptr`, it describes the memory that is pointed to.
      if (Bits alignment = takeNumber(); !declared.isPointer)
        declared.alignment = alignment;
    } else if (word == ".ptr") {
      declared.isPointer = true;
    } else if (std::optional<Type> type = parseType(word.substr(1))) {
      declared.elementBytes = type->width / 8 << type->isPair;
    } else if (word != ".global" || !declared.isPointer) {
      fail("unknown attribute '", word, "'");
    }
  }
  declared.name = take();
  if (takeIf("[")) {
    declared.count = takeNumber();
    expect("]");
  }
  if (!declared.getBytes())
    fail("'", declared.name, "' has no size");
  declared.alignment = std::max(declared.alignment, declared.elementBytes);
  return declared;
}

void Scanner::skipPast(std::string_view last) {
  while (!token.empty() && token != last)
    take();
  expect(last);
}

std::string_view Scanner::peekStatement() const {
  std::string_view text(token.data(), token.size() + rest.size());
  return text.substr(0, text.find_first_of(";\n"));
}
