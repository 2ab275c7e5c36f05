// Breaks the long lines of printed IR.

#include "graph/Support/LineWrapper.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using graph::LineWrapper;

constexpr size_t longestWholeLine = 400, filledWidth = 100, hangingIndent = 4;

namespace {

/// A place at which a line may be broken.
struct LineBreak {
  enum Kind {
    /// After a comma. Taken if the item does not fit.
    Item,
    /// Before `%name: type`. Always taken.
    Argument,
    /// Before an op's `:` or `->`. Always taken.
    Types
  };

  Kind kind;
  /// Where the next line would begin.
  size_t position;
  /// The number of open brackets.
  size_t depth;
};

/// Finds the breaks of one line.
class BreakFinder {
public:
  explicit BreakFinder(StringRef line) : line(line) {
    for (size_t index = 0; index < line.size(); ++index) {
      if (line.substr(index).starts_with("//"))
        break;
      if (line[index] == '"') {
        index = findEndOfString(index);
        continue;
      }
      ++unquoted;
      followBrackets(index);
      if (!verbatimDepth)
        addBreakAfter(index);
    }
  }

  SmallVector<LineBreak> breaks;
  /// The number of characters outside strings and comments.
  size_t unquoted = 0;

private:
  size_t findEndOfString(size_t index) const {
    for (++index; index < line.size() && line[index] != '"'; ++index)
      index += line[index] == '\\';
    return index;
  }

  static bool isInName(char c) {
    return llvm::isAlnum(c) || StringRef("_.$-").contains(c);
  }

  /// An unregistered dialect's type or attribute keeps its body as text.
  bool followsForeignName(size_t index) const {
    size_t begin = index;
    while (begin > 0 && isInName(line[begin - 1]))
      --begin;
    return begin > 0 && StringRef("!#").contains(line[begin - 1]) &&
           !line.substr(begin).starts_with("graph.");
  }

  void followBrackets(size_t index) {
    char c = line[index];
    if (StringRef("([{<").contains(c)) {
      if (line.substr(index).starts_with("<="))
        return;
      open.push_back(c);
      if (!verbatimDepth && c == '<' && followsForeignName(index))
        verbatimDepth = open.size();
      return;
    }
    if (open.empty())
      return;
    if (c == '>' ? open.back() == '<' && line[index - 1] != '-'
                 : StringRef(")]}").contains(c))
      open.pop_back();
    if (open.size() < verbatimDepth)
      verbatimDepth = 0;
  }

  void addBreakAfter(size_t index) {
    StringRef rest = line.substr(index + 1);
    bool followsComma = line.take_front(index + 1).ends_with(", ");
    bool isArgument = rest.starts_with("%") &&
                      rest.drop_front().drop_while(isInName).starts_with(": ");
    if (isArgument && (followsComma || line[index] == '('))
      breaks.push_back({LineBreak::Argument, index + 1, open.size()});
    else if (followsComma)
      breaks.push_back({LineBreak::Item, index + 1, open.size()});
    else if (line[index] == ' ' && open.empty() &&
             (rest.starts_with(": ") || rest.starts_with("-> ")))
      breaks.push_back({LineBreak::Types, index + 1, 0});
  }

  StringRef line;
  SmallVector<char> open;
  /// The depth from which nothing may be broken, or 0.
  size_t verbatimDepth = 0;
};

} // namespace

/// Whether the text from the first of `breaks` to the next that is no deeper
/// ends by `limit`.
static bool endsBy(ArrayRef<LineBreak> breaks, size_t lineSize, size_t limit) {
  for (const LineBreak &next : breaks.drop_front()) {
    size_t end = next.position - 1;
    if (end > limit || next.depth <= breaks.front().depth)
      return end <= limit;
  }
  return lineSize <= limit;
}

static void writeWrapped(StringRef line, raw_ostream &out) {
  if (line.size() <= longestWholeLine) {
    out << line;
    return;
  }
  BreakFinder found(line);
  if (found.unquoted <= longestWholeLine)
    found.breaks.clear();

  size_t margin = line.find_first_not_of(' ') + hangingIndent;
  size_t begin = 0, indent = 0;
  for (ArrayRef rest = found.breaks; !rest.empty(); rest = rest.drop_front()) {
    const LineBreak &here = rest.front();
    size_t limit = begin + filledWidth - std::min(indent, filledWidth / 2);
    if (here.kind == LineBreak::Item && endsBy(rest, line.size(), limit))
      continue;
    out << line.slice(begin, here.position).rtrim(' ') << '\n';
    begin = here.position;
    // So `:` and `->` stand out to the left of their lists.
    indent = here.kind == LineBreak::Types ? margin - 2 : margin;
    out.indent(indent);
  }
  out << line.substr(begin);
}

LineWrapper::~LineWrapper() { writeWrapped(line, out); }

void LineWrapper::write_impl(const char *data, size_t size) {
  received += size;
  StringRef text(data, size);
  for (size_t end = text.find('\n'); end != StringRef::npos;
       end = text.find('\n')) {
    line += text.take_front(end);
    writeWrapped(line, out);
    out << '\n';
    line.clear();
    text = text.drop_front(end + 1);
  }
  line += text;
}
