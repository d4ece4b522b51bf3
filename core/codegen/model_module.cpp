#include "codegen/model_module.h"

#include <llvm/IR/Constants.h>

#include "codegen/backend.h"
#include "codegen/interface.h"

namespace hone {
namespace {

// Every field of the runtime's tables is eight bytes, so a table is a flat run of them.
using Fields = std::vector<llvm::Constant*>;

struct TableWriter {
  llvm::Module& module;

  llvm::Constant* integer(int64_t value) const {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), value);
  }
  llvm::Constant* text(const std::string& value) const {
    return global(llvm::ConstantDataArray::getString(module.getContext(), value));
  }
  llvm::Constant* symbol(const std::string& name) const {
    return module.getOrInsertGlobal(name, llvm::Type::getInt8Ty(module.getContext()));
  }
  llvm::GlobalVariable* table(const Fields& fields) const {
    return global(llvm::ConstantStruct::getAnon(module.getContext(), fields));
  }
  llvm::GlobalVariable* global(llvm::Constant* value) const {
    return new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
  }

  void addPorts(const std::vector<Port>& ports, Fields& fields) const {
    for (const Port& port : ports) {
      Fields shape;
      for (int64_t extent : port.type.extents()) {
        shape.push_back(integer(extent));
      }
      fields.insert(fields.end(), {text(port.name), text(toText(port.type)), table(shape),
                                   integer(static_cast<int>(port.type.dtype)), integer(port.type.rank()),
                                   integer(port.type.byteCount()), integer(port.offset)});
    }
  }
};

}  // namespace

std::string kernelSymbol(size_t position) { return "hone_rt_kernel_" + std::to_string(position); }

std::string modelTablesObject(const Plan& plan, ScratchBytes scratch, const Target& target) {
  Backend backend(target);
  const TableWriter writer{backend.module()};
  Fields features;
  for (const std::string& feature : target.features) {
    features.push_back(writer.text(feature));
  }
  Fields ports;
  writer.addPorts(plan.inputs, ports);
  writer.addPorts(plan.outputs, ports);
  Fields calls;
  Fields arguments;
  for (const Call& call : plan.calls) {
    calls.insert(calls.end(),
                 {writer.symbol(kernelSymbol(call.kernel)), writer.integer(std::ssize(arguments) / 2)});
    for (const Location& at : call.arguments) {
      arguments.insert(arguments.end(),
                       {writer.integer(static_cast<int>(at.space)), writer.integer(at.offset)});
    }
  }
  Fields model{writer.text(descriptionJson(plan, target)),
               writer.table(features),
               writer.table(ports),
               writer.table(calls),
               writer.table(arguments),
               writer.symbol("hone_rt_weights")};
  for (int64_t number :
       {std::ssize(features), std::ssize(plan.inputs), std::ssize(plan.outputs), std::ssize(plan.calls),
        std::ssize(arguments) / 2, plan.arenaBytes, scratch.shared, scratch.perThread}) {
    model.push_back(writer.integer(number));
  }
  llvm::GlobalVariable* table = writer.table(model);
  table->setName("hone_rt_model");
  table->setLinkage(llvm::GlobalValue::ExternalLinkage);
  return backend.objectCode();
}

}  // namespace hone
