#pragma once

#include "passes/rewriter.h"

namespace hone {

// A mean that is subtracted from its own data, as in a normalisation, has to be exact on flat data. This rule
// makes each such mean of `graph` a ReduceMean with the attribute "centres". The mean may be taken an axis at
// a time, by a pool over the whole image, or by sums that are divided by their count, before or afterwards.
decltype(Rule::apply) centringRule(const Graph& graph);

}  // namespace hone
