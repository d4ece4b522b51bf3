#pragma once

#include <span>
#include <string>

#include "codegen/library/host_code.h"
#include "codegen/library/preparations.h"
#include "target/target.h"

namespace hone {

// Object code for the tables that runtime/program.h declares. `symbols` are those of the plan's functions.
std::string modelTablesObject(const Plan& plan, std::span<const std::string> symbols, const HostCode& code,
                              const Preparations& preparations, const GpuTables& gpu, const Target& target);

}  // namespace hone
