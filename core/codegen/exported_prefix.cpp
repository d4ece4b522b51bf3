#include "codegen/exported_prefix.h"

#include <llvm/Object/ELFObjectFile.h>

#include "support/error.h"

namespace hone {

std::string exportedPrefix(const std::filesystem::path& library) {
  auto file = llvm::object::ObjectFile::createObjectFile(library.string());
  if (!file) {
    throw UserError("{}: cannot be read as a library: {}", library.string(),
                    llvm::toString(file.takeError()));
  }
  if (const auto* elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(file->getBinary())) {
    for (const llvm::object::ELFSymbolRef& symbol : elf->getDynamicSymbolIterators()) {
      if (auto name = llvm::expectedToOptional(symbol.getName());
          name && name->consume_back("_abi_version")) {
        return name->str();
      }
    }
  }
  throw UserError("{} is not a library made by 'hone compile'", library.string());
}

}  // namespace hone
