#include "driver/model/task.h"

#include <algorithm>
#include <unordered_map>

#include "graph/control.h"
#include "kernel/text.h"
#include "support/hash.h"

namespace hone {
namespace {

constexpr size_t kOperatorsInName = 4;

std::string nameStem(const Node& node) {
  std::string stem;
  for (size_t i = 0; i < std::min(node.fusedOps().size(), kOperatorsInName); ++i) {
    stem += (i == 0 ? "" : "_") + node.fusedOps()[i];
  }
  std::ranges::transform(stem, stem.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return stem.empty() ? "copy" : stem;
}

// Projects store these, so neither the text's format nor the estimates count. Kernels that differ only in
// their estimates are told apart by their order.
std::string contentHashOf(const Kernel& kernel, std::unordered_map<uint64_t, int>& earlier) {
  const std::string text = toText(kernel);
  const std::string_view estimate = "estimate $";
  size_t start = text.find('\n') + 1;
  while (text.compare(start, estimate.size(), estimate) == 0) {
    start = text.find('\n', start) + 1;
  }
  const uint64_t hash = hashText(std::string_view(text).substr(start));
  return fmt::format("{:016x}", hash + earlier[hash]++);
}

}  // namespace

const Variant& Task::typical() const {
  return *std::ranges::find(variants, VariantKind::Typical, &Variant::kind);
}

std::vector<Task> tasksOf(const Graph& graph) {
  std::vector<Task> tasks;
  std::unordered_map<std::string, size_t> positions;
  std::unordered_map<std::string, int> uses;
  std::unordered_map<uint64_t, int> hashes;
  forEachNodeWithin(graph, [&](const Graph&, const NodePtr& node) {
    if (node->op != kKernelOp) {
      return;
    }
    const KernelCall& call = node->call();
    const auto [known, isNew] = positions.try_emplace(toText(*call.kernel), tasks.size());
    if (isNew) {
      const std::string stem = nameStem(*node);
      const int number = ++uses[stem];
      const auto typical =
          call.symbolValues.empty() ? call.kernel : std::make_shared<const Kernel>(bindSymbols(*call.kernel));
      tasks.push_back({.name = number == 1 ? stem : fmt::format("{}_{}", stem, number),
                       .kernel = typical,
                       .flops = countFlops(*typical),
                       .general = call.kernel,
                       .contentHash = contentHashOf(*call.kernel, hashes),
                       .variants = {{.sizes = estimatesOf(*call.kernel)}},
                       .gpuObstacle = gpuObstacleOf(*call.kernel)});
    }
    tasks[known->second].nodes.push_back(node->id);
  });
  return tasks;
}

void addVariants(std::vector<Task>& tasks, const Graph& graph, std::span<const SymbolValues> givenSizes) {
  std::unordered_map<NodeId, const KernelCall*> calls;
  forEachNodeWithin(graph, [&](const Graph&, const NodePtr& node) {
    if (node->op == kKernelOp) {
      calls[node->id] = &node->call();
    }
  });
  for (Task& task : tasks) {
    const std::vector<Expr> symbols = symbolsOf(*task.general);
    std::vector<SymbolValues> samples;
    for (const SymbolValues& given : givenSizes) {
      for (const NodeId node : task.nodes) {
        SymbolValues& sizes = samples.emplace_back();
        for (size_t i = 0; i < symbols.size(); ++i) {
          sizes[symbols[i]->name] = fixedExtent(bindSymbols(calls.at(node)->symbolValues[i], given));
        }
      }
    }
    task.variants = variantsOf(*task.general, samples);
  }
}

}  // namespace hone
