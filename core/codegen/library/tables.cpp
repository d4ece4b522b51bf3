#include "codegen/library/tables.h"

namespace hone {

llvm::Constant* TableWriter::integer(int64_t value) const {
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), value);
}

llvm::Constant* TableWriter::addressOf(const std::string& symbol, int64_t offset) const {
  llvm::Type* byte = llvm::Type::getInt8Ty(module_.getContext());
  return llvm::ConstantExpr::getGetElementPtr(byte, module_.getOrInsertGlobal(symbol, byte), integer(offset));
}

llvm::Constant* TableWriter::joined(const Constants& entries) const {
  return llvm::ConstantStruct::getAnon(module_.getContext(), entries);
}

llvm::GlobalVariable* TableWriter::table(const Constants& entries) const { return global(joined(entries)); }

llvm::GlobalVariable* TableWriter::text(const std::string& value) const {
  return global(llvm::ConstantDataArray::getString(module_.getContext(), value));
}

llvm::GlobalVariable* TableWriter::texts(const std::vector<std::string>& values) const {
  Constants entries;
  for (const std::string& value : values) {
    entries.push_back(text(value));
  }
  return table(entries);
}

llvm::GlobalVariable* TableWriter::words(std::span<const int64_t> values) const {
  return global(
      llvm::ConstantDataArray::get(module_.getContext(), llvm::ArrayRef(values.data(), values.size())));
}

llvm::GlobalVariable* TableWriter::global(llvm::Constant* value) const {
  return new llvm::GlobalVariable(module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
}

}  // namespace hone
