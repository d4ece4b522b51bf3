#include "driver/run/library.h"

#include <dlfcn.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <random>

#include "codegen/library/library_file.h"
#include "codegen/targets.h"
#include "driver/compile/compile.h"
#include "driver/model/shape_text.h"
#include "plan/type_text.h"
#include "runtime/observer.h"
#include "support/error.h"
#include "support/files.h"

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
  int symbols = 0;
  for (const nlohmann::json& entry : list) {
    NamedType& port =
        ports.emplace_back(NamedType{entry.at("name"), {dtypeFromOnnx(entry.at("dtype")).value(), {}}});
    for (const nlohmann::json& size : entry.at("shape")) {
      port.type.shape.push_back(
          size.is_number() ? Expr(size.get<int64_t>())
                           : symbol(symbols++, entry.at("typical_shape").at(port.type.shape.size())));
      port.dimensionNames.push_back(size.is_string() ? size.get<std::string>() : "");
    }
  }
  return ports;
}

NamedType portOf(const std::string& name, const TensorType& type,
                 const std::map<std::string, std::string>& names) {
  return {name, type, axisNames(type.shape, names)};
}

LibraryDescription parseDescription(const char* text) {
  const auto json = nlohmann::json::parse(text);
  LibraryDescription description{.inputs = portsFrom(json.at("inputs")),
                                 .outputs = portsFrom(json.at("outputs")),
                                 .target = json.at("target"),
                                 .features = json.value("features", std::vector<std::string>()),
                                 .calls = json.value("calls", std::vector<size_t>()),
                                 .choices = json.value("choices", ChoiceOverrides()),
                                 .canBeObserved = json.value("observer", 0) == kHoneObserverVersion};
  for (const nlohmann::json& kernel : json.value("kernels", nlohmann::json::array())) {
    description.kernels.push_back({kernel.at("name"), kernel.at("fingerprint"), kernel.at("flops"),
                                   kernel.at("tuned"), kernel.value("flops_formula", ""),
                                   kernel.value("fallback", false)});
  }
  return description;
}

class SharedObject {
 public:
  explicit SharedObject(const std::filesystem::path& file) : file_(file), prefix_(exportedPrefix(file)) {
    void* handle = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) {
      requireExecutableFolder(std::filesystem::canonical(file).parent_path());
      throw UserError("{}: cannot be loaded: {}", file.string(), dlerror());
    }
    handle_.reset(handle, dlclose);
  }

  template <typename Signature>
  Signature* find(const char* name) const {
    return reinterpret_cast<Signature*>(dlsym(handle_.get(), (prefix_ + "_" + name).c_str()));
  }

  template <typename Signature>
  Signature* function(const char* name) const {
    auto* address = find<Signature>(name);
    if (address == nullptr) {
      throw UserError("{} is not a library made by 'hone compile'", file_.string());
    }
    return address;
  }

  LibraryDescription describe() const { return parseDescription(function<const char*()>("describe")()); }
  const std::filesystem::path& file() const { return file_; }

 private:
  std::filesystem::path file_;
  std::string prefix_;
  std::shared_ptr<void> handle_;
};

// Watches a session for as long as it lives. An exception must not unwind through the library, so the first
// is held until the run is over.
class Watch {
 public:
  Watch(void* session, const Library::Observer& observer, bool readsResults, const int64_t*& symbols)
      : hook_(*static_cast<hone_observer*>(session)), observer_(observer), symbols_(symbols) {
    hook_ = {notify, this, readsResults ? 1 : 0};
  }
  ~Watch() { hook_ = {}; }

  void rethrow() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

 private:
  static void notify(void* state, int64_t finishedCall, void* result, const int64_t* symbols) {
    auto& self = *static_cast<Watch*>(state);
    self.symbols_ = symbols;
    try {
      if (!self.error_) {
        self.observer_(finishedCall, static_cast<std::byte*>(result));
      }
    } catch (...) {
      self.error_ = std::current_exception();
    }
  }

  hone_observer& hook_;
  const Library::Observer& observer_;
  const int64_t*& symbols_;
  std::exception_ptr error_;
};

using RunFunction = int(void*, const CTensor*, int, CTensor*, int);

}  // namespace

std::string typeText(const NamedType& port) { return typeText(port.type, port.dimensionNames); }

TensorType typicalType(const NamedType& port) { return typicalTypeOf(port.type); }

bool mayBeEqual(const Shape& a, const Shape& b) {
  return std::ranges::equal(
      a, b, [](const Expr& x, const Expr& y) { return !x.asInteger() || !y.asInteger() || x == y; });
}

bool mayBeEqual(std::span<const NamedType> a, std::span<const NamedType> b) {
  return std::ranges::equal(a, b, [](const NamedType& x, const NamedType& y) {
    return x.type.dtype == y.type.dtype && mayBeEqual(x.type.shape, y.type.shape);
  });
}

std::vector<NamedType> inputsOf(const Graph& graph, const std::map<std::string, std::string>& names) {
  std::vector<NamedType> inputs;
  for (const NodePtr& input : graph.inputs()) {
    inputs.push_back(portOf(input->name, input->type, names));
  }
  return inputs;
}

std::vector<NamedType> inputsOf(const Model& model) {
  return model.fallback ? inputsOf(model.fallback->graph, model.fallback->dimensionNames)
                        : inputsOf(model.steps[0].graph, model.dimensionNames);
}

std::vector<NamedType> outputsOf(const Model& model) {
  const Graph& graph = model.fallback ? model.fallback->graph : model.steps[0].graph;
  const auto& names = model.fallback ? model.fallback->dimensionNames : model.dimensionNames;
  std::vector<NamedType> outputs;
  for (const GraphOutput& output : graph.outputs()) {
    outputs.push_back(portOf(output.name, graph.node(output.node).type, names));
  }
  return outputs;
}

LibraryDescription describeLibrary(const std::filesystem::path& file) {
  return parseDescription(storedDescription(file).c_str());
}

struct Library::Loaded {
  SharedObject object;
  RunFunction* run = object.function<RunFunction>("run");
  const char* (*lastError)() = object.function<const char*()>("last_error");
  void (*seed)(void*, uint64_t) = object.find<void(void*, uint64_t)>("seed");  // Older libraries have none.
  LibraryDescription description = object.describe();
  std::shared_ptr<void> session;  // After the object, so that it ends first.
  const int64_t* observedSymbols = nullptr;
};

Library::Library(const std::filesystem::path& file, int threads) : loaded_(new Loaded{SharedObject(file)}) {
  const SharedObject& object = loaded_->object;
  loaded_->session.reset(object.function<void*(int)>("create")(threads),
                         object.function<void(void*)>("destroy"));
  if (!loaded_->session) {
    throw UserError("{}: {}", file.string(), loaded_->lastError());
  }
}

Library::Library(Library&&) noexcept = default;

Library::~Library() = default;

const LibraryDescription& Library::description() const { return loaded_->description; }

const int64_t* Library::observedSymbols() const { return loaded_->observedSymbols; }

std::vector<Tensor> Library::run(std::span<const Tensor> inputs, const Observer& observer,
                                 bool readsResults) {
  std::optional<Watch> watch;
  if (observer) {
    if (!description().canBeObserved) {
      throw UserError(
          "{} was made by another version of Hone, so its kernels cannot be watched; compile it again",
          loaded_->object.file().string());
    }
    watch.emplace(loaded_->session.get(), observer, readsResults, loaded_->observedSymbols);
  }
  std::vector<std::vector<int64_t>> shapes(inputs.size());
  std::vector<CTensor> given(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorType& type = inputs[i].type();
    shapes[i] = type.extents();
    given[i] = {inputs[i].data(), onnxCodeOf(type.dtype), type.rank(), shapes[i].data()};
  }
  if (loaded_->seed != nullptr) {
    loaded_->seed(loaded_->session.get(), seed_);
  }
  std::vector<CTensor> filled(outputs().size());
  if (loaded_->run(loaded_->session.get(), given.data(), static_cast<int>(given.size()), filled.data(),
                   static_cast<int>(filled.size())) != 0) {
    throw UserError("{}", loaded_->lastError());
  }
  if (watch) {
    watch->rethrow();
  }
  std::vector<Tensor> results(filled.size());
  for (size_t i = 0; i < filled.size(); ++i) {
    const TensorType type{outputs()[i].type.dtype, {filled[i].shape, filled[i].shape + filled[i].rank}};
    results[i] = {type, {static_cast<std::byte*>(filled[i].data), [](std::byte*) {}}};
  }
  return results;
}

uint64_t seedOrFresh(std::optional<uint64_t> given) { return given ? *given : std::random_device()(); }

void requireCanLoadCompiled() {
  requireWritableFolder(systemTemporaryFolder());
  requireExecutableFolder(systemTemporaryFolder());
}

Library loadCompiled(const Model& model, const CompileOptions& options, const Progress& progress) {
  requireRunnable(options.target, "choose another target");
  requireCanLoadCompiled();
  const TemporaryFolder folder;
  return Library(compile(model, options, folder.path() / "model.so", progress).library, options.threads);
}

}  // namespace hone
