#pragma once

#include <string>

#include "codegen/kernel_function.h"
#include "plan/plan.h"

namespace hone {

std::string kernelSymbol(size_t position);

// Object code for the tables that runtime/session.c runs the plan from.
std::string modelTablesObject(const Plan& plan, ScratchBytes scratch, const Target& target);

}  // namespace hone
