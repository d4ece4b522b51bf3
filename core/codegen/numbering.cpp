#include "codegen/numbering.h"

#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormattedStream.h>

#include <algorithm>
#include <sstream>

namespace hone {
namespace {

// Notes the line on which each instruction is printed.
class LineRecorder : public llvm::AssemblyAnnotationWriter {
 public:
  LineRecorder(const llvm::Module& module, std::vector<int>& statements) : statements_(statements) {
    for (const llvm::Function& function : module) {
      for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        const llvm::DebugLoc& location = instruction.getDebugLoc();
        statementOf_[&instruction] =
            location ? static_cast<int>(location.getLine()) - 1 : NumberedText::kNone;
      }
    }
  }

  void emitInstructionAnnot(const llvm::Instruction* instruction,
                            llvm::formatted_raw_ostream& stream) override {
    statements_.resize(stream.getLine(), NumberedText::kNone);
    statements_.push_back(statementOf_.lookup(instruction));
  }

 private:
  llvm::DenseMap<const llvm::Instruction*, int> statementOf_;
  std::vector<int>& statements_;
};

bool isForDebuggers(const std::string& line) {
  constexpr std::array kStarts{".Ltmp", ".Lfunc_begin", "\t.cfi_", "\t.file\t1", "$L__tmp", "$L__func_"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return line.starts_with(start); });
}

}  // namespace

NumberedText numberedIr(llvm::Module& module) {
  NumberedText ir;
  LineRecorder recorder(module, ir.statements);
  llvm::StripDebugInfo(module);
  module.eraseNamedMetadata(module.getModuleFlagsMetadata());
  llvm::raw_string_ostream stream(ir.text);
  module.print(stream, &recorder);
  ir.statements.resize(std::ranges::count(ir.text, '\n'), NumberedText::kNone);
  return ir;
}

// Reads the `.loc` directives, and drops them with all else that is there only for debuggers.
NumberedText numberedAssembly(const std::string& annotated) {
  NumberedText assembly;
  int statement = NumberedText::kNone;
  bool inDebugSection = false;
  std::istringstream lines(annotated);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("\t.section") || line == "\t.text") {
      inDebugSection = line.starts_with("\t.section\t.debug_");
    }
    if (line.starts_with("\t.loc\t")) {
      statement = std::stoi(line.substr(line.find(' '))) - 1;
    } else if (!inDebugSection && !isForDebuggers(line)) {
      const bool isInstruction = line.starts_with('\t') && !line.starts_with("\t.");
      assembly.text += line + "\n";
      assembly.statements.push_back(isInstruction ? statement : NumberedText::kNone);
    }
  }
  return assembly;
}

}  // namespace hone
