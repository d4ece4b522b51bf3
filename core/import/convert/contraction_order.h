#pragma once

#include <map>

#include "import/convert/contraction.h"

// In which order a product of many terms is taken, two at a time.
namespace hone::onnx_import {

using LabelSizes = std::map<int64_t, Expr>;
using TermPair = std::pair<size_t, size_t>;  // Ascending positions.

// The labels of the two terms that the result or another term needs.
Integers labelsLeftBy(const std::vector<Term>& terms, TermPair pair, const Integers& result);

// The two to multiply first. An open dimension counts as larger than any constant, whatever its estimate.
TermPair nextPair(const std::vector<Term>& terms, const Integers& result, const LabelSizes& sizes);

}  // namespace hone::onnx_import
