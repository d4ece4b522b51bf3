#include "ops/routine.h"

#include <map>
#include <string_view>
#include <vector>

#include "graph/attributes.h"
#include "runtime/routines/routines.h"

namespace hone {

Tensor evaluateRoutine(const Node& node, std::span<const Tensor> inputs, const TensorType& type) {
  static const std::map<std::string_view, hone_routine> kRoutines{
      {"hone_rt_top_k", hone_rt_top_k},         {"hone_rt_non_zero", hone_rt_non_zero},
      {"hone_rt_unique", hone_rt_unique},       {"hone_rt_non_max_suppression", hone_rt_non_max_suppression},
      {"hone_rt_roi_align", hone_rt_roi_align}, {"hone_rt_max_roi_pool", hone_rt_max_roi_pool},
  };
  std::vector<Tensor> tensors(inputs.begin(), inputs.end());
  tensors.emplace_back(type);
  std::vector<Integers> shapes(tensors.size());
  std::vector<hone_array> arrays;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const TensorType& own = tensors[i].type();
    shapes[i] = own.extents();
    arrays.push_back({tensors[i].data(), onnxCodeOf(own.dtype), own.rank(), shapes[i].data()});
  }
  kRoutines.at(textOf(node.attributes, "routine"))(arrays.data());
  return tensors.back();
}

}  // namespace hone
