#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Module.h>

namespace hone {

// Gives each statement a debug line of its own, which LLVM carries through to the assembly.
class StatementLines {
 public:
  explicit StatementLines(llvm::Module& module,
                          llvm::DICompileUnit::DebugEmissionKind kind = llvm::DICompileUnit::LineTablesOnly)
      : debug_(module), file_(debug_.createFile("loops", "")) {
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
    debug_.createCompileUnit(llvm::dwarf::DW_LANG_C, file_, "", true, "", 0, "", kind);
  }

  llvm::DebugLoc next(llvm::Function* function) { return at(function, ++lines_); }

  llvm::DebugLoc at(llvm::Function* function, unsigned line) {
    if (function->getSubprogram() == nullptr) {
      function->setSubprogram(
          debug_.createFunction(file_, function->getName(), "", file_, 0,
                                debug_.createSubroutineType(debug_.getOrCreateTypeArray({})), 0,
                                llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
    }
    return llvm::DILocation::get(function->getContext(), line, 0, function->getSubprogram());
  }

  void finish() { debug_.finalize(); }

 private:
  llvm::DIBuilder debug_;
  llvm::DIFile* file_;
  unsigned lines_ = 0;
};

}  // namespace hone
