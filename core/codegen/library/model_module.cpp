#include "codegen/library/model_module.h"

#include "codegen/backend.h"
#include "codegen/library/interface.h"
#include "codegen/library/library_file.h"
#include "codegen/library/tables.h"
#include "codegen/library/weights.h"
#include "loops/launches.h"
#include "runtime/program.h"

namespace hone {
namespace {

llvm::Constant* portsTable(const TableWriter& writer, const Plan& plan, const HostCode& code) {
  Constants ports;
  for (size_t i = 0; i < code.ports.size(); ++i) {
    const Port& port = i < plan.inputs.size() ? plan.inputs[i] : plan.outputs[i - plan.inputs.size()];
    std::vector<int64_t> shape;
    for (const Expr& extent : port.type.shape) {
      shape.push_back(extent.asInteger().value_or(-1));
    }
    ports.push_back(StructOf<hone_port>(writer)
                        .set(&hone_port::name, writer.text(port.name))
                        .set(&hone_port::typeText, writer.text(typeText(port)))
                        .set(&hone_port::shape, writer.rows(shape))
                        .set(&hone_port::dtype, onnxCodeOf(port.type.dtype))
                        .set(&hone_port::rank, port.type.rank())
                        .set(&hone_port::elementBytes, byteSize(port.type.dtype))
                        .set(&hone_port::extents, code.ports[i].extents)
                        .set(&hone_port::base, code.ports[i].base)
                        .value());
  }
  return writer.table(ports);
}

llvm::Constant* slotsTable(const TableWriter& writer, const Plan& plan) {
  std::vector<hone_slot> slots;
  slots.reserve(plan.slotTable.size());
  for (const Slot& slot : plan.slotTable) {
    slots.push_back({.offset = slot.offset, .bytes = slot.bytes});
  }
  return writer.rows(slots);
}

llvm::Constant* functionsTable(const TableWriter& writer, const Plan& plan,
                               std::span<const std::string> symbols) {
  Constants functions;
  for (size_t i = 0; i < plan.functions.size(); ++i) {
    functions.push_back(runsOnGpu(plan.functions[i].program) ? writer.null() : writer.addressOf(symbols[i]));
  }
  return writer.table(functions);
}

llvm::Constant* weightsTable(const TableWriter& writer, const WeightLayout& weights,
                             const Preparations& preparations) {
  Constants calls;
  for (const Preparations::Call& call : preparations.calls) {
    Constants buffers;
    for (const size_t position : call.blocks) {
      const WeightBlock& block = weights.blocks[position];
      buffers.push_back(writer.addressOf(block.isPrepared() ? kPreparedSymbol : kStoredSymbol, block.offset));
    }
    calls.push_back(StructOf<hone_preparation>(writer)
                        .set(&hone_preparation::kernel, writer.addressOf(call.symbol))
                        .set(&hone_preparation::buffers, writer.table(buffers))
                        .value());
  }
  return writer.table({StructOf<hone_weights>(writer)
                           .set(&hone_weights::stored, writer.addressOf(kStoredSymbol))
                           .set(&hone_weights::storedBytes, weights.storedBytes)
                           .set(&hone_weights::prepared, writer.addressOf(kPreparedSymbol))
                           .set(&hone_weights::preparedBytes, weights.preparedBytes)
                           .set(&hone_weights::preparations, writer.table(calls))
                           .set(&hone_weights::preparationCount, std::ssize(calls))
                           .set(&hone_weights::sharedScratchBytes, preparations.scratch.shared)
                           .set(&hone_weights::threadScratchBytes, preparations.scratch.perThread)
                           .value()});
}

llvm::Constant* gpuTable(const TableWriter& writer, const GpuTables& gpu, GpuApi api) {
  if (gpu.sources.empty()) {
    return writer.null();
  }
  return writer.table({StructOf<hone_gpu_tables>(writer)
                           .set(&hone_gpu_tables::api,
                                writer.addressOf(api == GpuApi::Cuda ? "hone_rt_cuda" : "hone_rt_opencl"))
                           .set(&hone_gpu_tables::sources, writer.texts(gpu.sources))
                           .set(&hone_gpu_tables::sourceCount, std::ssize(gpu.sources))
                           .set(&hone_gpu_tables::places, writer.rows(gpu.places))
                           .set(&hone_gpu_tables::steps, writer.rows(gpu.steps))
                           .set(&hone_gpu_tables::calls, writer.rows(gpu.calls))
                           .set(&hone_gpu_tables::callCount, std::ssize(gpu.calls))
                           .set(&hone_gpu_tables::batches, writer.rows(gpu.batches))
                           .set(&hone_gpu_tables::batchCount, std::ssize(gpu.batches))
                           .set(&hone_gpu_tables::bytes, gpu.memoryBytes())
                           .value()});
}

}  // namespace

std::string modelTablesObject(const Plan& plan, std::span<const std::string> symbols, const HostCode& code,
                              const Preparations& preparations, const GpuTables& gpu, const Target& target) {
  Backend backend(target);
  const TableWriter writer(backend.module());
  llvm::GlobalVariable* description = writer.text(descriptionJson(plan, target));
  description->setSection(kDescriptionSection);
  llvm::GlobalVariable* model =
      writer.table({StructOf<hone_model>(writer)
                        .set(&hone_model::description, description)
                        .set(&hone_model::features, writer.texts(target.features))
                        .set(&hone_model::featureCount, std::ssize(target.features))
                        .set(&hone_model::ports, portsTable(writer, plan, code))
                        .set(&hone_model::inputCount, std::ssize(plan.inputs))
                        .set(&hone_model::outputCount, std::ssize(plan.outputs))
                        .set(&hone_model::slots, slotsTable(writer, plan))
                        .set(&hone_model::slotCount, std::ssize(plan.slotTable))
                        .set(&hone_model::functions, functionsTable(writer, plan, symbols))
                        .set(&hone_model::texts, writer.texts(code.texts))
                        .set(&hone_model::code, writer.rows(code.words))
                        .set(&hone_model::registers, writer.rows(code.registers))
                        .set(&hone_model::registerCount, std::ssize(code.registers))
                        .set(&hone_model::weights, weightsTable(writer, plan.weights, preparations))
                        .set(&hone_model::gpu, gpuTable(writer, gpu, target.gpu.api))
                        .set(&hone_model::maxArguments, code.maxArguments)
                        .set(&hone_model::arenaBytes, plan.arenaBytes)
                        .set(&hone_model::sharedScratchBytes, code.sharedScratchBytes)
                        .set(&hone_model::threadScratchBytes, code.threadScratchBytes)
                        .value()});
  model->setName("hone_rt_model");
  model->setLinkage(llvm::GlobalValue::ExternalLinkage);
  return backend.objectCode();
}

}  // namespace hone
