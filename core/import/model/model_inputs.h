#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "expr/traverse.h"
#include "import/model/input_shapes.h"
#include "import/model/typical_shapes.h"

namespace hone::onnx_import {

// The dimensions of the model's inputs. Each open one starts as a symbol of its own, since files give one
// name to unrelated sizes as well as several names to one. What the operators require of them then joins
// symbols.
class InputDimensions {
 public:
  // Throws UserError if a given shape fits no input, or if an input's rank is unknown.
  InputDimensions(const std::vector<FileInput>& inputs, const InputShapes& fixed, const InputShapes& typical);

  std::vector<TensorType> types() const;
  int symbolCount() const { return static_cast<int>(dimensions_.size()); }  // Their numbers are below it.
  std::map<std::string, std::string> names() const;                         // By symbol.
  std::string withNames(std::string_view text) const;                       // Symbols are put into words.

  bool decides(const Expr& expr) const;  // Whether all its symbols are the inputs'.
  bool isTypicalGiven(const Expr& expr) const;
  // Whether the equality follows if dimensions of one name are the same.
  bool followsFromNames(const Expr& equality) const;
  bool hasJoinedByName() const { return hasJoinedByName_; }
  // From now on, a name says nothing of sizes.
  void distrustNames() { trustsNames_ = false; }
  // `other` is of the same inputs. No other typical values are looked for.
  void takeTypicalValuesOf(const InputDimensions& other);

  // What an attempt to import finds out. `alwaysHolds` is false in a branch or a loop.
  void noteRequirement(const Requirement& requirement, bool alwaysHolds);
  void noteSize(const Expr& size);

  // These end an attempt, and return whether types() has changed. Throws UserError if the typical shapes that
  // were given break a requirement.
  bool refine();
  bool refineAfterFailure();

 private:
  struct Dimension {
    std::string input;
    size_t axis = 0;
    std::string name;        // Empty if the file gives none.
    size_t firstOfName = 0;  // Positions in dimensions_.
    size_t sameAs = 0;
    std::optional<int64_t> fixed;
    int64_t typical = 1;
    bool isTypicalGiven = false;
    bool isOfFloats = false;
  };

  void addInput(const FileInput& input, const InputShapes& fixed, const InputShapes& typical);
  void linkNames();
  size_t rootOf(size_t position) const;
  Expr extentOf(size_t position) const;
  std::optional<size_t> positionOf(const Expr& symbol) const;
  std::string describe(size_t position) const;
  bool join(size_t a, size_t b);
  bool applyEqualities();
  bool fitTypicalValues();

  std::vector<TensorType> types_;  // Only the ranks and element types count.
  std::vector<Dimension> dimensions_;
  std::vector<std::pair<size_t, size_t>> equalPairs_;
  std::vector<std::pair<size_t, int64_t>> fixedValues_;
  std::vector<Requirement> requirements_;
  std::vector<Expr> sizes_;
  bool hasEmptyTypical_ = false;  // A 0 has become 1, so other given sizes may have to follow it.
  bool trustsNames_ = true;
  bool hasJoinedByName_ = false;
  bool areTypicalValuesFinal_ = false;
};

// Symbols are numbered as they are made, the inputs' first.
bool usesOnlySymbolsBelow(const Expr& expr, int count);

}  // namespace hone::onnx_import
