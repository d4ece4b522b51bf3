#include "codegen/library/model_module.h"

#include <llvm/IR/Constants.h>

#include "codegen/backend.h"
#include "codegen/library/interface.h"
#include "codegen/library/library_file.h"
#include "loops/launches.h"

namespace hone {
namespace {

// Every field of the runtime's tables is eight bytes, so a table is a flat run of them.
using Fields = std::vector<llvm::Constant*>;

struct TableWriter {
  llvm::Module& module;

  llvm::Constant* integer(int64_t value) const {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), value);
  }
  llvm::GlobalVariable* text(const std::string& value) const {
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

  llvm::Constant* integers(const std::vector<int64_t>& values) const {
    return global(llvm::ConstantDataArray::get(module.getContext(), llvm::ArrayRef(values)));
  }
  llvm::Constant* texts(const std::vector<std::string>& values) const {
    Fields fields;
    for (const std::string& value : values) {
      fields.push_back(text(value));
    }
    return table(fields);
  }

  llvm::Constant* gpuTables(const GpuTables& gpu, GpuApi api) const {
    Fields fields{symbol(api == GpuApi::Cuda ? "hone_rt_cuda" : "hone_rt_opencl"),
                  texts(gpu.sources),
                  integers(gpu.places),
                  integers(gpu.steps),
                  integers(gpu.calls),
                  integers(gpu.batches)};
    for (const int64_t number : gpu.counts()) {
      fields.push_back(integer(number));
    }
    return table(fields);
  }

  void addPort(const Port& port, HostCode::PortRegisters registers, Fields& fields) const {
    std::vector<int64_t> shape;
    for (const Expr& extent : port.type.shape) {
      shape.push_back(extent.asInteger().value_or(-1));
    }
    fields.insert(fields.end(), {text(port.name), text(typeText(port)), integers(shape),
                                 integer(onnxCodeOf(port.type.dtype)), integer(port.type.rank()),
                                 integer(byteSize(port.type.dtype)), integer(registers.extents),
                                 integer(registers.base), integer(fixedExtent(port.location.offset))});
  }
};

}  // namespace

std::string functionSymbol(const Plan& plan, size_t position) {
  const std::string& routine = plan.functions[position].routine;
  return routine.empty() ? "hone_rt_kernel_" + std::to_string(position) : routine;
}

std::string modelTablesObject(const Plan& plan, const HostCode& code, const GpuTables& gpu,
                              const Target& target) {
  Backend backend(target);
  const TableWriter writer{backend.module()};
  Fields ports;
  for (size_t i = 0; i < code.ports.size(); ++i) {
    writer.addPort(i < plan.inputs.size() ? plan.inputs[i] : plan.outputs[i - plan.inputs.size()],
                   code.ports[i], ports);
  }
  std::vector<int64_t> slots;
  for (const Slot& slot : plan.slotTable) {
    slots.insert(slots.end(), {slot.offset, slot.bytes});
  }
  Fields functions;
  for (size_t i = 0; i < plan.functions.size(); ++i) {
    functions.push_back(runsOnGpu(plan.functions[i].program) ? writer.integer(0)
                                                             : writer.symbol(functionSymbol(plan, i)));
  }
  llvm::GlobalVariable* description = writer.text(descriptionJson(plan, target));
  description->setSection(kDescriptionSection);
  Fields model{description,
               writer.texts(target.features),
               writer.table(ports),
               writer.integers(slots),
               writer.table(functions),
               writer.texts(code.texts),
               writer.integers(code.words),
               writer.integers(code.registers),
               writer.symbol("hone_rt_weights"),
               gpu.sources.empty() ? writer.integer(0) : writer.gpuTables(gpu, target.gpu.api)};
  for (int64_t number : {std::ssize(target.features), std::ssize(plan.inputs), std::ssize(plan.outputs),
                         std::ssize(plan.slotTable), std::ssize(code.registers), code.maxArguments,
                         plan.arenaBytes, code.sharedScratchBytes, code.threadScratchBytes}) {
    model.push_back(writer.integer(number));
  }
  llvm::GlobalVariable* table = writer.table(model);
  table->setName("hone_rt_model");
  table->setLinkage(llvm::GlobalValue::ExternalLinkage);
  return backend.objectCode();
}

}  // namespace hone
