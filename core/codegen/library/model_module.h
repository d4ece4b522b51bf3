#pragma once

#include <string>

#include "codegen/library/host_code.h"
#include "codegen/library/preparations.h"
#include "target/target.h"

namespace hone {

std::string functionSymbol(const Plan& plan, size_t position);

// Object code for the tables that runtime/program.h declares.
std::string modelTablesObject(const Plan& plan, const HostCode& code, const Preparations& preparations,
                              const GpuTables& gpu, const Target& target);

}  // namespace hone
