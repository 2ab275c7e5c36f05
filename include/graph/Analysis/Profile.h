// The measured times of a step's ops beside their bounds, and their file.

#ifndef GRAPH_ANALYSIS_PROFILE_H
#define GRAPH_ANALYSIS_PROFILE_H

#include "mlir/IR/Location.h"
#include "llvm/Support/JSON.h"

#include <map>
#include <vector>

namespace mlir::graph {

struct Profile {
  /// What the machine reaches at best.
  struct Limits {
    llvm::json::Object listPeaks() const;

    /// FLOPs a second, by the type of the factors, such as "bf16".
    std::map<std::string, double> peaks;
    /// Bytes a second, read and written.
    double bandwidth = 0;
  };

  /// One kernel or library call, with all the times that it ran, or a group.
  struct Row {
    double getLoss() const { return seconds - bound; }

    std::string op, layer, tensors;
    int64_t calls = 0;
    double seconds = 0;
    /// The least times for its FLOPs and for its bytes. An op's bound is the
    /// longer.
    double arithmetic = 0, traffic = 0, bound = 0;
    /// The part of `seconds` in ops whose work is unknown, and has no bound.
    double unbounded = 0;
  };

  Row getTotal() const;
  /// Sums the rows that agree in `key`. The largest loss comes first.
  std::vector<Row> groupBy(std::string Row::*key) const;

  Limits limits;
  std::vector<Row> rows;
};

/// The layer of the model that an op's location names, or nothing.
StringRef findLayer(Location loc);

llvm::Expected<Profile> readProfile(StringRef path);
llvm::Error writeProfile(const Profile &profile, StringRef path);

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_PROFILE_H
