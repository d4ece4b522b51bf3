#include "ops/routine.h"

#include <map>
#include <string_view>
#include <vector>

#include "graph/attributes.h"
#include "runtime/error.h"
#include "support/error.h"

namespace hone {

Tensor RoutineRunner::run(const Node& node, std::span<const Tensor> inputs, const TensorType& type) {
  static const std::map<std::string_view, hone_routine> kRoutines{
      {"hone_rt_top_k", hone_rt_top_k},
      {"hone_rt_non_zero", hone_rt_non_zero},
      {"hone_rt_unique", hone_rt_unique},
      {"hone_rt_non_max_suppression", hone_rt_non_max_suppression},
      {"hone_rt_roi_align", hone_rt_roi_align},
      {"hone_rt_max_roi_pool", hone_rt_max_roi_pool},
      {"hone_rt_multinomial", hone_rt_multinomial},
      {"hone_rt_fourier", hone_rt_fourier},
  };
  static const std::map<std::string_view, hone_sequence_routine> kSequenceRoutines{
      {"hone_rt_sequence_insert", hone_rt_sequence_insert},
      {"hone_rt_sequence_erase", hone_rt_sequence_erase},
      {"hone_rt_sequence_split", hone_rt_sequence_split},
      {"hone_rt_sequence_shape_at", hone_rt_sequence_shape_at},
      {"hone_rt_sequence_at", hone_rt_sequence_at},
      {"hone_rt_sequence_joined_shape", hone_rt_sequence_joined_shape},
      {"hone_rt_sequence_join", hone_rt_sequence_join},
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
  if (const std::string& name = textOf(node.attributes, "routine"); kRoutines.contains(name)) {
    kRoutines.at(name)(arrays.data());
  } else if (kSequenceRoutines.at(name)(arrays.data(), &store_) != 0) {
    throw UserError("{}", hone_rt_last_error());
  }
  return tensors.back();
}

}  // namespace hone
