#include "driver/library.h"

#include <dlfcn.h>
#include <nlohmann/json.hpp>

#include "codegen/exported_prefix.h"
#include "support/error.h"

namespace hone {
namespace {

// hone_tensor
struct CTensor {
  void* data = nullptr;
  int32_t dtype = 0;
  int32_t rank = 0;
  const int64_t* shape = nullptr;
};

std::vector<NamedType> portsFrom(const nlohmann::json& list) {
  std::vector<NamedType> ports;
  for (const nlohmann::json& port : list) {
    ports.push_back(
        {port.at("name"), {static_cast<DType>(port.at("dtype").get<int>()), shapeOf(port.at("shape"))}});
  }
  return ports;
}

}  // namespace

struct Library::Loaded {
  std::shared_ptr<void> handle;
  std::shared_ptr<void> session;  // After the handle, so that it ends first.
  int (*run)(void*, const CTensor*, int, CTensor*, int) = nullptr;
  const char* (*lastError)() = nullptr;
  std::vector<NamedType> inputs;
  std::vector<NamedType> outputs;
  std::string target;
};

Library::Library(const std::filesystem::path& file, int threads) : loaded_(std::make_unique<Loaded>()) {
  const std::string prefix = exportedPrefix(file);
  void* handle = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw UserError("{}: cannot be loaded: {}", file.string(), dlerror());
  }
  loaded_->handle.reset(handle, dlclose);
  const auto function = [&](const char* name) {
    void* address = dlsym(handle, (prefix + "_" + name).c_str());
    if (address == nullptr) {
      throw UserError("{} is not a library made by 'hone compile'", file.string());
    }
    return address;
  };
  loaded_->run = reinterpret_cast<decltype(loaded_->run)>(function("run"));
  loaded_->lastError = reinterpret_cast<const char* (*)()>(function("last_error"));
  const auto description = nlohmann::json::parse(reinterpret_cast<const char* (*)()>(function("describe"))());
  loaded_->inputs = portsFrom(description.at("inputs"));
  loaded_->outputs = portsFrom(description.at("outputs"));
  loaded_->target = description.at("target");
  loaded_->session.reset(reinterpret_cast<void* (*)(int)>(function("create"))(threads),
                         reinterpret_cast<void (*)(void*)>(function("destroy")));
  if (!loaded_->session) {
    throw UserError("{}: {}", file.string(), loaded_->lastError());
  }
}

Library::~Library() = default;

const std::vector<NamedType>& Library::inputs() const { return loaded_->inputs; }

const std::vector<NamedType>& Library::outputs() const { return loaded_->outputs; }

const std::string& Library::target() const { return loaded_->target; }

std::vector<Tensor> Library::run(std::span<const Tensor> inputs) {
  std::vector<std::vector<int64_t>> shapes(inputs.size());
  std::vector<CTensor> given(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorType& type = inputs[i].type();
    shapes[i] = type.extents();
    given[i] = {inputs[i].data(), static_cast<int32_t>(type.dtype), type.rank(), shapes[i].data()};
  }
  std::vector<CTensor> filled(loaded_->outputs.size());
  if (loaded_->run(loaded_->session.get(), given.data(), static_cast<int>(given.size()), filled.data(),
                   static_cast<int>(filled.size())) != 0) {
    throw UserError("{}", loaded_->lastError());
  }
  std::vector<Tensor> results(filled.size());
  for (size_t i = 0; i < filled.size(); ++i) {
    results[i] = {loaded_->outputs[i].type, {static_cast<std::byte*>(filled[i].data), [](std::byte*) {}}};
  }
  return results;
}

}  // namespace hone
