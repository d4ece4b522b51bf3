#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "support/error.h"

// Constant data in the layout of the runtime's C structs.
namespace hone {

using Constants = std::vector<llvm::Constant*>;

class TableWriter {
 public:
  explicit TableWriter(llvm::Module& module) : module_(module) {}

  llvm::Constant* integer(int64_t value) const;
  llvm::Constant* null() const { return integer(0); }
  llvm::Constant* addressOf(const std::string& symbol, int64_t offset = 0) const;

  // These return the address of a new table.
  llvm::GlobalVariable* table(const Constants& entries) const;
  llvm::GlobalVariable* text(const std::string& value) const;
  llvm::GlobalVariable* texts(const std::vector<std::string>& values) const;
  // Of numbers, or of structs that hold only numbers.
  template <typename Row>
  llvm::GlobalVariable* rows(const std::vector<Row>& values) const {
    static_assert(std::has_unique_object_representations_v<Row> && alignof(Row) == sizeof(int64_t));
    return words(
        {reinterpret_cast<const int64_t*>(values.data()), values.size() * sizeof(Row) / sizeof(int64_t)});
  }

  llvm::Constant* joined(const Constants& entries) const;

 private:
  llvm::GlobalVariable* words(std::span<const int64_t> values) const;
  llvm::GlobalVariable* global(llvm::Constant* value) const;

  llvm::Module& module_;
};

// One struct whose fields have eight bytes each. They are set by name, in any order, and none may be left
// out.
template <typename Struct>
class StructOf {
 public:
  explicit StructOf(const TableWriter& writer) : writer_(writer) {}

  StructOf& set(int64_t Struct::* field, int64_t value) { return put(field, writer_.integer(value)); }

  template <typename Pointee>
  StructOf& set(Pointee* Struct::* field, llvm::Constant* address) {
    return put(field, address);
  }

  template <typename Array, size_t Count>
  StructOf& set(Array Struct::* field, const std::array<int64_t, Count>& values) {
    static_assert(sizeof(Array) == sizeof values);
    std::ranges::transform(values, &fields_[positionOf(field)],
                           [&](int64_t each) { return writer_.integer(each); });
    return *this;
  }

  llvm::Constant* value() const {
    expect(std::ranges::count(fields_, nullptr) == 0, "every field of a runtime's table is set");
    return writer_.joined(fields_);
  }

 private:
  template <typename Field>
  static size_t positionOf(Field Struct::* field) {
    const Struct sample{};
    return (reinterpret_cast<const char*>(&(sample.*field)) - reinterpret_cast<const char*>(&sample)) /
           sizeof(int64_t);
  }

  template <typename Field>
  StructOf& put(Field Struct::* field, llvm::Constant* value) {
    fields_[positionOf(field)] = value;
    return *this;
  }

  const TableWriter& writer_;
  Constants fields_ = Constants(sizeof(Struct) / sizeof(int64_t));
};

}  // namespace hone
