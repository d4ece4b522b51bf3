#pragma once

#include <functional>

#include "lower/windows.h"
#include "schedule/state.h"

namespace hone {

// Gives kReachVariable the longest reach of the `rows` of the maximum, for the statement that is then built.
Stmt withReach(const MaskedTerms& terms, const Window& rows, VariableBounds& bounds,
               const std::function<Stmt()>& buildBody);

}  // namespace hone
