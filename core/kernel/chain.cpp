#include "kernel/chain.h"

#include <algorithm>

#include "expr/traverse.h"

namespace hone {
namespace {

constexpr size_t kImageRank = 4;

bool isImage(const Stage& stage) {
  return stage.axes.size() == kImageRank && !stage.update &&
         std::all_of(stage.axes.begin() + 1, stage.axes.end(),
                     [](const Axis& axis) { return axis.extent.asInteger() > 1; });
}

// Whether one row of the stage needs only one image of the tensor, and rows of it that move with its own.
bool readsByRows(const Stage& stage, const std::string& tensor) {
  return std::ranges::all_of(loadsOf(stage.body), [&](const Expr& read) {
    if (read->name != tensor) {
      return true;
    }
    return isImage(stage) && read->args.size() == kImageRank &&
           (read[0] == stage.axes[0].index() || read[0] == 0) && read[1]->isIndex &&
           usesVariable(read[1], stage.axes[1].name) && !usesVariable(read[1], stage.axes[2].name) &&
           !usesVariable(read[1], stage.axes[3].name);
  });
}

// The last stage of each reduction's element-wise tail.
std::vector<const Stage*> tailEnds(const Kernel& kernel) {
  std::vector<const Stage*> ends;
  for (const Stage& stage : kernel.stages) {
    if (stage.isReduction()) {
      ends.push_back(&stage);
    } else if (!ends.empty() && loadsFrom(stage.body, ends.back()->name) &&
               readsElementwise(stage, *ends.back())) {
      ends.back() = &stage;
    }
  }
  return ends;
}

}  // namespace

std::vector<Kernel> linksOf(const Kernel& kernel) {
  const std::vector<const Stage*> ends = tailEnds(kernel);
  if (ends.size() < 2 || ends.back() != &kernel.output() ||
      !std::ranges::all_of(ends, [](const Stage* end) { return isImage(*end); })) {
    return {};
  }
  std::vector<Kernel> links;
  size_t stagesInLinks = 0;
  const Stage* before = nullptr;
  for (const Stage* end : ends) {
    Kernel link{kernel.parameters, {kernel.stages.data(), end + 1}};
    if (before != nullptr) {
      link.parameters.push_back({before->name, before->type()});
      std::erase_if(link.stages, [&](const Stage& stage) { return stage.name == before->name; });
    }
    dropUnreadStages(link);
    // Rows are followed from the link before, through any padding, to the reduction.
    for (const Stage* source = before; source != nullptr && !(source != before && source->isReduction());) {
      const std::vector<const Stage*> readers = link.readersOf(source->name);
      if (readers.size() != 1 || !readsByRows(*readers[0], source->name)) {
        return {};
      }
      source = readers[0];
    }
    stagesInLinks += link.stages.size();
    links.push_back(std::move(link));
    before = end;
  }
  // A stage that two links need would be scheduled twice.
  return stagesInLinks == kernel.stages.size() ? links : std::vector<Kernel>{};
}

}  // namespace hone
