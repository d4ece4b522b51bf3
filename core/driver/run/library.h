#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernel/tensor.h"
#include "plan/kernel_label.h"
#include "support/progress.h"

namespace hone {

struct CompileOptions;
class Graph;
struct Model;

struct NamedType {
  std::string name;
  TensorType type;                          // An open dimension is a symbol, with its typical size.
  std::vector<std::string> dimensionNames;  // Empty, or for each axis the name that it has if it is open.

  bool operator==(const NamedType& other) const = default;
};

std::string typeText(const NamedType& port);  // "f32[batch, 3, ?, ?]"
TensorType typicalType(const NamedType& port);
// Whether the shapes have one rank, and agree wherever both are fixed.
bool mayBeEqual(const Shape& a, const Shape& b);
bool mayBeEqual(std::span<const NamedType> a, std::span<const NamedType> b);

std::vector<NamedType> inputsOf(const Graph& graph, const std::map<std::string, std::string>& names);
// As a library of the model has them. If it has a fallback, the symbols are not those of its own graph.
std::vector<NamedType> inputsOf(const Model& model);
std::vector<NamedType> outputsOf(const Model& model);

// What a library says of itself.
struct LibraryDescription {
  std::vector<NamedType> inputs;
  std::vector<NamedType> outputs;
  std::string target;
  std::vector<std::string> features;           // The CPU's extensions that it needs.
  std::vector<KernelLabel> kernels;            // The model's tasks, and then its routines.
  std::vector<size_t> calls;                   // In the program's order, each a position in `kernels`.
  std::map<std::string, std::string> choices;  // As in Plan.
  bool canBeObserved = false;
};

// Works even where the CPU cannot run the library. Throws UserError if the file is not one of Hone's.
LibraryDescription describeLibrary(const std::filesystem::path& file);

// An exported library, loaded and called through its C interface, whatever its prefix, with one session.
class Library {
 public:
  // Called with 0 and null before the first kernel, and after each with its place in `calls`, counted from 1,
  // and its result. Branches and empty results skip calls, and loops repeat them.
  using Observer = std::function<void(size_t finishedCall, std::byte* result)>;

  // Throws UserError if the file is not one of Hone's or this CPU cannot run it. 0 threads is every core.
  explicit Library(const std::filesystem::path& file, int threads = 0);
  Library(Library&&) noexcept;
  ~Library();

  const LibraryDescription& description() const;
  const std::vector<NamedType>& inputs() const { return description().inputs; }
  const std::vector<NamedType>& outputs() const { return description().outputs; }
  const std::string& target() const { return description().target; }

  // Every run draws the random numbers that follow from this seed, so runs can be compared. It begins as 0.
  uint64_t seed() const { return seed_; }
  void setSeed(uint64_t seed) { seed_ = seed; }

  // Throws UserError, with the library's message, on a wrong count, type or shape, or a failed run. The
  // results point into the session, and last until the next run. A GPU copies each kernel's result back only
  // for an observer that `readsResults`.
  std::vector<Tensor> run(std::span<const Tensor> inputs, const Observer& observer = {},
                          bool readsResults = true);
  // For an observer: the finished call's values for the symbols of its KernelLabel::flopsFormula.
  const int64_t* observedSymbols() const;

 private:
  struct Loaded;
  std::unique_ptr<Loaded> loaded_;
  uint64_t seed_ = 0;
};

// The seed that the user gave, or else a new one.
uint64_t seedOrFresh(std::optional<uint64_t> given);

// What `compile` would export, loaded, with no file left behind. It runs on `options.threads` threads.
Library loadCompiled(const Model& model, const CompileOptions& options, const Progress& progress = {});
// Throws UserError, at once, if the temporary folder would make that fail.
void requireCanLoadCompiled();

}  // namespace hone
